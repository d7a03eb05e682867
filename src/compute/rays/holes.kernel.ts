// Finds the triangles that alpha leaves whole. Exporters call a material a cut-out or a blend if any of its atlas might
// be clear, and a wall that was taken for see-through would be slow to trace and would bury nothing.

import { Bytes, Ints, reserve } from '../arrays.kernel';
import { plasticU, plasticV } from '../sampling.kernel';
import { lower, sub, upper, wOf, xOf, yOf } from '../vector.kernel';
import { alphaAt, uvsAt, vertexOf, wrap } from './surface.kernel';
import { materials, textures, triangles, vertices } from './tables.kernel';

/** For each image, square grids of 1, 2, 4 and more cells a side, down to its pixels. A cell holds the least alpha in it. */
declare namespace pyramids {
  /** For each texture: where its image's grids start, and the last one's level. */
  const starts: Ints;
  const depths: Ints;
  /** A texture of each image. */
  const firsts: Ints;
  const alphas: Bytes;
}

/** A blend hides all that is behind it from this alpha up. Compression leaves an opaque image a little short of 1. */
const OPAQUE: f32 = 0.98;
const SAMPLES = 32;
/** A triangle whose search takes more is taken to have a hole, which is safe. */
const MAX_STEPS = 100_000;

// Of the triangle in hand: its texture, the least alpha byte that is no hole, and its corners and bounds in the image.
let texture = 0;
let needed: f32 = 0;
const corners = reserve<v128>(3);
const bounds = reserve<v128>(2);
let steps = 0;

function cellAt(level: i32, column: i32, row: i32): i32 {
  return pyramids.starts[texture] + ((1 << (2 * level)) - 1) / 3 + (row << level) + column;
}

/** @job For each image. */
export function stackAlphas(image: i32): void {
  texture = pyramids.firsts[image];
  const depth = pyramids.depths[texture];
  const width = textures.width[texture];
  const height = textures.height[texture];
  for (let row = 0; row < 1 << depth; row++) {
    const first = textures.start[texture] + (((2 * row + 1) * height) >> (depth + 1)) * width;
    for (let column = 0, cell = cellAt(depth, 0, row); column < 1 << depth; column++)
      pyramids.alphas[cell + column] = textures.pixels[4 * (first + (((2 * column + 1) * width) >> (depth + 1))) + 3];
  }
  for (let level = depth - 1; level >= 0; level--) {
    for (let row = 0; row < 1 << level; row++) {
      for (let column = 0; column < 1 << level; column++) {
        const top = cellAt(level + 1, 2 * column, 2 * row);
        const bottom = top + (2 << level);
        pyramids.alphas[cellAt(level, column, row)] = min(
          min(pyramids.alphas[top], pyramids.alphas[top + 1]),
          min(pyramids.alphas[bottom], pyramids.alphas[bottom + 1]),
        );
      }
    }
  }
}

/** Whether the triangle meets the square that reaches this far each way from a point. */
function meetsSquare(u: f32, v: f32, reach: f32): bool {
  if (u + reach < xOf(bounds[0]) || u - reach > xOf(bounds[1])) return false;
  if (v + reach < yOf(bounds[0]) || v - reach > yOf(bounds[1])) return false;
  let left = true;
  let right = true;
  for (let i = 0; i < 3; i++) {
    const edge = sub(corners[(i + 1) % 3], corners[i]);
    const side = xOf(edge) * (v - yOf(corners[i])) - yOf(edge) * (u - xOf(corners[i]));
    const slack = reach * (abs(xOf(edge)) + abs(yOf(edge)));
    left = left && side >= -slack;
    right = right && side <= slack;
  }
  return left || right;
}

/** Whether the triangle holds the centre of a hole's pixel in the cell about a point. Its edge may touch one. */
function hasHoleIn(level: i32, u: f32, v: f32): bool {
  if (++steps > MAX_STEPS) return true;
  const side = 1 << level;
  const cell = cellAt(level, wrap(u, side, textures.wrapU[texture]), wrap(v, side, textures.wrapV[texture]));
  if ((pyramids.alphas[cell] as f32) >= needed) return false;
  if (level === pyramids.depths[texture]) return meetsSquare(u, v, 0);
  const step: f32 = 0.25 / (side as f32);
  if (!meetsSquare(u, v, 2 * step)) return false;
  for (let i = 0; i < 4; i++)
    if (hasHoleIn(level + 1, i & 1 ? u + step : u - step, i & 2 ? v + step : v - step)) return true;
  return false;
}

/** Whether its alpha falls below `least` anywhere. */
function hasHole(triangle: i32, least: f32): bool {
  let factor: f32 = 1;
  for (let i = 0; i < 3 && vertices.colored; i++) factor = min(factor, wOf(vertices.colors[vertexOf(triangle, i)]));
  texture = materials.texture[triangles.material[triangle]];
  if (factor < least || texture < 0) return factor < least;
  needed = (255 * least) / factor;
  if ((pyramids.alphas[cellAt(0, 0, 0)] as f32) >= needed) return false;
  for (let i = 0; i < 3; i++) corners[i] = uvsAt(triangle, (i & 1) as f32, (i >> 1) as f32);
  bounds[0] = lower(corners[0], lower(corners[1], corners[2]));
  bounds[1] = upper(corners[0], upper(corners[1], corners[2]));
  const first = f32x4.floor(bounds[0]);
  const columns: f32 = floor(xOf(bounds[1])) - xOf(first) + 1;
  const rows: f32 = floor(yOf(bounds[1])) - yOf(first) + 1;
  steps = 0;
  for (let row: f32 = 0.5; row < rows; row++) {
    for (let column: f32 = 0.5; column < columns; column++)
      if (hasHoleIn(0, xOf(first) + column, yOf(first) + row)) return true;
  }
  return false;
}

/** @job For each triangle. */
export function measureHoles(triangle: i32): void {
  const cutoff = materials.alphaCutoff[triangles.material[triangle]];
  if (cutoff === 0) return;
  const least = cutoff < 0 ? OPAQUE : cutoff;
  let holes: f32 = 0;
  for (let i = 0; i < SAMPLES; i++) {
    const u = plasticU(i + 1);
    const v = plasticV(i + 1);
    const alpha = u + v > 1 ? alphaAt(triangle, 1 - u, 1 - v) : alphaAt(triangle, u, v);
    if (alpha < least) holes += cutoff < 0 ? 1 - alpha : 1;
  }
  if (holes > 0 || hasHole(triangle, least))
    triangles.holes[triangle] = max<f32>(1, (holes * 255) / (SAMPLES as f32)) as u8;
}
