import { BufferAttribute, type Mesh, Vector3 } from 'three';
import { once } from '../../model/once.js';

/**
 * Halves a mesh's edges until none is longer than `longest` in the world. Each is halved for all triangles that have it,
 * so no crack opens.
 *
 * Seen from just above, all corners of a vast triangle lie near the horizon. A rasterizer that takes its depths from
 * there can be out by many pixels underfoot, and then a field shows through the floor that lies on it.
 */
export function subdivide(mesh: Mesh, longest: number): void {
  const { geometry, matrixWorld } = mesh;
  const { index, attributes } = geometry;
  const places = Array.from({ length: attributes.position.count }, (_, vertex) =>
    new Vector3().fromBufferAttribute(attributes.position, vertex).applyMatrix4(matrixWorld),
  );
  const halved: [number, number][] = [];
  const middles = new Map<string, number>();
  const corners: number[] = [];
  const add = (...triangle: number[]): void => {
    const lengths = triangle.map((vertex, k) => places[vertex].distanceTo(places[triangle[(k + 1) % 3]]));
    const first = lengths.indexOf(Math.max(...lengths));
    const [a, b, c] = [0, 1, 2].map((k) => triangle[(first + k) % 3]);
    if (!(lengths[first] > longest)) return void corners.push(...triangle);
    const middle = once(middles, `${Math.min(a, b)} ${Math.max(a, b)}`, () => {
      halved.push([a, b]);
      return places.push(places[a].clone().lerp(places[b], 0.5)) - 1;
    });
    add(a, middle, c);
    add(middle, b, c);
  };
  for (let i = 0; index && i < index.count; i += 3) add(index.getX(i), index.getX(i + 1), index.getX(i + 2));
  if (halved.length === 0) return;

  mesh.geometry = geometry.clone().setIndex(corners);
  for (const [name, old] of Object.entries(attributes)) {
    const grown = new BufferAttribute(new Float32Array(places.length * old.itemSize), old.itemSize);
    for (let vertex = 0; vertex < places.length; vertex++) {
      const ends = halved[vertex - old.count];
      for (let k = 0; k < old.itemSize; k++) {
        const value = ends
          ? (grown.getComponent(ends[0], k) + grown.getComponent(ends[1], k)) / 2
          : old.getComponent(vertex, k);
        grown.setComponent(vertex, k, value);
      }
    }
    mesh.geometry.setAttribute(name, grown);
  }
}
