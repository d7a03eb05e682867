import { basename, extname, resolve } from 'node:path';
import type { Place } from '../../model/errors.js';
import type { Model, ModelOptions } from '../graph/model.js';
import { fail, quote } from '../input/problems.js';
import type { Reading } from '../input/reading.js';

type ModelReader = (file: string, reading: Reading, options: ModelOptions) => Promise<Model>;

const readObj: ModelReader = async (...args) => (await import('../obj/read-obj.js')).readObj(...args);
const readPly: ModelReader = async (...args) => (await import('../ply/read-ply.js')).readPly(...args);
const readGltf: ModelReader = async (file, reading) => (await import('../gltf/read-gltf.js')).readGltf(file, reading);
const readBlend: ModelReader = async (file, reading) =>
  (await import('../blend/read-blend.js')).readBlend(file, reading);

/** By file extension. Each reader is loaded when a scene first needs it. */
const READERS: Record<string, ModelReader> = {
  obj: readObj,
  ply: readPly,
  gltf: readGltf,
  glb: readGltf,
  blend: readBlend,
};

/** Whether the file is named as a mesh, even one that Kiln cannot read. */
export function isModelFile(file: string): boolean {
  return Object.hasOwn(READERS, formatOf(file)) || /^(3ds|dae|fbx|max|skp|stl|usd[acz]?)$/.test(formatOf(file));
}

/** Reads a mesh file, once however often it is named. `place` is where it was named. */
export function readModel(
  file: string,
  place: Place,
  reading: Reading,
  options: ModelOptions,
  format = formatOf(file),
): Promise<Model> {
  if (!Object.hasOwn(READERS, format)) {
    fail(`Kiln does not read ${quote(`.${format}`)} meshes; export the model as GLB, glTF, OBJ or PLY`, place);
  }
  // glTF has one meaning, whatever the options.
  const meaning = [readGltf, readBlend].includes(READERS[format]) ? '' : JSON.stringify(options);
  return reading.once(`model ${format} ${meaning} ${resolve(file)}`, async () => {
    await reading.admit(file, place);
    const model = await READERS[format](file, reading, options);
    for (const path of model.files) reading.files.add(path);
    for (const warning of model.warnings) reading.warnings.add(warning);
    if (model.parts.length > 0 || model.lights.length > 0 || model.cameras.length > 0) return model;
    return fail(`${basename(file)} has no faces; points and lines cannot be lit, so export it as polygons`, place);
  });
}

function formatOf(file: string): string {
  return extname(file).slice(1).toLowerCase();
}
