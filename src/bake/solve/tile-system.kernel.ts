// Between the light on the tiles and the system's vectors.
import { Doubles, Vectors } from '../../compute/arrays.kernel';
import { add, addScaled, mul, scale, splat, sub, sum, upper, withW, wOf } from '../../compute/vector.kernel';
import { patches } from '../atlas/tables.kernel';
import { brightness } from '../photons/tables.kernel';
import { estimate, incoming, product, solved, system } from './tables.kernel';

declare namespace tiling {
  /** Whether light bounces at all. */
  const bounces: i32;
  /** The x that stands for a radiosity of 1: the inverse of the scale, but 0 where a tile is black. */
  const uniform: Doubles;
  /** No tile catches photons on less area than this, or one stray photon would make it glare. */
  const leastArea: f32;
}

declare namespace guess {
  const radiosity: Vectors;
}

/** @inline */
function narrowed(values: Doubles, tile: i32): v128 {
  const first = f32x4.demote_f64x2_zero(v128.load(values.address(4 * tile)));
  return f32x4.shuffle(first, f32x4.demote_f64x2_zero(v128.load(values.address(4 * tile + 2))), 0, 1, 4, 5);
}

/** Adds the x that stands for a tile's radiosity to the four doubles at `sums`. @inline */
function addEstimate(sums: usize, tile: i32, radiosity: v128): void {
  const first = f64x2.mul(v128.load(tiling.uniform.address(4 * tile)), f64x2.promote_low_f32x4(radiosity));
  const blue = f64x2.promote_low_f32x4(f32x4.shuffle(radiosity, splat(0), 2, 4, 4, 4));
  v128.store(sums, f64x2.add(v128.load(sums), first));
  v128.store(
    sums,
    f64x2.add(v128.load(sums, 16), f64x2.mul(v128.load(tiling.uniform.address(4 * tile + 2)), blue)),
    16,
  );
}

/** The irradiance from the sky, broad emitters and photons. @inline */
function arriving(tile: i32, area: f32): v128 {
  return incoming.hasPaths
    ? addScaled(incoming.gathered[tile], incoming.delivered[tile], 1 / area)
    : incoming.gathered[tile];
}

/** @inline */
function reflected(tile: i32, gathered: v128): v128 {
  return add(incoming.reflected[tile], mul(patches.colors[tile], gathered));
}

/** @job For each tile. */
export function scaleTile(tile: i32): void {
  for (let at = 4 * tile; at < 4 * tile + 3 && tiling.bounces; at++) {
    const albedo = load<f32>(patches.colors.address(tile) + 4 * (at & 3));
    system.scale[at] = sqrt((albedo as f64) / (patches.weights[tile] as f64));
    tiling.uniform[at] = albedo > 0 ? 1 / system.scale[at] : 0;
  }
}

/** @job For each tile. */
export function addRightSide(tile: i32): void {
  addEstimate(system.b.slot(4 * tile), tile, reflected(tile, arriving(tile, patches.weights[tile])));
}

/** @job For each tile. */
export function addGuess(tile: i32): void {
  addEstimate(estimate.x.slot(4 * tile), tile, guess.radiosity[tile]);
}

/** @job For each tile, once x has been multiplied. */
export function lightTile(tile: i32): void {
  const catchment = max(patches.weights[tile], tiling.leastArea);
  const cast = scale(narrowed(product.cast, tile), 1 / patches.weights[tile]);
  let gathered = add(arriving(tile, catchment), cast);
  if (incoming.hasPaths) {
    // On a bright tile, only the paths know of the light from other bright tiles. It has gathered enough to reflect what they say.
    const told = scale(incoming.reflectedByPaths[tile], 1 / catchment);
    const enough = f32x4.div(sub(told, incoming.reflected[tile]), patches.colors[tile]);
    const known = v128.and(f32x4.gt(told, splat(0)), f32x4.gt(patches.colors[tile], splat(0)));
    gathered = v128.bitselect(upper(gathered, enough), gathered, known);
    solved.carried[tile] = sum(sub(gathered, add(incoming.gathered[tile], cast)));
  }
  const reflects = f32x4.gt(narrowed(system.scale, tile), splat(0));
  solved.gathered[tile] = withW(gathered, 0);
  solved.irradiance[tile] = max<f32>(0, sum(gathered) + sum(incoming.direct[tile]));
  solved.radiosity[tile] = narrowed(product.scaled, tile);
  solved.seen[tile] = v128.and(upper(reflected(tile, gathered), splat(0)), reflects);
}

/** @job For each tile. */
export function measureBrightness(tile: i32): void {
  const mean = sum(solved.radiosity[tile]);
  const direct = sum(incoming.reflected[tile]);
  brightness.radiosity[tile] = mean;
  // The mean square is that of the mean, plus the variance of the direct light.
  brightness.peak[tile] = mean + max<f32>(0, wOf(incoming.reflected[tile]) - direct * direct) / (mean === 0 ? 1 : mean);
}
