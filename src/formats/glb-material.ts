import type { GLTF } from '@gltf-transform/core';
import { light, type Rgb } from '../model/color.js';
import type { MaterialCopy } from '../model/document.js';
import type { Material, Texture } from '../model/material.js';
import {
  listTextureInfos,
  type SourceMap,
  type SourceMaterial,
  sourceOf,
  type TextureInfo,
  type TextureTransform,
  uvSetOf,
  WRAP_MODES,
} from '../read/gltf/source-material.js';
import type { GlbBuilder } from './glb-builder.js';
import { type MaterialExtras, type StoredTexture, texCoordOf } from './glb-extras.js';

const TRILINEAR = { magFilter: 9729, minFilter: 9987 } as const;

/** Adds a single-sided glTF material. With `copy`, it is that kind of copy. */
export function addMaterial(glb: GlbBuilder, original: Material, copy?: MaterialCopy[1]): number {
  const back = copy === 'back';
  const material = back ? { ...original, emission: light(0) } : original;
  const source = sourceOf(material) ?? describeMaterial(material);
  const { doubleSided: _, ...definition } = structuredClone(source.definition);
  for (const info of listTextureInfos(definition)) {
    info.index = glb.addTexture(source.maps[info.index]);
    info.texCoord = texCoordOf(uvSetOf(info)) || undefined;
    delete info.extensions?.KHR_texture_transform?.texCoord;
  }
  const pbr = definition.pbrMetallicRoughness;
  definition.pbrMetallicRoughness = { ...pbr, baseColorFactor: [...material.color, pbr?.baseColorFactor?.[3] ?? 1] };
  setEmission(definition, material.emission);
  const name = definition.name ?? material.id;
  const kiln = { ...storeMaterial(glb, material), ...(back && { back }) };
  const doubleSided = copy === 'two-sided' || undefined;
  return glb.add('materials', {
    ...definition,
    doubleSided,
    name: back ? `${name} (back)` : name,
    extras: { ...definition.extras, kiln },
  });
}

function setEmission(definition: GLTF.IMaterial, emission: Rgb): void {
  const strength = Math.max(1, ...emission);
  const { KHR_materials_emissive_strength: _, ...extensions } = definition.extensions ?? {};
  if (strength > 1) extensions.KHR_materials_emissive_strength = { emissiveStrength: strength };
  definition.extensions = Object.keys(extensions).length > 0 ? extensions : undefined;
  definition.emissiveFactor = emission.map((channel) => channel / strength);
}

/** A material that came from no glTF file, in glTF's terms: a rough dielectric. */
function describeMaterial({
  texture,
  emissionTexture,
  alphaCutoff,
  alphaBlend,
  transmission,
}: Material): SourceMaterial {
  const maps: SourceMap[] = [];
  const describe = ({ image, uvSet, transform, wrapU, wrapV }: Texture): TextureInfo => {
    const sampler = { ...TRILINEAR, wrapS: WRAP_MODES[wrapU], wrapT: WRAP_MODES[wrapV] };
    const moved = transform.join() !== '1,0,0,1,0,0';
    const extensions = moved ? { KHR_texture_transform: describeTransform(transform) } : undefined;
    return { index: maps.push({ image, sampler }) - 1, texCoord: uvSet, extensions };
  };
  const masked = alphaCutoff !== undefined;
  const definition: GLTF.IMaterial = {
    pbrMetallicRoughness: {
      baseColorFactor: [1, 1, 1, masked ? 1 : 1 - transmission],
      baseColorTexture: texture && describe(texture),
      metallicFactor: 0,
    },
    emissiveTexture: emissionTexture && describe(emissionTexture),
  };
  // Every viewer draws blending, so the transmission extension is only for glass that is also cut out.
  if (masked) Object.assign(definition, { alphaMode: 'MASK', alphaCutoff });
  else if (alphaBlend || transmission > 0) definition.alphaMode = 'BLEND';
  if (masked && transmission > 0)
    definition.extensions = { KHR_materials_transmission: { transmissionFactor: transmission } };
  return { definition, maps };
}

/** glTF has no shear, so any is lost. */
function describeTransform([a, b, c, d, e, f]: Texture['transform']): TextureTransform {
  const rotation = Math.atan2(-b, a);
  return { offset: [e, f], rotation, scale: [Math.hypot(a, b), c * Math.sin(rotation) + d * Math.cos(rotation)] };
}

function storeMaterial(glb: GlbBuilder, material: Material): MaterialExtras['kiln'] {
  const store = (texture?: Texture): StoredTexture | undefined =>
    texture && { ...texture, image: glb.addImage(texture.image) };
  const { texture, emissionTexture, gltf: _, ...fields } = material;
  const source = sourceOf(material);
  return {
    ...fields,
    texture: store(texture),
    emissionTexture: store(emissionTexture),
    gltf: source && { ...source, maps: source.maps.map((map) => ({ ...map, image: glb.addImage(map.image) })) },
  };
}
