import type { Model } from '../graph/model.js';
import { readBytes } from '../input/read-bytes.js';
import { Reading } from '../input/reading.js';
import { Accessors } from './accessors.js';
import { readBufferViews } from './buffers.js';
import { checkExtensions } from './check-extensions.js';
import { parseContainer } from './container.js';
import { describeDocument } from './describe-document.js';
import { unpackDraco } from './draco.js';
import { GltfFile } from './gltf-file.js';
import { readCamera, readLight } from './lights-and-cameras.js';
import { expandInstances, listNames, placeNodes } from './nodes.js';
import { readParts } from './parts.js';
import { Textures } from './textures.js';

/** Reads the default scene of a `.gltf` or `.glb` file. */
export async function readGltf(path: string, reading = new Reading()): Promise<Model> {
  return readGltfFile(new GltfFile(path, parseContainer(await readBytes(path), { file: path }), reading));
}

export async function readGltfFile(file: GltfFile): Promise<Model> {
  try {
    checkExtensions(file);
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
