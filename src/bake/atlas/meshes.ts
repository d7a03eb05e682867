import { SharedPool } from '../../compute/shared.js';
import type { Workers } from '../../compute/workers.js';
import type { BakedMesh } from '../../model/bake.js';
import type { Packing } from './pack.js';
import type { SampledScene } from './texels.js';
import { cosineBetween } from './topology.js';

/** Flat faces whose normals agree this well share their vertices. */
const COPLANAR = 1 - 1e-6;
/** Triangles that take long enough for events to be let in after them. */
const LONG = 20_000;

/** For each new vertex, a triangle corner that it stands for. `indices` gets the triangles over the new vertices. */
function splitVertices(
  { triangles, charts }: SampledScene,
  surface: number,
  faces: number[],
  flat: boolean,
  indices: Uint32Array,
): number[] {
  const firstVertex = triangles.firstVertex[surface];
  const latest = new Int32Array(triangles.firstVertex[surface + 1] - firstVertex).fill(-1);
  const corners: number[] = [];
  const { uvs, ofFace } = charts;
  for (let at = 0; at < indices.length; at++) {
    const face = faces[(at / 3) | 0];
    const corner = 3 * (face >> 1) + (face & 1 ? 2 - (at % 3) : at % 3);
    const vertex = triangles.indices[corner] - firstVertex;
    const held = latest[vertex] < 0 ? -1 : corners[latest[vertex]];
    const same =
      held >= 0 &&
      ofFace[2 * ((held / 3) | 0) + (face & 1)] === ofFace[face] &&
      uvs[2 * held] === uvs[2 * corner] &&
      uvs[2 * held + 1] === uvs[2 * corner + 1] &&
      (!flat || cosineBetween(triangles.planes, (held / 3) | 0, face >> 1) > COPLANAR);
    if (!same) latest[vertex] = corners.push(corner) - 1;
    indices[at] = latest[vertex];
  }
  return corners;
}

/** Faces of one surface, one side and one atlas, as a mesh with lightmap UVs. */
function buildMesh(
  sampled: SampledScene,
  packing: Packing,
  surface: number,
  faces: number[],
  pool: SharedPool,
): BakedMesh {
  const source = sampled.parts[surface].mesh;
  const { vertices, triangles, charts } = sampled;
  const indices = pool.array(Uint32Array, 3 * faces.length);
  const corners = splitVertices(sampled, surface, faces, !source.normals, indices);
  const back = faces[0] & 1;
  const atlas = packing.page[charts.ofFace[faces[0]]];
  const { width, height } = packing.pages[atlas];
  const [positions, normals, lightmapUvs] = [3, 3, 2].map((size) => pool.array(Float32Array, size * corners.length));
  const sourceVertices = pool.array(Uint32Array, corners.length);
  for (let i = 0; i < corners.length; i++) {
    const triangle = (corners[i] / 3) | 0;
    const vertex = triangles.indices[corners[i]];
    sourceVertices[i] = vertex - triangles.firstVertex[surface];
    const chart = charts.ofFace[2 * triangle + back];
    const size = Math.sqrt(cosineBetween(vertices.normals, vertex, vertex));
    for (let axis = 0; axis < 3; axis++) {
      positions[3 * i + axis] = vertices.positions[4 * vertex + axis];
      const normal = size > 0 ? vertices.normals[4 * vertex + axis] / size : triangles.planes[4 * triangle + axis];
      normals[3 * i + axis] = back ? -normal : normal;
    }
    lightmapUvs[2 * i] = (packing.left[chart] + charts.uvs[2 * corners[i]]) / width;
    lightmapUvs[2 * i + 1] = (packing.top[chart] + charts.uvs[2 * corners[i] + 1]) / height;
  }
  const carry = (values: Float32Array, sign = 1): Float32Array => {
    const size = (3 * values.length) / source.positions.length;
    const carried = pool.array(Float32Array, size * corners.length);
    for (let i = 0; i < corners.length; i++) {
      const from = size * sourceVertices[i];
      for (let k = 0; k < size; k++) carried[size * i + k] = sign * values[from + k];
    }
    return carried;
  };
  return {
    atlas,
    back: back === 1,
    positions,
    normals,
    lightmapUvs,
    indices,
    sourceVertices,
    blends: source.blends,
    uvSets: source.uvSets.map((uvs) => carry(uvs)),
    colors: source.colors && carry(source.colors),
    // glTF turns over a back's whole tangent frame.
    tangents: source.tangents && carry(source.tangents, back ? -1 : 1),
  };
}

/** Each surface's meshes: one for each atlas that it lies in and each side of it that is lit. */
export async function buildMeshes(workers: Workers, sampled: SampledScene, packing: Packing): Promise<BakedMesh[][]> {
  const { triangles, charts } = sampled;
  const pool = new SharedPool();
  const meshes: BakedMesh[][] = [];
  for (let surface = 0, rested = 0; surface < sampled.parts.length; surface++) {
    const lists: number[][] = Array.from({ length: 2 * packing.pages.length }, () => []);
    const end = triangles.firstTriangle[surface + 1];
    for (let at = triangles.firstTriangle[surface]; at < end; at++) {
      for (let face = 2 * charts.order[at], last = face + 2; face < last; face++) {
        if (charts.ofFace[face] >= 0) lists[2 * packing.page[charts.ofFace[face]] + (face & 1)].push(face);
      }
    }
    meshes.push(
      lists.filter(({ length }) => length > 0).map((faces) => buildMesh(sampled, packing, surface, faces, pool)),
    );
    if (end - rested < LONG) continue;
    rested = end;
    await workers.breathe();
  }
  return meshes;
}
