import type { Mesh } from '../../model/geometry/mesh.js';
import { normalizeAll } from '../../model/geometry/transform.js';
import type { Model, ModelOptions } from '../graph/model.js';
import { facesOf } from '../graph/scene-graph.js';
import { VERTEX_COLOR_MATERIAL } from '../graph/stock-materials.js';
import { readTexture } from '../images/read-texture.js';
import { checkLimit } from '../input/check-limit.js';
import { LineScanner } from '../input/line-scanner.js';
import { fail } from '../input/problems.js';
import { readBytes } from '../input/read-bytes.js';
import type { Reading } from '../input/reading.js';
import { MAX_MAGNITUDE } from '../input/values.js';
import { type PlyElement, type PlyHeader, readPlyHeader } from './ply-header.js';
import { colorColumns, findColumns, PlyRows } from './ply-rows.js';
import { CUT_SHORT, openPlyValues } from './ply-values.js';
import { readFaces } from './read-ply-faces.js';

type Vertices = Omit<Mesh, 'indices'>;

/** Reads an ASCII or binary PLY file: positions, normals, UVs, colours, textures, and faces of any number of corners. */
export async function readPly(file: string, reading: Reading, options: ModelOptions): Promise<Model> {
  const bytes = await readBytes(file);
  const scanner = new LineScanner(file);
  scanner.load(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  const { format, elements, textures } = readPlyHeader(scanner);
  for (const { name, count, properties } of elements) {
    if (name === 'face') checkLimit('triangles', count, { file }, 'simplify the mesh');
    // Every number takes a byte or more, so a false count is caught before memory is spent on it.
    if (count * properties.length > bytes.length) fail(CUT_SHORT, { file });
  }

  const model: Model = { materials: [], parts: [], lights: [], cameras: [], files: [], warnings: [] };
  if (!elements.some(({ name, count }) => name === 'face' && count > 0)) return model;
  const images = options.materials === 'none' ? [] : textures;
  const rows = new PlyRows(openPlyValues(scanner, format), reading, options.colorEncoding);
  let vertices: Vertices | undefined;
  for (const element of elements) {
    if (element.name === 'vertex') vertices = await readVertices(element, rows);
    else if (element.name !== 'face') await rows.read(element, () => {});
    else {
      if (!vertices) fail('the header must list the vertices before the faces; export the file again', { file });
      for (const [number, mesh] of await readFaces(element, vertices, rows, images.length))
        await addPart(model, mesh, images[number], reading);
      break;
    }
  }
  return model;
}

/** Scanners write the same colours both ways, so a texture replaces those of the vertices. */
async function addPart(
  model: Model,
  mesh: Mesh,
  image: PlyHeader['textures'][number] | undefined,
  reading: Reading,
): Promise<void> {
  const texture = image && mesh.uvSets.length > 0 ? await readTexture(image.name, image.place, reading) : undefined;
  const material = texture
    ? { ...VERTEX_COLOR_MATERIAL, id: texture.image.name, texture }
    : mesh.colors && VERTEX_COLOR_MATERIAL;
  model.parts.push({
    ...facesOf(texture ? { ...mesh, colors: undefined } : mesh),
    names: {},
    aliases: texture ? [texture.image.name] : [],
    material: material && model.materials.push(material) - 1,
  });
}

async function readVertices(element: PlyElement, rows: PlyRows): Promise<Vertices> {
  const { count } = element;
  const xyz =
    findColumns(element, 'x y z') ?? fail('the vertices have no x, y and z; export the file again', rows.place());
  const normal = findColumns(element, 'nx ny nz');
  const uv = findColumns(element, 'u v', 's t', 'texture_u texture_v', 'texture_s texture_t');
  const colorOf = colorColumns(element, rows.encoding);

  const positions = new Float64Array(count * 3);
  const normals = new Float32Array(normal ? count * 3 : 0);
  const uvs = new Float32Array(uv ? count * 2 : 0);
  const colors = new Float32Array(colorOf ? count * 4 : 0).fill(1);
  await rows.read(element, (index, row) => {
    const finite = (value: number): number =>
      Math.abs(value) <= MAX_MAGNITUDE
        ? value
        : fail(
            `vertex ${index} has a value that is not a finite number within ±1e15; export the file again`,
            rows.place(),
          );
    for (let axis = 0; axis < 3; axis++) {
      positions[index * 3 + axis] = finite(row[xyz[axis]]);
      if (normal) normals[index * 3 + axis] = row[normal[axis]];
      if (colorOf) colors[index * 4 + axis] = colorOf(row, axis);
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
    colors: colorOf && colors,
  };
}
