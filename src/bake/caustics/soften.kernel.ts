// Hands the caustics of charts that caught few photons to the gather, which smooths across charts.

import { Vectors } from '../../compute/arrays.kernel';
import { hash } from '../../compute/sampling.kernel';
import { add, addScaled, scale, splat, sub, sum, upper, withW } from '../../compute/vector.kernel';
import { charts, patches, texels } from '../atlas/tables.kernel';
import { blockAt, isSensor } from '../atlas/texel.kernel';
import { ENOUGH_PHOTONS } from './catch.kernel';
import { caustics } from './tables.kernel';

declare namespace lighting {
  /** A layer's light at each texel. */
  const texels: Vectors;
  /** For each cell: the irradiance that was taken from its texels, and a sample of its noise. */
  const cells: Vectors;
}

/** @job For each block. */
export function addCaustics(index: i32): void {
  const block = blockAt(index);
  for (let y = 0; y < block.height; y++) {
    for (let texel = block.first + y * block.stride, end = texel + block.width; texel < end; texel++)
      lighting.texels[texel] = add(lighting.texels[texel], caustics.irradiance[texel]);
  }
}

/** @job For each cell. A chart keeps none of its caustics if it has under half enough photons. */
export function softenCaustics(cell: i32): void {
  if (isSensor(patches.anchors[cell])) return;
  const count = caustics.counts[charts.ofFace[texels.faces[patches.anchors[cell]]]] as f32;
  const share = min<f32>(1, 2 - (2 * count) / (ENOUGH_PHOTONS as f32));
  if (count === 0 || share <= 0) return;
  let total = splat(0);
  for (let at = patches.first[cell]; at < patches.first[cell + 1]; at++) {
    const texel = patches.members[at];
    const taken = scale(caustics.irradiance[texel], share);
    lighting.texels[texel] = upper(sub(lighting.texels[texel], taken), splat(0));
    total = addScaled(total, taken, texels.weights[texel] / patches.weights[cell]);
  }
  const noise = (sum(total) / sqrt(count)) * (hash(cell) & 1 ? -1 : 1);
  lighting.cells[cell] = add(lighting.cells[cell], withW(total, noise));
}
