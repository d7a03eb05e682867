import type { Model } from '../graph/model.js';
import { readBytes } from '../input/read-bytes.js';
import { Reading } from '../input/reading.js';
import { Accessors } from './accessors.js';
import { MESHOPT_EXTENSIONS, readBufferViews } from './buffers.js';
import { parseContainer } from './container.js';
import { DRACO, unpackDraco } from './draco.js';
import { GltfFile } from './gltf-file.js';
import { PUNCTUAL, readCamera, readLight } from './lights-and-cameras.js';
import { MATERIAL_EXTENSION } from './materials.js';
import { placeNodes } from './nodes.js';
import { readParts } from './parts.js';
import { IMAGE_EXTENSIONS, Textures } from './textures.js';

/** What a file may require, besides material extensions. */
const KNOWN_EXTENSIONS = [
  DRACO,
  PUNCTUAL,
  ...MESHOPT_EXTENSIONS,
  ...IMAGE_EXTENSIONS,
  'EXT_mesh_gpu_instancing',
  'KHR_mesh_quantization',
  'KHR_node_visibility',
  'KHR_texture_transform',
];

/** Reads the default scene of a `.gltf` or `.glb` file. */
export async function readGltf(path: string, reading = new Reading()): Promise<Model> {
  const file = new GltfFile(path, parseContainer(await readBytes(path), { file: path }), reading);
  try {
    for (const name of file.json.extensionsRequired ?? []) {
      if (KNOWN_EXTENSIONS.includes(name) || MATERIAL_EXTENSION.test(name)) continue;
      file.fail('extensionsRequired', `Kiln cannot read ${name}; export the file without it`);
    }
    const nodes = placeNodes(file);
    const views = await readBufferViews(file);
    const accessors = new Accessors(file, views, await unpackDraco(file, views));
    const { parts, materials } = await readParts(file, accessors, new Textures(file, views), nodes);
    const shown = nodes.filter((node) => node.shown);
    const lights = shown.flatMap((node) => readLight(file, node) ?? []);
    const cameras = shown.flatMap((node) => readCamera(file, node) ?? []);
    return {
      materials,
      parts,
      lights,
      cameras,
      files: [...file.files],
      warnings: [...file.warnings],
      generator: String(file.json.asset.generator),
    };
  } catch (error) {
    reading.signal?.throwIfAborted();
    throw file.explain(error);
  }
}
