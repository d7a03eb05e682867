import type { GLTF } from '@gltf-transform/core';
import { color, type Rgb } from '../../model/color.js';
import type { Mesh } from '../../model/geometry/mesh.js';
import { scale } from '../../model/geometry/vector.js';
import type { Material, Optics, Texture } from '../../model/material.js';
import { CLEAR_GLASS, filterOf, smoothnessOf } from '../graph/stock-materials.js';
import type { Texel } from '../images/texels.js';
import { extensionOf, type GltfFile } from './gltf-file.js';
import { dataChannel, meanOfMap } from './mean-of-map.js';
import type { TextureInfo } from './source-material.js';
import type { Textures } from './textures.js';

interface Glass {
  transmissionFactor?: number;
  transmissionTexture?: TextureInfo;
}

interface Volume {
  thicknessFactor?: number;
  attenuationDistance?: number;
  attenuationColor?: Rgb;
}

interface Sheet {
  diffuseTransmissionFactor?: number;
  diffuseTransmissionTexture?: TextureInfo;
  diffuseTransmissionColorFactor?: Rgb;
  diffuseTransmissionColorTexture?: TextureInfo;
}

/** A material, and the meshes that use it. */
export interface MaterialUse {
  file: GltfFile;
  textures: Textures;
  definition: GLTF.IMaterial;
  path: string;
  meshes: Mesh[];
}

/** A surface with less smooth metal than this is nearer to a diffuse one than to one that mirrors all over. */
const MOSTLY = 0.5;
/** An attenuation colour of 0 counts as this. */
const DARKEST = 1e-6;

function shareOf({ file, path }: MaterialUse, value: unknown, fallback: number, name: string): number {
  return Math.min(1, file.number(value, fallback, `${path} ${name}`));
}

async function meanOf(
  use: MaterialUse,
  info: TextureInfo,
  name: string,
  measure: (texel: Texel) => number,
): Promise<number> {
  return meanOfMap(await use.textures.texture(info, `${use.path}.${name}`, true), use.meshes, measure);
}

/** A factor, times the mean of one channel of its map. */
async function mappedShare(
  use: MaterialUse,
  factor: number,
  info: TextureInfo | undefined,
  name: string,
  channel: number,
): Promise<number> {
  return factor > 0 && info ? factor * (await meanOf(use, info, name, dataChannel(channel))) : factor;
}

/** The share of the surface that is smooth metal. */
async function readMirror(use: MaterialUse, metallic: number): Promise<number> {
  const { roughnessFactor, metallicRoughnessTexture: info } = use.definition.pbrMetallicRoughness ?? {};
  const roughness = shareOf(use, roughnessFactor, 1, 'roughnessFactor');
  if (!info) return metallic * smoothnessOf(roughness);
  if (metallic < MOSTLY) return 0;
  const measure = (texel: Texel): number =>
    metallic * dataChannel(2)(texel) * smoothnessOf(roughness * dataChannel(1)(texel));
  const share = await meanOf(use, info, 'metallicRoughnessTexture', measure);
  return share < MOSTLY ? 0 : share;
}

/** Nothing, unless its faces bound a volume. */
function readSolid({ file, definition, path }: MaterialUse): Pick<Material, 'ior' | 'absorption'> {
  const volume = extensionOf<Volume>(definition, 'KHR_materials_volume');
  const ior = file.number(extensionOf<{ ior?: number }>(definition, 'KHR_materials_ior')?.ior, 1.5, `${path} ior`);
  if (file.number(volume?.thicknessFactor, 0, `${path} thicknessFactor`) === 0 || ior < 1) return {};
  const distance =
    volume?.attenuationDistance === undefined
      ? 0
      : file.number(volume.attenuationDistance, 0, `${path} attenuationDistance`);
  const kept = file.numbers<Rgb>(volume?.attenuationColor, [1, 1, 1], `${path} attenuationColor`, 0);
  const [red, green, blue] = kept.map(
    (share) => Math.max(0, -Math.log(Math.max(DARKEST, share))) / Math.max(DARKEST, distance),
  );
  return { ior, ...(distance > 0 && red + green + blue > 0 && { absorption: [red, green, blue] }) };
}

/** The colour of what a sheet scatters through. Its map is followed if that is the base colour's; any other counts by its mean. */
async function readSheetColor(use: MaterialUse, sheet: Sheet | undefined): Promise<[Rgb, textured: boolean]> {
  const { diffuseTransmissionColorFactor: factor, diffuseTransmissionColorTexture: info } = sheet ?? {};
  const rgb = use.file.numbers<Rgb>(factor, [1, 1, 1], `${use.path} diffuseTransmissionColorFactor`, 0);
  const isBase = info !== undefined && info.index === use.definition.pbrMetallicRoughness?.baseColorTexture?.index;
  const meanIn = async (c: number): Promise<number> =>
    Math.min(1, rgb[c]) *
    (info && !isBase ? await meanOf(use, info, 'diffuseTransmissionColorTexture', (texel) => texel[c]) : 1);
  return [[await meanIn(0), await meanIn(1), await meanIn(2)], isBase];
}

/**
 * What becomes of the light that meets a material of this base colour.
 * The base colour's map counts at each point, and other maps by their means.
 */
export async function readOptics(use: MaterialUse, base: Rgb, texture: Texture | undefined): Promise<Optics> {
  const { definition, meshes } = use;
  const glass = extensionOf<Glass>(definition, 'KHR_materials_transmission');
  const sheet = extensionOf<Sheet>(definition, 'KHR_materials_diffuse_transmission');
  const [clearFactor, sheetFactor] = [
    shareOf(use, glass?.transmissionFactor, 0, 'transmissionFactor'),
    shareOf(use, sheet?.diffuseTransmissionFactor, 0, 'diffuseTransmissionFactor'),
  ];
  const clear = await mappedShare(use, clearFactor, glass?.transmissionTexture, 'transmissionTexture', 0);
  const scattered = await mappedShare(
    use,
    sheetFactor,
    sheet?.diffuseTransmissionTexture,
    'diffuseTransmissionTexture',
    3,
  );
  const { metallicFactor, metallicRoughnessTexture } = definition.pbrMetallicRoughness ?? {};
  const metallic = shareOf(use, metallicFactor, 1, 'metallicFactor');
  const mirrored = await readMirror(use, metallic);
  const nonMetal =
    clear + scattered > 0
      ? 1 - (await mappedShare(use, metallic, metallicRoughnessTexture, 'metallicRoughnessTexture', 2))
      : 0;

  const solid = nonMetal * clear > 0 ? readSolid(use) : {};
  // The faces of a solid reflect by Fresnel's equations. A thin wall's reflect about as much, diffusely.
  const passed = nonMetal * clear * (solid.ior ? 1 : Math.min(1, CLEAR_GLASS.transmission / (clearFactor || 1)));
  const crossing = nonMetal * (1 - clear) * scattered;
  const textured = texture !== undefined || meshes.some(({ colors }) => colors);
  const [sheetColor, sheetTextured] = crossing > 0 ? await readSheetColor(use, sheet) : [base, false];
  return {
    color: color(...scale(base, Math.max(0, 1 - (mirrored + crossing) / (1 - passed || 1)))),
    transmission: passed,
    ...solid,
    ...(passed > 0 && (textured || Math.min(...base) < 1) && { tint: filterOf(base, textured) }),
    ...(mirrored > 0 && { mirror: filterOf(scale(base, mirrored), textured) }),
    ...(crossing > 0 && { translucency: filterOf(scale(sheetColor, crossing), sheetTextured) }),
  };
}
