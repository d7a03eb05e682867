// Cuts each chart evenly into blocks, in one of three ways.
import { Ints } from '../../compute/arrays.kernel';
import { blocks, charts } from './tables.kernel';
import { BLOCK_SIZE } from './texel.kernel';

declare namespace division {
  /** In metres, for a grade of 1. */
  const tileSize: f32;
  /** For each chart. */
  const columns: Ints;
  /** After a zero, the number of each chart's blocks; and then the running total of those. */
  const first: Ints;
}

/** A large chart is shared among threads in bands of rows. Each band looks at all its triangles. */
const BAND_TEXELS = 16_384;
const MAX_BANDS = 64;

function divide(chart: i32, columns: i32, rows: i32): void {
  division.columns[chart] = columns;
  division.first[chart + 1] = columns * rows;
}

/** @job For each chart. */
export function divideIntoBlocks(chart: i32): void {
  const spare = BLOCK_SIZE - 1;
  divide(chart, (charts.width[chart] + spare) / BLOCK_SIZE, (charts.height[chart] + spare) / BLOCK_SIZE);
}

/** @job For each chart. */
export function divideIntoBands(chart: i32): void {
  const height = charts.height[chart];
  divide(chart, 1, min(min(MAX_BANDS, height), (height * charts.width[chart] + BAND_TEXELS - 1) / BAND_TEXELS));
}

/** Rounds halves up. */
function atLeastOne(value: f32): f32 {
  return max<f32>(1, floor(value + 0.5));
}

/** @job For each chart. */
export function divideIntoTiles(chart: i32): void {
  const side = atLeastOne((division.tileSize * charts.grades[chart]) / charts.texelSize[chart]);
  const columns = atLeastOne((charts.width[chart] as f32) / side);
  divide(chart, columns as i32, atLeastOne((charts.height[chart] as f32) / side) as i32);
}

/** @job For each chart, once it is known where its blocks start. */
export function listBlocks(chart: i32): void {
  const width = charts.width[chart];
  const height = charts.height[chart];
  const columns = division.columns[chart];
  const first = division.first[chart];
  const count = division.first[chart + 1] - first;
  for (let block = 0; block < count; block++) {
    const rows = count / columns;
    const column = block % columns;
    const row = block / columns;
    const left = (column * width) / columns;
    const top = (row * height) / rows;
    const right = ((column + 1) * width) / columns;
    const bottom = ((row + 1) * height) / rows;
    const texel = charts.firstTexel[chart] + top * width + left;
    v128.store(blocks.rectangles.slot(4 * (first + block)), i32x4(texel, chart, right - left, bottom - top));
  }
}
