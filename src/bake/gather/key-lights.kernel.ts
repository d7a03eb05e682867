// Finds the shadows that bright tiles cast across a rectangle of texels, so that cells can be cut along them.
import { reserve, Vectors } from '../../compute/arrays.kernel';
import { transmittanceBetween } from '../../compute/rays/traverse.kernel';
import { splat, vector, wOf } from '../../compute/vector.kernel';
import { charts, texels } from '../atlas/tables.kernel';
import { Block, columnOf, isLit, rowOf, texelAt } from '../atlas/texel.kernel';

export declare namespace keyLights {
  /** For each tile, `KEY_LIGHTS` of the virtual lights that it sees. Each has the share of its light that all those give. */
  const points: Vectors;
}

/** @shared */
export const KEY_LIGHTS = 4;
/** Texels are tested on a lattice of this many a side. */
const SIDE = 6;

/** The share of the key lights that each point of the lattice sees, or -1 where there is no texel. */
const lattice = reserve<f32>(SIDE * SIDE);

export function keyShareOf(tile: i32): f32 {
  return wOf(keyLights.points[KEY_LIGHTS * tile]);
}

function visibilityAt(texel: i32, tile: i32): f32 {
  if (!isLit(texel)) return -1;
  let seen: f32 = 0;
  for (let i = 0; i < KEY_LIGHTS; i++)
    seen += transmittanceBetween(texels.origins[texel], keyLights.points[KEY_LIGHTS * tile + i]);
  return seen / (KEY_LIGHTS as f32);
}

/** One key light more or less is only the grain of a wide penumbra, which cells follow well. */
function jumpBetween(a: i32, b: i32): f32 {
  return min(lattice[a], lattice[b]) < 0 ? 0 : max<f32>(0, abs(lattice[a] - lattice[b]) - 1 / (KEY_LIGHTS as f32));
}

/** A cell's light is blended as far again as it is wide, so the lattice runs on that far to either side. */
function latticeLine(start: i32, size: i32, index: i32, limit: i32): i32 {
  return max(0, min(limit - 1, start - size + (index * (3 * size - 1)) / (SIDE - 1)));
}

/** The greatest relative step that a tile's key lights make in or near the rectangle: across (second lane) and down it (third). */
export function shadowStepsIn(block: Block, tile: i32): v128 {
  const chart = block.chart;
  for (let i = 0; i < SIDE * SIDE; i++) {
    const column = latticeLine(columnOf(chart, block.first), block.width, i % SIDE, charts.width[chart]);
    const row = latticeLine(rowOf(chart, block.first), block.height, i / SIDE, charts.height[chart]);
    lattice[i] = visibilityAt(texelAt(chart, column, row), tile);
  }
  let steps = splat(0);
  for (let i = 0; i < SIDE * SIDE; i++) {
    const across: f32 = i % SIDE ? jumpBetween(i, i - 1) : 0;
    const down: f32 = i >= SIDE ? jumpBetween(i, i - SIDE) : 0;
    steps = f32x4.pmax(steps, vector(0, across * keyShareOf(tile), down * keyShareOf(tile)));
  }
  return steps;
}
