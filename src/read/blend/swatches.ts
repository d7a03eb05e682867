import { join } from 'node:path';
import type { GLTF } from '@gltf-transform/core';
import { luminance } from '../../model/color.js';
import { add, ORIGIN, scale, subtract, type Vector, vectorAt } from '../../model/geometry/vector.js';
import { listSome } from '../../model/list-some.js';
import { extensionOf, type GltfFile } from '../gltf/gltf-file.js';
import { readSkyImage } from '../images/sky-image.js';
import { quote } from '../input/problems.js';

/** A material that the exporter cannot read, which Cycles has drawn. `nodes` are the types of its nodes. */
export interface Swatch {
  name: string;
  nodes: string[];
}

/** What a material does on average: its emission, in Blender's unit, and the shares that it reflects and lets through. */
interface Response {
  emitted: Vector;
  reflected: Vector;
  passed: Vector;
}

/** A smaller share than this is Cycles' noise. */
const LEAST_PASSED = 0.02;

/** Gives these materials the mean colours that Cycles saw, wherever the exporter found no image for them. */
export async function applySwatches(file: GltfFile, swatches: Swatch[], folder: string): Promise<void> {
  if (swatches.length === 0) return;
  const [dark, above, around] = await Promise.all(
    ['dark', 'above', 'around'].map((name) => readMeans(file, join(folder, `${name}.exr`), swatches.length)),
  );
  const changed: string[] = [];
  for (const material of file.json.materials ?? []) {
    const i = swatches.findIndex(({ name }) => name === material.name);
    if (i < 0 || extensionOf(material, 'KHR_materials_unlit')) continue;
    const [reflected, passed] = [gainOf(dark[i], above[i]), gainOf(above[i], around[i])];
    restyle(material, { emitted: dark[i], reflected, passed }, swatches[i].nodes);
    changed.push(quote(swatches[i].name));
  }
  if (changed.length === 0) return;
  file.warn(
    `glTF cannot hold the nodes of ${listSome(changed, 5)}, so each gets its image as it is, or else its mean colour. ` +
      'To keep a pattern, bake it to an image in Blender.',
  );
}

/** The mean of each square of a row, without its border, into which its neighbours blur. */
async function readMeans({ place, reading }: GltfFile, path: string, count: number): Promise<Vector[]> {
  const { width, height: side, pixels } = await readSkyImage(path, place, reading.signal);
  return Array.from({ length: count }, (_, square) => {
    let sum = ORIGIN;
    for (let y = 1; y < side - 1; y++)
      for (let x = 1; x < side - 1; x++) sum = add(sum, vectorAt(pixels, y * width + square * side + x));
    return scale(sum, 1 / (side - 2) ** 2);
  });
}

function gainOf(before: Vector, after: Vector): Vector {
  const [red, green, blue] = subtract(after, before).map((share) => Math.min(1, Math.max(0, share)));
  return [red, green, blue];
}

function restyle(material: GLTF.IMaterial, { emitted, reflected, passed }: Response, nodes: string[]): void {
  const pbr = { ...(!nodes.includes('BSDF_PRINCIPLED') && { metallicFactor: 0 }), ...material.pbrMetallicRoughness };
  const extensions = { ...material.extensions };
  // An image's own alpha already lets light by.
  const isCutOut = pbr.baseColorTexture && (material.alphaMode ?? 'OPAQUE') !== 'OPAQUE';
  const through = !isCutOut && luminance(...passed) > LEAST_PASSED ? passed : ORIGIN;
  const whole = add(reflected, through);
  const share = luminance(...through) / (luminance(...whole) || 1);
  if (!pbr.baseColorTexture) {
    pbr.baseColorFactor = [...whole.map((part) => Math.min(1, part)), 1];
    delete material.alphaMode;
    delete material.alphaCutoff;
  }
  if (share > 0 && nodes.includes('BSDF_TRANSLUCENT')) {
    extensions.KHR_materials_diffuse_transmission = {
      diffuseTransmissionFactor: share,
      diffuseTransmissionColorFactor: through.map((part) => Math.min(1, part / share)),
    };
    if (!pbr.baseColorTexture)
      pbr.baseColorFactor = [...reflected.map((part) => Math.min(1, part / (1 - share || 1))), 1];
  } else if (share > 0) {
    extensions.KHR_materials_transmission = { transmissionFactor: share };
    Object.assign(pbr, { metallicFactor: 0, roughnessFactor: 0 });
  }
  if (!material.emissiveTexture) {
    const strength = Math.max(1, ...emitted);
    material.emissiveFactor = emitted.map((part) => Math.max(0, part) / strength);
    extensions.KHR_materials_emissive_strength = { emissiveStrength: strength };
  }
  Object.assign(material, { pbrMetallicRoughness: pbr, extensions });
}
