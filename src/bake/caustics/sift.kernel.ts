// From photons in texels to smooth light, by Starck and Murtagh's starlet transform. The light is blurred again and again,
// over steps that double, and what each blur takes out is put back only where it stands out from the photons' noise.
// So even light gets smooth, and an edge or a focus stays sharp.

import {
  add,
  addScaled,
  clamp,
  scale,
  splat,
  sub,
  sum,
  upper,
  withW,
  wOf,
  xOf,
  yOf,
} from '../../compute/vector.kernel';
import { charts, texels } from '../atlas/tables.kernel';
import { Block, blockAt, isLit } from '../atlas/texel.kernel';
import { catches, caustics, sifting } from './tables.kernel';

/** Detail is dropped below the first of these times the power of its noise, and kept whole above the second. */
const DOUBTFUL: f32 = 4;
const CERTAIN: f32 = 11;
/** Of white noise's power, the share in the first level; and in any later one, times 4 to that level. */
const FIRST_NOISE: f32 = 0.64;
const LATER_NOISE: f32 = 0.22;
/**
 * However even they are, n photons are as rough as the root of this over n. A few are rougher than 1, since they clump
 * by chance.
 */
const FEW_ROUGHNESS: f32 = 1.7;
const MOST_ROUGHNESS: f32 = 3;
/** A chart with fewer photons than this, and less area than a texel, is dimmed, so that no lone photon glares. */
const FEW_PHOTONS: f32 = 4;

function reachOf(texel: i32, axis: i32, way: i32): i32 {
  return sifting.reaches[4 * texel + axis + 1 - way];
}

/** The texel one step on (1) or back (-1) along an axis, or else this one if something stands in the way. @inline */
function tap(block: Block, texel: i32, axis: i32, way: i32): i32 {
  const step = 1 << sifting.level;
  return reachOf(texel, axis, way) >= step ? texel + way * step * (axis ? block.stride : 1) : texel;
}

/** The same, but a step that is stopped turns back, as in a mirror. So a blur is as smooth at a wall as in the open. @inline */
function foldedTap(block: Block, texel: i32, axis: i32, way: i32): i32 {
  const step = min(1 << sifting.level, 2 * reachOf(texel, axis, way) + 1 - (1 << sifting.level));
  return -step > reachOf(texel, axis, -way) ? texel : texel + way * step * (axis ? block.stride : 1);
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
      const back = trade(texel, foldedTap(block, texel, sifting.axis, -1));
      sifting.coarse[texel] = add(
        sifting.fine[texel],
        add(back, trade(texel, foldedTap(block, texel, sifting.axis, 1))),
      );
    }
  }
}

/** Times a texel's area: the power of its detail, and its strength. Then the density of its photons' squares. @inline */
function powersAt(texel: i32): v128 {
  const detail = sum(f32x4.abs(sub(sifting.fine[texel], sifting.coarse[texel])));
  return f32x4(
    detail * detail * texels.weights[texel],
    sum(sifting.coarse[texel]) * texels.weights[texel],
    0,
    wOf(sifting.coarse[texel]),
  );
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
  const span = (1 << (2 * level)) as f32;
  const noise = level ? LATER_NOISE / span : FIRST_NOISE;
  for (let y = 0; y < block.height; y++) {
    for (let texel = block.first + y * block.stride, end = texel + block.width; texel < end; texel++) {
      if (!isLit(texel) || wOf(sifting.coarse[texel]) === 0) continue;
      const own = powersAcross(block, texel);
      let powers = own;
      for (let way = -1; way < 2; way += 2) {
        const other = tap(block, texel, 1, way);
        powers = withTap(powers, own, powersAcross(block, other), other === texel);
      }
      // The nine taps tell how many photons a texel has in effect. A strong one among faint ones counts as alone.
      const least = sqrt<f32>((FEW_ROUGHNESS * 9 * texels.weights[texel] * wOf(powers)) / span) / (yOf(powers) + 1e-30);
      const ratio = xOf(powers) / (clamp(least, roughness, MOST_ROUGHNESS) * noise * wOf(powers) + 1e-30);
      const kept = clamp((ratio - DOUBTFUL) / (CERTAIN - DOUBTFUL), 0, 1);
      const detail = sub(sifting.fine[texel], sifting.coarse[texel]);
      caustics.irradiance[texel] = addScaled(caustics.irradiance[texel], detail, kept * kept * (3 - 2 * kept));
    }
  }
}

/** @job For each chart: adds what is left after the last blur. That has all the flux, so the result is scaled to it. */
export function finishCaustics(chart: i32): void {
  const count = caustics.counts[chart] as f32;
  if (count === 0) return;
  let area: f64 = 0;
  let caught: f64 = 0;
  let kept: f64 = 0;
  for (let texel = charts.firstTexel[chart]; texel < charts.firstTexel[chart + 1]; texel++) {
    caustics.irradiance[texel] = withW(upper(add(caustics.irradiance[texel], sifting.fine[texel]), splat(0)), 0);
    area += wOf(texels.origins[texel]);
    caught += texels.weights[texel] * sum(sifting.fine[texel]);
    kept += texels.weights[texel] * sum(caustics.irradiance[texel]);
  }
  const size = charts.texelSize[chart];
  const dimming = min<f32>(1, max((area as f32) / (size * size), count / FEW_PHOTONS));
  const factor: f32 = kept > 0 ? catches.unit * dimming * ((caught / kept) as f32) : 0;
  for (let texel = charts.firstTexel[chart]; texel < charts.firstTexel[chart + 1]; texel++)
    caustics.irradiance[texel] = scale(caustics.irradiance[texel], factor);
}
