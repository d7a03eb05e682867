import type { Mesh } from '../../model/geometry/mesh.js';
import { add, boundsOf, length, scale, subtract, type Vector } from '../../model/geometry/vector.js';
import type { Material, Texture } from '../../model/material.js';
import type { Arena } from '../arena.js';
import { type Data, THINNEST } from '../boundary.js';

/** A mesh, and the index of its material. */
export interface Part {
  mesh: Omit<Mesh, 'positions'> & { positions: Float32Array | Float64Array };
  material: number;
}

export type Vertices = Data['vertices'];

export type Triangles = Data['triangles'] & {
  count: number;
  /** The world position that coordinates are measured from: the middle of the scene, where floats are finest. */
  origin: Vector;
  /** Where each surface's triangles and vertices start, and one more for the end. */
  firstTriangle: Int32Array;
  firstVertex: Int32Array;
};

export function allocateVertices(
  arena: Arena,
  count: number,
  { textured, colored }: Pick<Vertices, 'textured' | 'colored'>,
): Vertices {
  return {
    positions: arena.vectors(count),
    normals: arena.vectors(count),
    textured,
    uvs: arena.vectors(textured * count),
    colored,
    colors: arena.vectors(colored * count),
  };
}

export function allocateTriangles(arena: Arena, count: number): Omit<Data['triangles'], 'radius'> {
  return {
    indices: arena.array(Int32Array, 3 * count),
    surface: arena.array(Int32Array, count),
    material: arena.array(Int32Array, count),
    holes: arena.array(Uint8Array, count),
    bends: arena.array(Uint8Array, count),
    planes: arena.vectors(count),
  };
}

/** Centres the parts, narrows them to 32-bit floats, and lays them out for the kernel. */
export function flatten(
  arena: Arena,
  parts: readonly Part[],
  materials: readonly Material[],
): { vertices: Vertices; triangles: Triangles } {
  const { min, max } = boundsOf(parts.map(({ mesh }) => mesh.positions));
  const vertexCount = parts.reduce((sum, { mesh }) => sum + mesh.positions.length / 3, 0);
  const capacity = parts.reduce((sum, { mesh }) => sum + mesh.indices.length / 3, 0);
  const vertices = allocateVertices(arena, vertexCount, {
    textured: Number(materials.some(({ texture, emissionTexture }) => texture || emissionTexture)),
    colored: Number(parts.some(({ mesh }) => mesh.colors)),
  });
  vertices.colors.fill(1);
  const triangles: Triangles = {
    ...allocateTriangles(arena, capacity),
    count: 0,
    origin: scale(add(min, max), 0.5),
    radius: length(subtract(max, min)) / 2,
    firstTriangle: new Int32Array(parts.length + 1),
    firstVertex: new Int32Array(parts.length + 1),
  };
  parts.forEach(({ mesh, material }, surface) => {
    const first = triangles.firstVertex[surface];
    copyVertices(vertices, first, mesh, triangles.origin);
    copyUvs(vertices.uvs, 4 * first, mesh, materials[material].texture);
    copyUvs(vertices.uvs, 4 * first + 2, mesh, materials[material].emissionTexture);
    const start = triangles.count;
    appendTriangles(triangles, vertices.positions, first, mesh.indices);
    triangles.surface.fill(surface, start, triangles.count);
    triangles.material.fill(material, start, triangles.count);
    triangles.firstTriangle[surface + 1] = triangles.count;
    triangles.firstVertex[surface + 1] = first + mesh.positions.length / 3;
  });
  return { vertices, triangles };
}

function copyVertices(to: Vertices, first: number, { positions, normals, colors }: Part['mesh'], origin: Vector): void {
  for (let from = 0, at = 4 * first; from < positions.length; from += 3, at += 4) {
    for (let axis = 0; axis < 3; axis++) {
      to.positions[at + axis] = positions[from + axis] - origin[axis];
      if (normals) to.normals[at + axis] = normals[from + axis];
    }
  }
  if (colors) to.colors.set(colors, 4 * first);
}

function copyUvs(to: Float32Array, start: number, { uvSets }: Part['mesh'], texture: Texture | undefined): void {
  const uvs = texture && uvSets[texture.uvSet];
  if (!uvs) return;
  const [a, b, c, d, e, f] = texture.transform;
  for (let i = 0; i < uvs.length; i += 2) {
    to[start + 2 * i] = a * uvs[i] + c * uvs[i + 1] + e;
    to[start + 2 * i + 1] = b * uvs[i] + d * uvs[i + 1] + f;
  }
}

/** About a triangle's width over its length. Its corners start at three places of `p`. */
function thicknessOf(p: Float32Array, a: number, b: number, c: number): number {
  let span = 0;
  let size = 0;
  for (let axis = 0; axis < 3; axis++) {
    const next = axis === 2 ? 0 : axis + 1;
    const u = p[b + axis] - p[a + axis];
    const v = p[c + axis] - p[a + axis];
    span += Math.abs(u * (p[c + next] - p[a + next]) - v * (p[b + next] - p[a + next]));
    size += u * u + v * v;
  }
  return span / size;
}

function appendTriangles(triangles: Triangles, p: Float32Array, firstVertex: number, indices: Uint32Array): void {
  for (let i = 0; i < indices.length; i += 3) {
    const a = 4 * (firstVertex + indices[i]);
    const b = 4 * (firstVertex + indices[i + 1]);
    const c = 4 * (firstVertex + indices[i + 2]);
    if (!(thicknessOf(p, a, b, c) > THINNEST)) continue;
    const at = 3 * triangles.count++;
    triangles.indices[at] = a / 4;
    triangles.indices[at + 1] = b / 4;
    triangles.indices[at + 2] = c / 4;
  }
}
