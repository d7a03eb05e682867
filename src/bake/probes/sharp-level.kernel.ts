// The first level of a reflection probe. A floor enlarges its pixels many times, and a lamp may be a hundred times as
// bright as the wall beside it, so any aliasing there shows as a saw-tooth.
import { Ints, Vectors } from '../../compute/arrays.kernel';
import { hash, seedOf, sobolU, sobolV } from '../../compute/sampling.kernel';
import { add, addScaled, PI, scale, splat, sum, withW } from '../../compute/vector.kernel';
import { directionAt, placeOf, reflection } from './reflections.kernel';
import { seenAlong } from './scenery.kernel';

declare namespace sharpLevel {
  /** One vector. */
  const position: Vectors;
  /** For each pixel, row by row: its radiance as drawn, and how many rays it gets. One with none stays as it is. */
  const pixels: Vectors;
  const samples: Ints;
  /** Of the pixels, summed over the channels. */
  const mean: f32;
}

/** For a pixel on the edge of something bright. */
const EDGE_SAMPLES = 32;

/** @job For each row. */
export function drawReflection(row: i32): void {
  for (let column = 0, pixel = row * reflection.side; column < reflection.side; column++, pixel++) {
    const samples = sharpLevel.samples[pixel];
    if (samples === 0) continue;
    let total = splat(0);
    for (let i = 0; i < samples; i++) {
      const direction = directionAt(
        (column as f32) + sobolU(i, 0x20000000) - 0.5,
        (row as f32) + sobolV(i, 0x60000000) - 0.5,
      );
      total = add(total, seenAlong(sharpLevel.position[0], direction, hash(seedOf(pixel) + i)));
    }
    sharpLevel.pixels[pixel] = withW(scale(total, 1 / (PI * (samples as f32))), 0);
  }
}

/** From one before the first column and row to one past the last. There the octahedron goes on within that edge's other half. */
function pixelAt(column: i32, row: i32): v128 {
  const last = reflection.side - 1;
  if (column < 0 || column > last) return pixelAt(column < 0 ? 1 : last - 1, last - row);
  if (row < 0 || row > last) return pixelAt(last - column, row < 0 ? 1 : last - 1);
  return sharpLevel.pixels[row * reflection.side + column];
}

/** @job For each row: gives more rays to the pixels that differ from a neighbour by more than the dimmer of them and the mean. */
export function findEdges(row: i32): void {
  for (let column = 0, pixel = row * reflection.side; column < reflection.side; column++, pixel++) {
    const own = sum(sharpLevel.pixels[pixel]);
    let isEdge = false;
    for (let step = 1; step < 9; step += 2) {
      const other = sum(pixelAt(column + (step % 3) - 1, row + step / 3 - 1));
      if (abs(own - other) > min(own, other) + sharpLevel.mean) isEdge = true;
    }
    sharpLevel.samples[pixel] = isEdge && sharpLevel.samples[pixel] < EDGE_SAMPLES ? EDGE_SAMPLES : 0;
  }
}

function across(column: i32, row: i32): v128 {
  return addScaled(add(pixelAt(column - 1, row), pixelAt(column + 1, row)), pixelAt(column, row), 2);
}

/** @job For each row: into the atlas, weighed 1, 2, 1 both ways, which bilinear filtering then enlarges with no steps. */
export function softenReflection(row: i32): void {
  for (let column = 0; column < reflection.side; column++) {
    const total = addScaled(add(across(column, row - 1), across(column, row + 1)), across(column, row), 2);
    reflection.atlas[placeOf(column, row)] = scale(total, 1.0 / 16);
  }
}
