import { NodeIO } from '@gltf-transform/core';
import draco from 'draco3dgltf';
import { MeshoptEncoder } from 'meshoptimizer';
import { doorFile } from '../../support/door.ts';
import { png } from '../../support/scene-files.ts';
import { addAccessor, dataUri } from './files.ts';

/** A GLB of the JSON, with its buffers joined, and compressed by the extension if one is given. */
export async function glbOf(json, Extension) {
  await MeshoptEncoder.ready;
  const encoders = { 'draco3d.encoder': await draco.createEncoderModule(), 'meshopt.encoder': MeshoptEncoder };
  const io = new NodeIO().registerExtensions(Extension ? [Extension] : []).registerDependencies(encoders);
  const document = await io.readJSON({ json, resources: {} });
  const [buffer, ...spares] = document.getRoot().listBuffers();
  for (const accessor of document.getRoot().listAccessors()) accessor.setBuffer(buffer);
  for (const spare of spares) spare.dispose();
  if (Extension) document.createExtension(Extension).setRequired(true);
  return Buffer.from(await io.writeBinary(document));
}

/** The door, with one of all else that the reader follows or keeps. */
export function crowdedFile() {
  const json = doorFile();
  const add = (...accessor) => addAccessor(json, ...accessor);
  const [floor, door] = json.meshes.map(({ primitives }) => primitives[0]);
  floor.attributes.TEXCOORD_0 = add('VEC2', [0, 0, 0, 1, 1, 1, 1, 0]);
  floor.attributes.COLOR_0 = add('VEC4', new Uint8Array(16).fill(200), { normalized: true });
  floor.extensions = { KHR_materials_variants: { mappings: [{ material: 1, variants: [0] }] } };
  const JOINTS_0 = add('VEC4', new Uint8Array(16));
  const WEIGHTS_0 = add('VEC4', Array(4).fill([1, 0, 0, 0]).flat());
  const targets = [{ POSITION: add('VEC3', Array(12).fill(0.1)) }];
  json.meshes.push(
    { primitives: [{ ...door, attributes: { ...door.attributes, JOINTS_0, WEIGHTS_0 }, targets }], weights: [0.5] },
    {
      primitives: [
        { ...door, material: 2 },
        { attributes: door.attributes, mode: 1 },
      ],
    },
  );
  const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
  json.skins = [{ joints: [2], skeleton: 2, inverseBindMatrices: add('MAT4', IDENTITY) }];
  const instances = { attributes: { TRANSLATION: add('VEC3', [-1, 1, 0, -1, 1, 1]) } };
  json.nodes.push(
    { mesh: 2, skin: 0 },
    { mesh: 3, extensions: { EXT_mesh_gpu_instancing: instances }, extras: { kiln: { 'texel-scale': 2 } } },
    { mesh: 1, matrix: IDENTITY, extensions: { KHR_node_visibility: { visible: false } } },
    { translation: [0, 2, 2], extensions: { KHR_lights_punctual: { light: 0 } }, extras: { 'kiln.direct': false } },
  );
  json.scenes[0].nodes.push(6, 7, 8, 9);
  const map = { index: 0, extensions: { KHR_texture_transform: { offset: [0.5, 0], scale: [2, 2], rotation: 1 } } };
  Object.assign(json.materials[0], {
    pbrMetallicRoughness: { baseColorTexture: map, metallicFactor: 0.5, roughnessFactor: 0.8 },
    ...{ normalTexture: { index: 0, scale: 1 }, emissiveTexture: { index: 0 }, emissiveFactor: [1, 1, 1] },
    ...{ alphaMode: 'MASK', alphaCutoff: 0.5 },
  });
  json.materials.push({
    pbrMetallicRoughness: { metallicFactor: 0 },
    extensions: {
      KHR_materials_transmission: { transmissionFactor: 0.5 },
      KHR_materials_diffuse_transmission: { diffuseTransmissionFactor: 0.5 },
      KHR_materials_volume: { thicknessFactor: 1, attenuationDistance: 1, attenuationColor: [1, 0.5, 1] },
      KHR_materials_ior: { ior: 1.4 },
    },
  });
  const lamp = { type: 'spot', intensity: 20, color: [1, 1, 0.5], range: 9, spot: { outerConeAngle: 1 } };
  return {
    ...json,
    textures: [{ source: 0, sampler: 0 }],
    samplers: [{ wrapS: 33071 }],
    images: [{ uri: dataUri(png([1, 2, 3, 255], [200, 100, 50, 0])) }],
    extensions: { KHR_lights_punctual: { lights: [lamp] }, KHR_materials_variants: { variants: [{ name: 'Oak' }] } },
    extensionsUsed: ['KHR_lights_punctual', 'KHR_materials_variants', 'KHR_node_visibility', 'EXT_mesh_gpu_instancing'],
  };
}
