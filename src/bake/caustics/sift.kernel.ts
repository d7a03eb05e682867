// From photons in texels to smooth light. Linked texels trade light, over steps that double, as far as their difference
// could be the noise of their photons. So even light gets smooth, an edge stays sharp, and no flux is made or lost.

import { add, addScaled, scale, splat, sub, sum, withW, wOf } from '../../compute/vector.kernel';
import { charts, texels } from '../atlas/tables.kernel';
import { blockAt, CUT, isLit, OPEN_DOWN, OPEN_RIGHT } from '../atlas/texel.kernel';
import { photonsIn } from './catch.kernel';
import { catches, caustics, sifting } from './tables.kernel';

/** In texels. @shared */
export const LONGEST_STEP = 16;
/** Texels that differ by this many deviations trade nothing. */
const EDGE: f32 = 4.5;
/** Nor do those whose relative noise, were their photons random, is below this. */
const QUIET: f32 = 0.01;
/** How far a cut texel looks for whole ones. */
const SEARCH = 3;

/** The next texel to the right (axis 0) or down (1), or back from there, if the two are linked and lit; or else -1. */
function linkedTo(chart: i32, texel: i32, axis: i32, back: bool): i32 {
  const stride = axis ? charts.width[chart] : 1;
  const other = back ? texel - stride : texel + stride;
  if (other < charts.firstTexel[chart]) return -1;
  return texels.links[min(texel, other)] & (axis ? OPEN_DOWN : OPEN_RIGHT) && isLit(other) ? other : -1;
}

/** Nobody knows how much of a cut texel lies open to photons, so it takes the light of the whole ones beside it. */
function weighTexel(chart: i32, texel: i32): void {
  let photons = splat(0);
  let area: f32 = 0;
  for (let way = 0; texels.states[texel] & CUT && way < 4; way++) {
    let other = texel;
    for (let i = 0; i < SEARCH && other >= 0 && texels.states[other] & CUT; i++)
      other = linkedTo(chart, other, way & 1, way > 1);
    if (other < 0 || texels.states[other] & CUT) continue;
    photons = add(photons, photonsIn(other));
    area += texels.weights[other];
  }
  sifting.irradiance[texel] = area > 0 ? scale(photons, 1 / area) : scale(photonsIn(texel), 1 / texels.weights[texel]);
  sifting.sparseness[texel] = 1 / (area > 0 ? area : texels.weights[texel]);
}

/** @job For each block. */
export function weighPhotons(index: i32): void {
  const block = blockAt(index);
  if (!catches.charts[block.chart]) return;
  // From the last texel back, each reaches one further than the next, as long as that one is of this block.
  for (let y = block.height - 1; y >= 0; y--) {
    for (let x = block.width - 1; x >= 0; x--) {
      const texel = block.first + y * block.stride + x;
      if (!isLit(texel)) continue;
      weighTexel(block.chart, texel);
      for (let axis = 0; axis < 2; axis++) {
        let next = linkedTo(block.chart, texel, axis, false);
        let reach = 0;
        if (next >= 0 && (axis ? y < block.height - 1 : x < block.width - 1))
          reach = 1 + sifting.reaches[2 * next + axis];
        else for (; next >= 0 && reach < LONGEST_STEP; reach++) next = linkedTo(block.chart, next, axis, false);
        sifting.reaches[2 * texel + axis] = reach as u8;
      }
    }
  }
}

/** The share of the difference from another texel that this one takes. */
function tradeWith(texel: i32, other: i32): f32 {
  const own = sifting.irradiance[texel];
  const theirs = sifting.irradiance[other];
  const part = texels.weights[other] / (texels.weights[texel] + texels.weights[other]);
  const pooled = addScaled(own, sub(theirs, own), part);
  const variance = wOf(pooled) * (sifting.sparseness[texel] + sifting.sparseness[other]);
  if (!(variance > 0)) return 0;
  const difference = sum(f32x4.abs(sub(own, theirs)));
  const alike = max<f32>(0, 1 - (difference * difference) / (EDGE * EDGE * variance));
  const noisy = min<f32>(1, variance / (2 * QUIET * QUIET * sum(pooled) * sum(pooled)));
  return (alike * alike * noisy * noisy * part) / 2;
}

/** @job For each block: one pass. */
export function siftPhotons(index: i32): void {
  const block = blockAt(index);
  if (!catches.charts[block.chart]) return;
  const offset = sifting.step * (sifting.axis ? block.stride : 1);
  for (let y = 0; y < block.height; y++) {
    for (let texel = block.first + y * block.stride, end = texel + block.width; texel < end; texel++) {
      if (!isLit(texel)) continue;
      const from = texel - offset;
      const before =
        from >= charts.firstTexel[block.chart] && (sifting.reaches[2 * from + sifting.axis] as i32) >= sifting.step
          ? from
          : texel;
      const after = (sifting.reaches[2 * texel + sifting.axis] as i32) >= sifting.step ? texel + offset : texel;
      const back: f32 = before === texel ? 0 : tradeWith(texel, before);
      const on: f32 = after === texel ? 0 : tradeWith(texel, after);
      const kept: f32 = 1 - back - on;
      const traded = addScaled(scale(sifting.irradiance[before], back), sifting.irradiance[after], on);
      sifting.nextIrradiance[texel] = addScaled(traded, sifting.irradiance[texel], kept);
      sifting.nextSparseness[texel] =
        kept * kept * sifting.sparseness[texel] +
        back * back * sifting.sparseness[before] +
        on * on * sifting.sparseness[after];
    }
  }
}

/** @job For each chart of the surfaces. One that is smaller than a texel counts as that large, so no lone photon glares. */
export function finishCaustics(chart: i32): void {
  if (!catches.charts[chart]) return;
  let photons = splat(0);
  let area: f32 = 0;
  for (let texel = charts.firstTexel[chart]; texel < charts.firstTexel[chart + 1]; texel++) {
    if (!isLit(texel)) continue;
    photons = addScaled(photons, sifting.irradiance[texel], texels.weights[texel]);
    area += wOf(texels.origins[texel]);
  }
  const count: f32 = wOf(photons) > 0 ? (sum(photons) * sum(photons)) / wOf(photons) : 0;
  const size = charts.texelSize[chart];
  const factor = catches.unit * min<f32>(1, max(area / (size * size), count / 4));
  caustics.counts[chart] = count;
  for (let texel = charts.firstTexel[chart]; texel < charts.firstTexel[chart + 1]; texel++)
    caustics.irradiance[texel] = withW(scale(sifting.irradiance[texel], factor), 0);
}
