import type { Model } from '../graph/model.js';
import { readBytes } from '../input/read-bytes.js';
import { Reading } from '../input/reading.js';
import { Accessors } from './accessors.js';
import { MESHOPT_EXTENSIONS, readBufferViews } from './buffers.js';
import { parseContainer } from './container.js';
import { CARRIED_EXTENSIONS, describeDocument } from './describe-document.js';
import { DRACO, unpackDraco } from './draco.js';
import { GltfFile } from './gltf-file.js';
import { PUNCTUAL, readCamera, readLight } from './lights-and-cameras.js';
import { MATERIAL_EXTENSION } from './materials.js';
import { expandInstances, INSTANCING, listNames, placeNodes } from './nodes.js';
import { readParts } from './parts.js';
import { IMAGE_EXTENSIONS, Textures } from './textures.js';

/** Besides material extensions, these are kept, or else decoded or baked. */
const KNOWN_EXTENSIONS = [
  DRACO,
  PUNCTUAL,
  ...MESHOPT_EXTENSIONS,
  ...IMAGE_EXTENSIONS,
  ...CARRIED_EXTENSIONS,
  INSTANCING,
  'KHR_mesh_quantization',
  'KHR_texture_transform',
];

/** Reads the default scene of a `.gltf` or `.glb` file. */
export async function readGltf(path: string, reading = new Reading()): Promise<Model> {
  return readGltfFile(new GltfFile(path, parseContainer(await readBytes(path), { file: path }), reading));
}

export async function readGltfFile(file: GltfFile): Promise<Model> {
  try {
    const isUnknown = (name: string): boolean => !KNOWN_EXTENSIONS.includes(name) && !MATERIAL_EXTENSION.test(name);
    const required = file.json.extensionsRequired?.find(isUnknown);
    if (required) file.fail('extensionsRequired', `Kiln cannot read ${required}; export the file without it`);
    const lost = file.json.extensionsUsed?.filter(isUnknown) ?? [];
    if (lost.length > 0) file.warn(`scene.glb cannot keep ${lost.join(', ')}.`);
    const views = await readBufferViews(file);
    const accessors = new Accessors(file, views, await unpackDraco(file, views));
    expandInstances(file, accessors);
    const nodes = placeNodes(file);
    const { parts, undrawn, materials } = await readParts(file, accessors, new Textures(file, views), nodes);
    const shown = nodes.filter(({ inScene, hidden }) => inScene && !hidden);
    const lights = shown.flatMap((node) => {
      const light = readLight(file, node);
      return light
        ? {
            light,
            node: node.index,
            aliases: [...listNames(node), ...[light.id ?? []].flat()],
            settings: node.settings,
          }
        : [];
    });
    return {
      materials,
      parts,
      lights: lights.map(({ light }) => light),
      cameras: shown.flatMap((node) => readCamera(file, node) ?? []),
      document: {
        file: file.place.file,
        ...describeDocument(file, accessors, nodes),
        undrawn,
        lights: lights.map(({ light: _, ...named }) => named),
      },
      files: [...file.files],
      warnings: [...file.warnings],
      generator: String(file.json.asset.generator),
    };
  } catch (error) {
    file.reading.signal?.throwIfAborted();
    throw file.explain(error);
  }
}
