import type { GLTF } from '@gltf-transform/core';
import { color, light, type Rgb } from '../../model/color.js';
import type { Mesh } from '../../model/geometry/mesh.js';
import { MATERIAL_DEFAULTS, type Material, type Texture } from '../../model/material.js';
import { covering } from '../graph/stock-materials.js';
import { wholeTexture } from '../images/texture-image.js';
import { extensionOf, type GltfFile, nameOf } from './gltf-file.js';
import { readOptics } from './optics.js';
import { listTextureInfos, type SourceMaterial, type TextureInfo } from './source-material.js';
import type { Textures } from './textures.js';

/** Extensions of this kind describe one material and refer to nothing but textures, so the export can keep them. */
export const MATERIAL_EXTENSION = /^[A-Z\d]+_materials_/;

/** In a cutoff: above any alpha, so that nothing is left. */
const CUT_ALL = 2;

interface SpecularGlossiness {
  diffuseFactor?: number[];
  diffuseTexture?: TextureInfo;
}

/** The material at `index`, as the bake sees it. `meshes` use it. */
export async function readMaterial(
  file: GltfFile,
  textures: Textures,
  index: number,
  meshes: Mesh[],
): Promise<Material> {
  const path = `materials[${index}]`;
  const definition = modernize(file.get('materials', index, path));
  await dropMissingMaps(definition, textures, path);
  const { pbrMetallicRoughness: pbr = {}, alphaMode = 'OPAQUE', doubleSided = false } = definition;
  const textureOf = async (info: GLTF.ITextureInfo | undefined, name: string): Promise<Texture | undefined> =>
    info && textures.texture(info, `${path}.${name}`);
  const glow = extensionOf<{ emissiveStrength?: number }>(definition, 'KHR_materials_emissive_strength');

  const factor = file.numbers(pbr.baseColorFactor, [1, 1, 1, 1], `${path}.pbrMetallicRoughness.baseColorFactor`, 0);
  const [red, green, blue, alpha] = factor.map((value) => Math.min(1, value));
  // An unlit material shows its base colour alone. The rest is for viewers that lack the extension.
  const isUnlit = extensionOf(definition, 'KHR_materials_unlit') !== undefined;
  const strength = isUnlit ? 0 : file.number(glow?.emissiveStrength, 1, `${path} emissiveStrength`);
  const emissive = file.numbers<Rgb>(definition.emissiveFactor, [0, 0, 0], `${path}.emissiveFactor`, 0);
  const cutoff = file.number(definition.alphaCutoff, 0.5, `${path}.alphaCutoff`);
  const [texture, emissionTexture, gltf] = await Promise.all([
    textureOf(pbr.baseColorTexture, 'pbrMetallicRoughness.baseColorTexture'),
    textureOf(definition.emissiveTexture, 'emissiveTexture').then((map) => map && wholeTexture(map)),
    keepSource(textures, definition, path),
  ]);
  const optics = isUnlit
    ? { color: color(red, green, blue), transmission: 0 }
    : await readOptics({ file, textures, definition, path, meshes }, [red, green, blue], texture);
  return {
    ...MATERIAL_DEFAULTS,
    id: nameOf(definition) ?? `material-${index}`,
    ...covering(optics, alphaMode === 'BLEND' ? alpha : 1),
    texture,
    // Kiln's alpha is that of the texture and the vertices, so the factor's moves into the cutoff or the transmission.
    alphaCutoff: alphaMode === 'MASK' ? cutoff && Math.min(CUT_ALL, cutoff / alpha) : undefined,
    alphaBlend: alphaMode === 'BLEND',
    emission: light(emissive[0] * strength, emissive[1] * strength, emissive[2] * strength),
    emissionTexture,
    twoSided: doubleSided === true || 'translucency' in optics,
    emits: doubleSided === true ? 'both' : 'front',
    gltf,
  };
}

/** Takes out the maps whose images are missing. A surface is then grey in place of its colour map, and does not glow. */
async function dropMissingMaps(owner: object, textures: Textures, path: string): Promise<void> {
  const fields = owner as Record<string, unknown>;
  for (const [key, value] of Object.entries(fields)) {
    if (key === 'extras' || typeof value !== 'object' || value === null) continue;
    if (!key.endsWith('Texture')) await dropMissingMaps(value, textures, path);
    else if (await textures.isMissing(value as TextureInfo, `${path} ${key}`)) {
      delete fields[key];
      if (key === 'emissiveTexture') delete fields.emissiveFactor;
      if (key === 'baseColorTexture') fields.baseColorFactor ??= [...MATERIAL_DEFAULTS.color, 1];
    }
  }
}

/** A copy without the extensions that cannot be kept, and with specular-glossiness turned into its diffuse part. */
function modernize(source: GLTF.IMaterial): GLTF.IMaterial {
  const { extensions: { KHR_materials_pbrSpecularGlossiness: old, ...extensions } = {}, ...definition } =
    structuredClone(source);
  const kept = Object.entries(extensions).filter(([name]) => MATERIAL_EXTENSION.test(name));
  if (old) {
    const { diffuseFactor: baseColorFactor, diffuseTexture: baseColorTexture } = old as SpecularGlossiness;
    definition.pbrMetallicRoughness = { baseColorFactor, baseColorTexture, metallicFactor: 0 };
  }
  return kept.length > 0 ? { ...definition, extensions: Object.fromEntries(kept) } : definition;
}

async function keepSource(textures: Textures, original: GLTF.IMaterial, path: string): Promise<SourceMaterial> {
  const definition = structuredClone(original);
  const infos = listTextureInfos(definition);
  const maps = await Promise.all(infos.map((info) => textures.map(info, `${path} texture`)));
  for (const [index, info] of infos.entries()) info.index = index;
  return { definition, maps };
}
