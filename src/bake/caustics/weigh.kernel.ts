// The photons in each texel as an irradiance, and how noisy that is.

import { add, clamp, scale, splat, sum, wOf } from '../../compute/vector.kernel';
import { charts, texels } from '../atlas/tables.kernel';
import { Block, blockAt, CUT, isLit, OPEN_DOWN, OPEN_RIGHT } from '../atlas/texel.kernel';
import { noiseIn, photonsIn } from './catch.kernel';
import { caustics, sifting } from './tables.kernel';

/** Of detail, each twice as wide as the last. @shared */
export const LEVELS = 5;
/** A texel with less than this share of a whole one's area is a sliver. */
const SLIVER: f32 = 0.2;
/** How far a texel that cannot count its own photons looks for one that can. */
const SEARCH = 3;
/** Its own count is taken to be right within this factor, give or take this many photons. */
const DOUBT: f32 = 2;
const CHANCE: f32 = 3;
/** No photons are taken to be smoother than this. */
const LEAST_ROUGHNESS: f32 = 0.03;

/** The next texel to the right (axis 0) or down (1), or back from there, if the two are linked and lit; or else -1. */
function linkedTo(chart: i32, texel: i32, axis: i32, back: bool): i32 {
  const stride = axis ? charts.width[chart] : 1;
  const other = back ? texel - stride : texel + stride;
  if (other < charts.firstTexel[chart]) return -1;
  return texels.links[min(texel, other)] & (axis ? OPEN_DOWN : OPEN_RIGHT) && isLit(other) ? other : -1;
}

/** A sliver catches too few, and nobody knows how much of a cut texel lies open to them. */
function countsPhotons(chart: i32, texel: i32): bool {
  const size = charts.texelSize[chart];
  return !(texels.states[texel] & CUT) && wOf(texels.origins[texel]) >= SLIVER * size * size;
}

function irradianceOf(chart: i32, texel: i32): v128 {
  let photons = splat(0);
  let area: f32 = 0;
  for (let way = 0; way < 4 && !countsPhotons(chart, texel); way++) {
    let other = texel;
    for (let i = 0; i < SEARCH && other >= 0 && !countsPhotons(chart, other); i++)
      other = linkedTo(chart, other, way & 1, way > 1);
    if (other < 0 || !countsPhotons(chart, other)) continue;
    photons = add(photons, photonsIn(other));
    area += texels.weights[other];
  }
  const own = scale(photonsIn(texel), 1 / texels.weights[texel]);
  if (!(sum(photons) > 0)) return area > 0 ? scale(own, 1 / DOUBT) : own;
  // Its own photons still bound it, or the edge of a beam would move.
  const borrowed = scale(photons, 1 / area);
  const slack = (CHANCE * wOf(photons)) / sum(photons) / texels.weights[texel];
  return scale(borrowed, clamp(sum(borrowed), (sum(own) - slack) / DOUBT, (sum(own) + slack) * DOUBT) / sum(borrowed));
}

/** From the noise in a block's squares of this side. It errs on the high side, the more so the fewer they are. */
function roughnessOf(block: Block, side: i32): f32 {
  let total: f32 = 0;
  let count: f32 = 0;
  for (let top = 0; top < block.height; top += side) {
    for (let left = 0; left < block.width; left += side) {
      let noise: f32 = 0;
      let squares: f32 = 0;
      for (let y = top; y < min(top + side, block.height); y++) {
        for (let x = left; x < min(left + side, block.width); x++) {
          noise += noiseIn(block.first + y * block.stride + x);
          squares += wOf(photonsIn(block.first + y * block.stride + x));
        }
      }
      if (squares === 0) continue;
      total += (noise * noise) / squares;
      count++;
    }
  }
  return min<f32>(1, LEAST_ROUGHNESS + (total + 2 * sqrt((total * total) / (count + 1)) + 1) / (count + 1));
}

/** Going against a way, each texel reaches one further than the last, as long as that one is of this block. */
function findReaches(block: Block, way: i32): void {
  const axis = way & 1;
  const back = way > 1;
  for (let row = 0; row < block.height; row++) {
    for (let column = 0; column < block.width; column++) {
      const texel =
        block.first + (back ? row : block.height - 1 - row) * block.stride + (back ? column : block.width - 1 - column);
      if (!isLit(texel)) continue;
      let next = linkedTo(block.chart, texel, axis, back);
      let reach = 0;
      if (next >= 0 && (axis ? row : column) > 0) reach = 1 + sifting.reaches[4 * next + way];
      else for (; next >= 0 && reach < 1 << (LEVELS - 1); reach++) next = linkedTo(block.chart, next, axis, back);
      sifting.reaches[4 * texel + way] = reach as u8;
    }
  }
}

/** @job For each block. */
export function weighPhotons(index: i32): void {
  const block = blockAt(index);
  if (caustics.counts[block.chart] === 0) return;
  sifting.roughness[index] = f32x4(roughnessOf(block, 1), roughnessOf(block, 2), roughnessOf(block, 4), 0);
  for (let place = 0; place < block.size; place++) {
    if (isLit(block.texel(place))) sifting.fine[block.texel(place)] = irradianceOf(block.chart, block.texel(place));
  }
  for (let way = 0; way < 4; way++) findReaches(block, way);
}
