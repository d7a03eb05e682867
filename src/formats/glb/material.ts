import type { GLTF } from '@gltf-transform/core';
import { light, type Rgb } from '../../model/color.js';
import type { MaterialCopy } from '../../model/document.js';
import { add, scale } from '../../model/geometry/vector.js';
import { albedoOf, largestOf, type Material, type Texture } from '../../model/material.js';
import {
  listTextureInfos,
  type SourceMap,
  type SourceMaterial,
  sourceOf,
  type TextureInfo,
  type TextureTransform,
  uvSetOf,
  WRAP_MODES,
} from '../../read/gltf/source-material.js';
import type { GlbBuilder } from './builder.js';
import { type MaterialExtras, objectOf, type StoredTexture, texCoordOf } from './extras.js';

const TRILINEAR = { magFilter: 9729, minFilter: 9987 } as const;
/** Of a solid. Any above 0 says that it is one; a rasterizer takes it for how far its light is shifted. */
const THICKNESS = 0.1;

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
  // Where a mirror or a sheet has taken its share, the base colour is more than the diffuse one.
  if (sourceOf(material) && !material.mirror && !material.translucency)
    definition.pbrMetallicRoughness = { ...pbr, baseColorFactor: [...material.color, pbr?.baseColorFactor?.[3] ?? 1] };
  setEmission(definition, material.emission);
  const name = definition.name ?? material.id;
  const kiln = { ...storeMaterial(glb, material), ...(back && { back }) };
  const doubleSided = copy === 'two-sided' || undefined;
  return glb.add('materials', {
    ...definition,
    doubleSided,
    name: back ? `${name} (back)` : name,
    extras: { ...objectOf(definition.extras), kiln },
  });
}

function setEmission(definition: GLTF.IMaterial, emission: Rgb): void {
  const strength = Math.max(1, ...emission);
  const { KHR_materials_emissive_strength: _, ...extensions } = definition.extensions ?? {};
  if (strength > 1) extensions.KHR_materials_emissive_strength = { emissiveStrength: strength };
  definition.extensions = Object.keys(extensions).length > 0 ? extensions : undefined;
  definition.emissiveFactor = emission.map((channel) => channel / strength);
}

/** A material that came from no glTF file, in glTF's terms. */
function describeMaterial(material: Material): SourceMaterial {
  const { texture, emissionTexture, alphaCutoff, alphaBlend, transmission, tint, ior, translucency } = material;
  const maps: SourceMap[] = [];
  const describe = ({ image, uvSet, transform, wrapU, wrapV }: Texture): TextureInfo => {
    const sampler = { ...TRILINEAR, wrapS: WRAP_MODES[wrapU], wrapT: WRAP_MODES[wrapV] };
    const moved = transform.join() !== '1,0,0,1,0,0';
    const extensions = moved ? { KHR_texture_transform: describeTransform(transform) } : undefined;
    return { index: maps.push({ image, sampler }) - 1, texCoord: uvSet, extensions };
  };
  const masked = alphaCutoff !== undefined;
  // Every viewer draws blending, so the transmission extension is only for glass that blending cannot show.
  const blended = masked || tint || ior ? 0 : transmission;
  const definition: GLTF.IMaterial = {
    pbrMetallicRoughness: { ...describeBase(material, 1 - blended), baseColorTexture: texture && describe(texture) },
    emissiveTexture: emissionTexture && describe(emissionTexture),
  };
  if (masked) Object.assign(definition, { alphaMode: 'MASK', alphaCutoff });
  else if (alphaBlend || blended > 0) definition.alphaMode = 'BLEND';
  const crossing = largestOf(translucency);
  definition.extensions = {
    ...(transmission > blended && { KHR_materials_transmission: { transmissionFactor: transmission } }),
    ...(ior && { KHR_materials_ior: { ior: Math.max(1, ior) }, KHR_materials_volume: { thicknessFactor: THICKNESS } }),
    ...(translucency &&
      crossing > 0 && {
        KHR_materials_diffuse_transmission: {
          diffuseTransmissionFactor: crossing,
          diffuseTransmissionColorFactor: translucency.color.map((share) => share / crossing),
          diffuseTransmissionColorTexture: translucency.textured && texture ? describe(texture) : undefined,
        },
      }),
  };
  return { definition, maps };
}

/** A rough dielectric; or a smooth one for glass, and a smooth metal as far as it mirrors. */
function describeBase(material: Material, alpha: number): GLTF.IMaterialPbrMetallicRoughness {
  const { transmission, tint, ior, mirror, translucency } = material;
  const albedo = albedoOf(material);
  if (tint || ior) {
    const base = add(scale(albedo, 1 - transmission), scale(tint?.color ?? [1, 1, 1], transmission));
    return {
      baseColorFactor: [...base.map((share) => Math.min(1, share)), alpha],
      metallicFactor: 0,
      roughnessFactor: 0,
    };
  }
  const whole = add(albedo, mirror?.color ?? [0, 0, 0]).map((share) =>
    Math.min(1, share / (1 - largestOf(translucency) || 1)),
  );
  const metallicFactor = Math.min(1, largestOf(mirror) / (Math.max(...whole) || 1));
  return { baseColorFactor: [...whole, alpha], metallicFactor, ...(mirror && { roughnessFactor: 0 }) };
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
