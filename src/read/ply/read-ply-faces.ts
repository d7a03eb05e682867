import { type Mesh, unweld } from '../../model/geometry/mesh.js';
import { triangulate } from '../../model/geometry/shapes-polygon.js';
import { checkLimit } from '../input/check-limit.js';
import { GrowingArray } from '../input/growing-array.js';
import { fail } from '../input/problems.js';
import { MAX_MAGNITUDE } from '../input/values.js';
import type { PlyElement } from './ply-header.js';
import { colorColumns, type PlyRows } from './ply-rows.js';

/** The triangles that share a texture. */
interface FaceGroup {
  indices: GrowingArray<Uint32Array>;
  /** For each corner: u, v and an unused 0. */
  uvs: GrowingArray<Float32Array>;
  /** For each triangle. */
  colors: GrowingArray<Float32Array>;
}

/** A mesh for each texture number that the faces use. A vertex's own colour wins over its face's. */
export async function readFaces(
  element: PlyElement,
  vertices: Omit<Mesh, 'indices'>,
  rows: PlyRows,
  textureCount: number,
): Promise<Map<number, Mesh>> {
  const find = (pattern: RegExp, isList: boolean): number =>
    element.properties.findIndex(({ name, lengthType }) => pattern.test(name) && Boolean(lengthType) === isList);
  const [cornersAt, uvsAt, textureAt] = [
    find(/^vertex_ind(ex|ices)$/, true),
    find(/^texcoord$/, true),
    find(/^texnumber$/, false),
  ];
  const place = rows.place();
  if (cornersAt < 0) fail('the faces have no list called vertex_indices; export the file again', place);
  const colorOf = vertices.colors ? undefined : colorColumns(element, rows.encoding);
  const vertexCount = vertices.positions.length / 3;
  const groups = new Map<number, FaceGroup>();
  const createGroup = (texture: number): FaceGroup => {
    const group = {
      indices: new GrowingArray(Uint32Array),
      uvs: new GrowingArray(Float32Array),
      colors: new GrowingArray(Float32Array),
    };
    groups.set(texture, group);
    return group;
  };
  let triangles = 0;
  await rows.read(element, (index, row, lists) => {
    const corners = lists[cornersAt];
    for (const corner of corners) {
      if (corner >= 0 && corner < vertexCount && Number.isInteger(corner)) continue;
      fail(
        `face ${index} names vertex ${corner}, but there are ${vertexCount}, counted from 0; export the file again`,
        rows.place(),
      );
    }
    if (corners.length < 3) return;
    // MeshLab gives a face without a texture the number -1.
    const number = textureAt < 0 ? 0 : row[textureAt];
    const texture = Number.isInteger(number) && number >= 0 && number < textureCount ? number : -1;
    const group = groups.get(texture) ?? createGroup(texture);
    const order = triangulate(vertices.positions, corners);
    for (let i = 0; i < order.length; i += 3) {
      group.indices.push(corners[order[i]], corners[order[i + 1]], corners[order[i + 2]]);
      if (colorOf) group.colors.push(colorOf(row, 0), colorOf(row, 1), colorOf(row, 2));
    }
    if (uvsAt >= 0)
      for (const k of order) group.uvs.push(usable(lists[uvsAt][2 * k]), 1 - usable(lists[uvsAt][2 * k + 1]), 0);
    triangles += order.length / 3;
    checkLimit('triangles', triangles, place, 'simplify the mesh');
  });
  return new Map([...groups].map(([texture, group]) => [texture, buildMesh(vertices, group, groups.size > 1)]));
}

function usable(coordinate: number): number {
  return Math.abs(coordinate) <= MAX_MAGNITUDE ? coordinate : 0;
}

function buildMesh(vertices: Omit<Mesh, 'indices'>, { indices, uvs, colors }: FaceGroup, isPart: boolean): Mesh {
  const shared = { ...vertices, indices: indices.values.slice(0, indices.length) };
  if (uvs.length === 0 && colors.length === 0 && !isPart) return shared;
  const mesh = unweld(shared);
  const fill = (size: number, value: (corner: number, k: number) => number): Float32Array =>
    new Float32Array(size * indices.length).map((_, i) => value(Math.floor(i / size), i % size));
  if (uvs.length) mesh.uvSets = [fill(2, (corner, k) => uvs.values[3 * corner + k])];
  if (colors.length) mesh.colors = fill(4, (corner, k) => (k < 3 ? colors.values[corner - (corner % 3) + k] : 1));
  return mesh;
}
