import { basename } from 'node:path';
import { srgbToLinear } from '../../model/color.js';
import type { Mesh } from '../../model/geometry/mesh.js';
import { triangulate } from '../../model/geometry/shapes-polygon.js';
import { normalizeAll } from '../../model/geometry/transform.js';
import { LIMITS } from '../../model/limits.js';
import type { Model } from '../graph/model.js';
import { facesOf } from '../graph/scene-graph.js';
import { VERTEX_COLOR_MATERIAL } from '../graph/stock-materials.js';
import { checkLimit } from '../input/check-limit.js';
import { GrowingArray } from '../input/growing-array.js';
import { LineScanner } from '../input/line-scanner.js';
import { fail } from '../input/problems.js';
import { readBytes } from '../input/read-bytes.js';
import type { Reading } from '../input/reading.js';
import { MAX_MAGNITUDE } from '../input/values.js';
import { type PlyElement, readPlyHeader } from './ply-header.js';
import { CUT_SHORT, openPlyValues, type PlyValues } from './ply-values.js';

type Vertices = Omit<Mesh, 'indices'>;

/** Reads an ASCII or binary PLY file: positions, normals, UVs, vertex colours, and faces of any number of corners. */
export async function readPly(file: string, reading: Reading): Promise<Model> {
  const bytes = await readBytes(file);
  const scanner = new LineScanner(file);
  scanner.load(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  const { format, elements } = readPlyHeader(scanner);
  for (const { name, count, properties } of elements) {
    if (name === 'face') checkLimit('triangles', count, { file }, 'simplify the mesh');
    // Every number takes a byte or more, so a false count is caught before memory is spent on it.
    if (count * properties.length > bytes.length) fail(CUT_SHORT, { file });
  }

  const model: Model = { materials: [], parts: [], lights: [], cameras: [], files: [], warnings: [] };
  if (!elements.some(({ name, count }) => name === 'face' && count > 0)) return model;
  if (scanner.bytes.subarray(0, scanner.at).includes('comment TextureFile')) {
    model.warnings.push(`The texture of ${basename(file)} is not read. To keep it, export the model as OBJ or GLB.`);
  }
  const values = openPlyValues(scanner, format);
  let vertices: Vertices | undefined;
  for (const element of elements) {
    if (element.name === 'vertex') vertices = await readVertices(element, values, reading);
    else if (element.name !== 'face') await readRows(element, values, reading, () => {});
    else {
      if (!vertices) fail('the header must list the vertices before the faces; export the file again', { file });
      const mesh = { ...vertices, indices: await readFaces(element, vertices.positions, values, reading) };
      if (mesh.colors) model.materials.push(VERTEX_COLOR_MATERIAL);
      model.parts.push({ ...facesOf(mesh), names: {}, aliases: [], material: mesh.colors && 0 });
      break;
    }
  }
  return model;
}

/** Calls `onRow` with each row's plain values, by property, and with the list that is property `listAt`. */
async function readRows(
  { name, count, properties }: PlyElement,
  values: PlyValues,
  reading: Reading,
  onRow: (index: number, row: Float64Array, list: number[]) => void,
  listAt = -1,
): Promise<void> {
  const row = new Float64Array(properties.length);
  const list: number[] = [];
  for (let index = 0; index < count && properties.length > 0; index++) {
    for (let p = 0; p < properties.length; p++) {
      const { type, lengthType } = properties[p];
      row[p] = values.next(lengthType ?? type);
      if (!lengthType) continue;
      if (!Number.isInteger(row[p]) || row[p] < 0 || row[p] > LIMITS.corners) {
        fail(`${name} ${index} has a list of length ${row[p]}; export the file again`, values.place());
      }
      for (let i = 0; i < row[p]; i++) {
        const value = values.next(type);
        if (p === listAt) list[i] = value;
      }
      if (p === listAt && list.length !== row[p]) list.length = row[p];
    }
    values.endRow();
    onRow(index, row, list);
    if (index % 16_384 === 0) await reading.pause();
  }
}

async function readVertices(element: PlyElement, values: PlyValues, reading: Reading): Promise<Vertices> {
  const { count, properties } = element;
  /** The places in a row of the first set of names that the file has. */
  const columns = (...sets: string[]): number[] | undefined =>
    sets
      .map((set) => set.split(' ').map((name) => properties.findIndex((p) => p.name === name && !p.lengthType)))
      .find((places) => !places.includes(-1));
  const xyz = columns('x y z') ?? fail('the vertices have no x, y and z; export the file again', values.place());
  const normal = columns('nx ny nz');
  const uv = columns('u v', 's t', 'texture_u texture_v', 'texture_s texture_t');
  const rgb = columns('red green blue', 'r g b', 'diffuse_red diffuse_green diffuse_blue');

  const positions = new Float64Array(count * 3);
  const normals = new Float32Array(normal ? count * 3 : 0);
  const uvs = new Float32Array(uv ? count * 2 : 0);
  const colors = new Float32Array(rgb ? count * 4 : 0).fill(1);
  await readRows(element, values, reading, (index, row) => {
    const finite = (value: number): number =>
      Math.abs(value) <= MAX_MAGNITUDE
        ? value
        : fail(
            `vertex ${index} has a value that is not a finite number within ±1e15; export the file again`,
            values.place(),
          );
    for (let axis = 0; axis < 3; axis++) {
      positions[index * 3 + axis] = finite(row[xyz[axis]]);
      if (normal) normals[index * 3 + axis] = row[normal[axis]];
      if (!rgb) continue;
      // Whole numbers are sRGB, and floats are linear.
      const { white } = properties[rgb[axis]].type;
      const value = Math.min(1, Math.max(0, finite(row[rgb[axis]]) / white));
      colors[index * 4 + axis] = white === 1 ? value : srgbToLinear(value);
    }
    if (!uv) return;
    uvs[index * 2] = finite(row[uv[0]]);
    uvs[index * 2 + 1] = 1 - finite(row[uv[1]]);
  });
  return {
    positions,
    // Scanners write normals of all zeros when they have none.
    normals: normals.some(Boolean) ? normalizeAll(normals) : undefined,
    uvSets: uv ? [uvs] : [],
    colors: rgb && colors,
  };
}

async function readFaces(
  element: PlyElement,
  positions: Float64Array,
  values: PlyValues,
  reading: Reading,
): Promise<Uint32Array> {
  const listAt = element.properties.findIndex(
    ({ name, lengthType }) => lengthType && /^vertex_ind(ex|ices)$/.test(name),
  );
  if (listAt < 0) fail('the faces have no list called vertex_indices; export the file again', values.place());
  const indices = new GrowingArray(Uint32Array);
  const place = values.place();
  const vertexCount = positions.length / 3;
  const onRow = (index: number, _: Float64Array, corners: number[]): void => {
    for (const corner of corners) {
      if (corner >= 0 && corner < vertexCount && Number.isInteger(corner)) continue;
      fail(
        `face ${index} names vertex ${corner}, but there are ${vertexCount}, counted from 0; export the file again`,
        values.place(),
      );
    }
    if (corners.length < 3) return;
    const order = triangulate(positions, corners);
    for (let i = 0; i < order.length; i += 3)
      indices.push(corners[order[i]], corners[order[i + 1]], corners[order[i + 2]]);
    checkLimit('triangles', indices.count, place, 'simplify the mesh');
  };
  await readRows(element, values, reading, onRow, listAt);
  return indices.values.slice(0, indices.length);
}
