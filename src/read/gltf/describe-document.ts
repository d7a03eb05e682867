import type { GLTF } from '@gltf-transform/core';
import { once } from '../../model/once.js';
import type { ModelDocument } from '../graph/model.js';
import type { Accessors } from './accessors.js';
import { listChannels } from './animations.js';
import { extensionOf, type GltfFile } from './gltf-file.js';
import type { PlacedNode } from './nodes.js';
import { VARIANTS } from './primitives.js';

/** Extensions that stay on nodes and on the file as a whole. */
export const CARRIED_EXTENSIONS = ['KHR_node_visibility', 'KHR_xmp_json_ld'];

const FLOAT = 5126;

/**
 * The file without its meshes, materials and lights, for `carryDocuments`. glTF-Transform checks no index or range,
 * so each is checked here, and it gets the values that were decoded here.
 */
export function describeDocument(
  file: GltfFile,
  accessors: Accessors,
  nodes: PlacedNode[],
): Pick<ModelDocument, 'json' | 'resources' | 'variants'> {
  const { asset, extras, extensions, cameras, scenes, scene = 0 } = file.json;
  const data = {
    accessors: [] as GLTF.IAccessor[],
    bufferViews: [] as GLTF.IBufferView[],
    buffers: [] as GLTF.IBuffer[],
  };
  const resources: ModelDocument['resources'] = {};
  const kept = new Map<number, number>();
  const keep = (index: number, path: string): number =>
    once(kept, index, () => {
      const { values, size } = accessors.readAttribute(index, path);
      const { byteLength } = values;
      const buffer = data.buffers.push({ uri: `${index}.bin`, byteLength }) - 1;
      resources[`${index}.bin`] = new Uint8Array(values.buffer as ArrayBuffer);
      data.bufferViews.push({ buffer, byteLength });
      const { type } = file.get('accessors', index, path);
      return data.accessors.push({ bufferView: buffer, componentType: FLOAT, count: values.length / size, type }) - 1;
    });

  const skins = file.json.skins?.map((skin, index): GLTF.ISkin => {
    const path = `skins[${index}]`;
    for (const joint of skin.joints) file.get('nodes', joint, `${path}.joints`);
    if (skin.skeleton !== undefined) file.get('nodes', skin.skeleton, `${path}.skeleton`);
    const binds = skin.inverseBindMatrices;
    return binds === undefined ? skin : { ...skin, inverseBindMatrices: keep(binds, `${path}.inverseBindMatrices`) };
  });
  const animations = file.json.animations?.map((animation, index) => ({
    ...animation,
    channels: listChannels(animation),
    samplers: animation.samplers.map((sampler, position) => {
      const path = `animations[${index}].samplers[${position}]`;
      return {
        ...sampler,
        input: keep(sampler.input, `${path}.input`),
        output: keep(sampler.output, `${path}.output`),
      };
    }),
  }));
  const definitions = nodes.map(({ definition: { mesh: _, ...definition }, path }) => {
    if (definition.skin !== undefined) file.get('skins', definition.skin, `${path}.skin`);
    if (definition.camera !== undefined) file.get('cameras', definition.camera, `${path}.camera`);
    // Some exporters write null for what is absent.
    return Object.fromEntries(Object.entries(definition).filter(([, value]) => value !== null));
  });
  const roots = new Set<number>();
  for (const index of scenes?.[scene] ? (scenes[scene].nodes ?? []) : nodes.keys()) {
    let root = nodes[index];
    while (root.parent) root = root.parent;
    roots.add(root.index);
  }
  const variants = extensionOf<{ variants?: { name: unknown }[] }>(file.json, VARIANTS)?.variants ?? [];
  return {
    json: {
      ...{ extras, extensions, cameras, skins, animations, ...data },
      asset: { ...asset, version: '2.0' },
      extensionsUsed: file.json.extensionsUsed?.filter((name) => CARRIED_EXTENSIONS.includes(name)),
      nodes: definitions,
      scenes: [{ name: scenes?.[scene]?.name, extras: scenes?.[scene]?.extras, nodes: [...roots] }],
    },
    resources,
    variants: variants.map(({ name }) => String(name)),
  };
}
