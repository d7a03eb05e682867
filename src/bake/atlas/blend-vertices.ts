import type { Blend, Mesh } from '../../model/geometry/mesh.js';

/** A mesh with more vertices, and other triangles. */
export function blendVertices(mesh: Mesh, blends: readonly Blend[], indices: number[]): Mesh {
  const count = mesh.positions.length / 3;
  const positions = new Float64Array(3 * (count + blends.length));
  positions.set(mesh.positions);
  for (let i = 0; i < blends.length; i++) positions.set(blends[i].position, 3 * (count + i));
  const extend = (values: Float32Array): Float32Array => {
    const size = values.length / count;
    const extended = new Float32Array(size * (count + blends.length));
    extended.set(values);
    blends.forEach(({ parents, weights }, i) => {
      for (let k = 0; k < size; k++) {
        let value = 0;
        for (let j = 0; j < parents.length; j++) value += weights[j] * extended[size * parents[j] + k];
        extended[size * (count + i) + k] = value;
      }
    });
    return extended;
  };
  const tangents = mesh.tangents && extend(mesh.tangents);
  // glTF wants a unit vector and a sign.
  for (let at = 4 * count; tangents && at < tangents.length; at += 4) {
    const [x, y, z, w] = tangents.subarray(at, at + 4);
    const size = Math.hypot(x, y, z);
    tangents.set(size > 0 ? [x / size, y / size, z / size, w < 0 ? -1 : 1] : [1, 0, 0, 1], at);
  }
  return {
    positions,
    indices: Uint32Array.from(indices),
    normals: mesh.normals && extend(mesh.normals),
    uvSets: mesh.uvSets.map(extend),
    colors: mesh.colors && extend(mesh.colors).map((value) => Math.min(1, Math.max(0, value))),
    tangents,
    lightmapUvs: mesh.lightmapUvs && extend(mesh.lightmapUvs),
    blends: [...(mesh.blends ?? []), ...blends],
  };
}
