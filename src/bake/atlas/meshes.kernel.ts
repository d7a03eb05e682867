// Makes the meshes of a bake. Each holds the faces of one surface, one side and one atlas.
import { Floats, Ints } from '../../compute/arrays.kernel';
import { triangles, vertices } from '../../compute/rays/tables.kernel';
import { dot, normalize, scale, xOf, yOf } from '../../compute/vector.kernel';
import { charts } from './tables.kernel';
import { shareUv, uvOf } from './uvs.kernel';

declare namespace packing {
  /** For each chart. */
  const page: Ints;
  const left: Ints;
  const top: Ints;
  /** The width and height of each page. */
  const sizes: Ints;
}

declare namespace meshes {
  /** Each surface has room for this many: a front and a back in each atlas. */
  const each: i32;
  /** For both sides of each place in `charts.order`: its mesh, or -1. */
  const ofSide: Ints;
  /** Those sides, mesh by mesh. */
  const first: Ints;
  const members: Ints;
  /** For each vertex of the scene: the last corner in `indices` that made a new vertex of it, plus 1. */
  const latest: Ints;
  /** Three for each member. */
  const indices: Ints;
  /** From index 1: each one's vertices. Summed up, they tell where its own start. */
  const firstVertex: Ints;
}

/** The vertices of all the meshes in a row. */
declare namespace meshVertices {
  const positions: Floats;
  const normals: Floats;
  const lightmapUvs: Floats;
  /** Which of the scene's vertices each is, less its surface's first. */
  const sources: Ints;
  const firstOfSurface: Ints;
}

/** Flat faces whose normals agree this well share their vertices. */
const COPLANAR: f32 = 1 - 1e-6;

function faceOf(side: i32): i32 {
  return 2 * charts.order[side >> 1] + (side & 1);
}

/** @job For each side of each place in `charts.order`. */
export function chooseMesh(side: i32): void {
  const chart = charts.ofFace[faceOf(side)];
  const first = meshes.each * triangles.surface[faceOf(side) >> 1];
  meshes.ofSide[side] = chart < 0 ? -1 : first + 2 * packing.page[chart] + (side & 1);
}

function faceAt(at: i32): i32 {
  return faceOf(meshes.members[at / 3]);
}

/** The corner of the scene's triangles that a place in `indices` stands for. A back winds the other way. */
function cornerAt(at: i32): i32 {
  return 3 * (faceAt(at) >> 1) + (faceAt(at) & 1 ? 2 - (at % 3) : at % 3);
}

function shareVertex(at: i32, other: i32): bool {
  if (charts.ofFace[faceAt(at)] !== charts.ofFace[faceAt(other)]) return false;
  if (!shareUv(cornerAt(at), cornerAt(other))) return false;
  const normal = vertices.normals[triangles.indices[cornerAt(at)]];
  return (
    dot(normal, normal) > 0 || dot(triangles.planes[faceAt(at) >> 1], triangles.planes[faceAt(other) >> 1]) > COPLANAR
  );
}

/** @job For each surface: numbers the vertices of its meshes, in the order of their first use. */
export function splitVertices(surface: i32): void {
  for (let mesh = meshes.each * surface; mesh < meshes.each * (surface + 1); mesh++) {
    for (let at = 3 * meshes.first[mesh]; at < 3 * meshes.first[mesh + 1]; at++) {
      const vertex = triangles.indices[cornerAt(at)];
      const held = meshes.latest[vertex] - 1;
      if (held >= 0 && shareVertex(at, held)) meshes.indices[at] = meshes.indices[held];
      else {
        meshes.latest[vertex] = at + 1;
        meshes.indices[at] = meshes.firstVertex[mesh + 1]++;
      }
    }
  }
}

function storeTriple(values: Floats, index: i32, triple: v128): void {
  v128.store64_lane(values.slot(3 * index), triple, 0);
  v128.store32_lane(values.slot(3 * index + 2), triple, 2);
}

/** @job For each mesh. */
export function fillVertices(mesh: i32): void {
  const first = meshes.firstVertex[mesh];
  for (let at = 3 * meshes.first[mesh], next = first; at < 3 * meshes.first[mesh + 1]; at++) {
    if (first + meshes.indices[at] < next) continue;
    const face = faceAt(at);
    const chart = charts.ofFace[face];
    const vertex = triangles.indices[cornerAt(at)];
    const normal = vertices.normals[vertex];
    const uv = uvOf(cornerAt(at));
    const page = packing.page[chart];
    meshVertices.sources[next] = vertex - meshVertices.firstOfSurface[mesh / meshes.each];
    storeTriple(meshVertices.positions, next, vertices.positions[vertex]);
    const front = dot(normal, normal) > 0 ? normalize(normal) : triangles.planes[face >> 1];
    storeTriple(meshVertices.normals, next, scale(front, face & 1 ? -1 : 1));
    meshVertices.lightmapUvs[2 * next] = (((packing.left[chart] as f64) + xOf(uv)) / packing.sizes[2 * page]) as f32;
    meshVertices.lightmapUvs[2 * next + 1] = (((packing.top[chart] as f64) + yOf(uv)) /
      packing.sizes[2 * page + 1]) as f32;
    next++;
  }
}
