import { stat } from 'node:fs/promises';
import { basename, parse } from 'node:path';
import type { Place } from '../../model/errors.js';
import type { Mesh } from '../../model/geometry/mesh.js';
import { LIMITS } from '../../model/limits.js';
import { listSome } from '../../model/list-some.js';
import { MATERIAL_DEFAULTS, type Material } from '../../model/material.js';
import type { Model, ModelOptions, ModelPart } from '../graph/model.js';
import { MID_GREY, VERTEX_COLOR_MATERIAL } from '../graph/stock-materials.js';
import { checkLimit } from '../input/check-limit.js';
import { quote } from '../input/problems.js';
import type { Reading } from '../input/reading.js';
import { scanLines } from '../input/scan-lines.js';
import { ObjMeshBuilder } from './build-obj-mesh.js';
import { ObjParser } from './parse-obj.js';
import { type MtlEntry, parseMtl, toMaterial, toMitsubaMaterial } from './read-mtl.js';
import { applySmoothingGroups } from './smoothing-groups.js';

/** Reads a Wavefront OBJ file and its MTL files. Files and warnings go to `reading`. */
export async function readObj(
  file: string,
  reading: Reading,
  { materials, ignoresSmoothing }: ModelOptions,
): Promise<Model> {
  // A smaller file is parsed, or found to be past the limit, soon enough.
  if ((await stat(file)).size > 16 * LIMITS.triangles) await checkTriangles(file, reading);
  const obj = new ObjParser();
  await scanLines(file, reading, (scanner) => obj.readLine(scanner));
  if (!ignoresSmoothing) applySmoothingGroups(obj);
  const builder = new ObjMeshBuilder(obj);
  const used = [...obj.parts.values()].filter(({ corners }) => corners > 0);
  const names = new Set(used.flatMap(({ material }) => material ?? []));
  const library =
    materials === 'none' ? new Map<string, Material>() : await readMaterials(file, obj, names, reading, materials);

  const indices = new Map<Material, number>();
  const parts = used.map((part): ModelPart => {
    const { object, group, material: name } = part;
    const material =
      library.get(name ?? '') ??
      (materials !== 'mitsuba' && builder.hasColors(part) ? VERTEX_COLOR_MATERIAL : undefined);
    if (material && !indices.has(material)) indices.set(material, indices.size);
    let mesh: Mesh | undefined;
    return {
      names: { node: object ?? group, mesh: group ?? object },
      // A `g` line may name several groups, or one with spaces in its name.
      aliases: [...new Set([object, group, ...(group?.split(' ') ?? []), name].flatMap((alias) => alias ?? []))],
      material: material && indices.get(material),
      triangles: part.corners / 3,
      buildMesh: () => {
        mesh ??= builder.build(part);
        return mesh;
      },
    };
  });
  return { materials: [...indices.keys()], parts, lights: [], cameras: [], files: [], warnings: [] };
}

/** Counts triangles without reading their numbers, to refuse a huge file in a fraction of the time and memory. */
function checkTriangles(file: string, reading: Reading): Promise<void> {
  const [SPACE, HASH, F] = Buffer.from(' #f');
  let triangles = 0;
  return scanLines(file, reading, (scanner) => {
    const { bytes } = scanner;
    let { at } = scanner;
    if (bytes[at] !== F) return;
    // Up to a line break or a comment; every byte of a corner is above those.
    for (triangles -= 2; bytes[++at] === SPACE || bytes[at] > HASH; )
      if (bytes[at] === SPACE && bytes[at + 1] > HASH) triangles++;
    scanner.at = at;
    if (triangles > LIMITS.triangles) checkLimit('triangles', triangles, scanner.place(0), 'simplify the mesh');
  });
}

/** A material for each of `names`. One that no MTL file defines is grey, with a warning. */
async function readMaterials(
  file: string,
  obj: ObjParser,
  names: Set<string>,
  reading: Reading,
  meaning: ModelOptions['materials'],
): Promise<Map<string, Material>> {
  const [convert, grey] = meaning === 'mitsuba' ? [toMitsubaMaterial, MID_GREY] : [toMaterial, MATERIAL_DEFAULTS];
  const entries = new Map<string, MtlEntry>();
  const missing = new Set<string>();
  const read = new Set<string>();
  for (const { words, place } of obj.libraries) {
    const found = await findLibraries(words, place, reading);
    if (found.length === 0 && words.length > 0) missing.add(words.join(' '));
    for (const library of found.filter((path) => !read.has(path))) {
      read.add(library);
      await reading.admit(library, place);
      for (const entry of await parseMtl(library, reading)) entries.set(entry.name, entry);
    }
  }

  const materials = new Map<string, Material>();
  for (const id of names) {
    const entry = entries.get(id);
    materials.set(id, entry ? await convert(entry, reading) : { ...grey, id });
  }
  const undefinedNames = [...names].filter((name) => !entries.has(name));
  const cure = 'Put the MTL file beside it, or give the <mesh> a material.';
  if (missing.size > 0 && (undefinedNames.length > 0 || names.size === 0)) {
    reading.warnings.add(
      `${basename(file)} is grey, because its MTL file ${listSome([...missing].map(quote), 5)} is missing. ${cure}`,
    );
  } else if (undefinedNames.length > 0) {
    reading.warnings.add(
      `Some of ${basename(file)} is grey, because no MTL file defines ${listSome(undefinedNames.map(quote), 5)}. ${cure}`,
    );
  }
  return materials;
}

/**
 * The words of an `mtllib` are one name with spaces in it, or several names.
 * If neither is there, the model was most likely renamed along with its MTL file.
 */
async function findLibraries(words: string[], place: Place, reading: Reading): Promise<string[]> {
  for (const names of [[words.join(' ').replace(/^"(.*)"$/, '$1')], words, [`${parse(place.file).name}.mtl`]]) {
    const found: string[] = [];
    for (const name of names.filter(Boolean)) {
      const path = await reading.find(name, place);
      if (path) found.push(path);
    }
    if (found.length > 0) return found;
  }
  return [];
}
