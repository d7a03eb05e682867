// From photons in texels to smooth light, by Starck and Murtagh's starlet transform. The light is blurred again and again,
// over steps that double, and what each blur takes out is put back only where it stands out from the photons' noise.
// So even light gets smooth, and an edge or a focus stays sharp.

import { add, addScaled, clamp, scale, splat, sub, sum, upper, withW, wOf } from '../../compute/vector.kernel';
import { charts, texels } from '../atlas/tables.kernel';
import { Block, blockAt, isLit } from '../atlas/texel.kernel';
import { catches, caustics, sifting } from './tables.kernel';

/** Detail is dropped below the first of these times the power of its noise, and kept whole above the second. */
const DOUBTFUL: f32 = 2.5;
const CERTAIN: f32 = 8;
/** Of white noise's power, the share in the first level; and in any later one, times 4 to that level. */
const FIRST_NOISE: f32 = 0.64;
const LATER_NOISE: f32 = 0.22;
/** A chart with fewer photons than this, and less area than a texel, is dimmed, so that no lone photon glares. */
const FEW_PHOTONS: f32 = 4;

/** The texel one step on (1) or back (-1) along an axis, or else this one if something stands in the way. @inline */
function tap(block: Block, texel: i32, axis: i32, way: i32): i32 {
  const other = texel + ((way * (axis ? block.stride : 1)) << sifting.level);
  if (other < 0) return texel;
  return (sifting.reaches[2 * min(texel, other) + axis] as i32) >= 1 << sifting.level ? other : texel;
}

/** Two texels trade equal flux, so a blur makes and loses none. @inline */
function trade(texel: i32, other: i32): v128 {
  const share: f32 = (0.5 * texels.weights[other]) / (texels.weights[texel] + texels.weights[other]);
  return scale(sub(sifting.fine[other], sifting.fine[texel]), share);
}

/** @job For each block. */
export function blurPhotons(index: i32): void {
  const block = blockAt(index);
  if (caustics.counts[block.chart] === 0) return;
  for (let y = 0; y < block.height; y++) {
    for (let texel = block.first + y * block.stride, end = texel + block.width; texel < end; texel++) {
      if (!isLit(texel)) continue;
      const back = trade(texel, tap(block, texel, sifting.axis, -1));
      sifting.coarse[texel] = add(sifting.fine[texel], add(back, trade(texel, tap(block, texel, sifting.axis, 1))));
    }
  }
}

/** The power of a texel's detail times its area, and the density of its photons' squares. @inline */
function powersAt(texel: i32): v128 {
  const detail = sum(f32x4.abs(sub(sifting.fine[texel], sifting.coarse[texel])));
  return f32x4(detail * detail * texels.weights[texel], 0, 0, wOf(sifting.coarse[texel]));
}

/** Powers with a tap's added. One that is missing adds only noise, since the rest are then less to be trusted. @inline */
function withTap(powers: v128, own: v128, theirs: v128, missing: bool): v128 {
  return add(powers, missing ? withW(splat(0), wOf(own)) : theirs);
}

/** @inline */
function powersAcross(block: Block, texel: i32): v128 {
  const own = powersAt(texel);
  const left = tap(block, texel, 0, -1);
  const right = tap(block, texel, 0, 1);
  return withTap(withTap(own, own, powersAt(left), left === texel), own, powersAt(right), right === texel);
}

/** @job For each block: adds to the result what the last blur took out, as far as that is no noise. */
export function keepDetail(index: i32): void {
  const block = blockAt(index);
  if (caustics.counts[block.chart] === 0) return;
  const level = sifting.level;
  const roughness = load<f32>(sifting.roughness.address(index) + 4 * min(level, 2));
  const noise = roughness * (level ? LATER_NOISE / ((1 << (2 * level)) as f32) : FIRST_NOISE);
  for (let y = 0; y < block.height; y++) {
    for (let texel = block.first + y * block.stride, end = texel + block.width; texel < end; texel++) {
      if (!isLit(texel) || wOf(sifting.coarse[texel]) === 0) continue;
      const own = powersAcross(block, texel);
      let powers = own;
      for (let way = -1; way < 2; way += 2) {
        const other = tap(block, texel, 1, way);
        powers = withTap(powers, own, powersAcross(block, other), other === texel);
      }
      const ratio = f32x4.extract_lane(powers, 0) / (noise * wOf(powers) + 1e-30);
      const kept = clamp((ratio - DOUBTFUL) / (CERTAIN - DOUBTFUL), 0, 1);
      const detail = sub(sifting.fine[texel], sifting.coarse[texel]);
      caustics.irradiance[texel] = addScaled(caustics.irradiance[texel], detail, kept * kept * (3 - 2 * kept));
    }
  }
}

/** @job For each block: adds what is left after the last blur. */
export function finishCaustics(index: i32): void {
  const block = blockAt(index);
  const count = caustics.counts[block.chart] as f32;
  if (count === 0) return;
  const size = charts.texelSize[block.chart];
  let area: f32 = 0;
  for (let place = 0; place < block.size; place++) area += wOf(texels.origins[block.texel(place)]);
  const factor = catches.unit * min<f32>(1, max(area / (size * size), count / FEW_PHOTONS));
  for (let place = 0; place < block.size; place++) {
    const texel = block.texel(place);
    const irradiance = upper(add(caustics.irradiance[texel], sifting.fine[texel]), splat(0));
    caustics.irradiance[texel] = withW(scale(irradiance, factor), 0);
  }
}
