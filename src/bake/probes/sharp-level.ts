// The first level of a reflection probe. A floor enlarges its pixels many times, and a lamp may be a hundred times as
// bright as the wall beside it, so any aliasing there shows as a saw-tooth.
import { totalOf } from '../../model/total.js';

/** One level, within an atlas of four floats a pixel. */
export interface Level {
  atlas: Float32Array;
  width: number;
  left: number;
  top: number;
  side: number;
}

/** Gives the level's pixels as they are now, from one before its first column and row to one past its last. */
function snapshot({ atlas, width, left, top, side }: Level): (column: number, row: number, channel: number) => number {
  const rows = Array.from({ length: side }, (_, row) => {
    const start = 4 * ((top + row) * width + left);
    return atlas.slice(start, start + 4 * side);
  });
  const last = side - 1;
  return (column, row, channel) => {
    // Past an edge, the octahedron goes on within that edge's other half.
    if (column < 0 || column > last) [column, row] = [column < 0 ? 1 : last - 1, last - row];
    if (row < 0 || row > last) [column, row] = [last - column, row < 0 ? 1 : last - 1];
    return rows[row][4 * column + channel];
  };
}

/** For each pixel, row by row: whether it differs from a neighbour by more than the dimmer of them and the level's mean. */
export function findEdges(level: Level): boolean[] {
  const [{ side }, read] = [level, snapshot(level)];
  const sumAt = (x: number, y: number): number => read(x, y, 0) + read(x, y, 1) + read(x, y, 2);
  const sums = Array.from({ length: side ** 2 }, (_, i) => sumAt(i % side, Math.floor(i / side)));
  const mean = totalOf(sums) / sums.length;
  return sums.map((own, i) => {
    const differs = (other = own): boolean => Math.abs(own - other) > Math.min(own, other) + mean;
    return differs(sums[i - 1]) || differs(sums[i + 1]) || differs(sums[i - side]) || differs(sums[i + side]);
  });
}

/** Weighs each pixel 1, 2, 1 with its neighbours, both ways, which bilinear filtering then enlarges with no steps. */
export function soften(level: Level): void {
  const [{ atlas, width, left, top, side }, read] = [level, snapshot(level)];
  const across = (x: number, y: number, c: number): number => read(x - 1, y, c) + 2 * read(x, y, c) + read(x + 1, y, c);
  for (let y = 0; y < side; y++)
    for (let x = 0; x < side; x++)
      for (let c = 0; c < 3; c++)
        atlas[4 * ((top + y) * width + left + x) + c] =
          (across(x, y - 1, c) + 2 * across(x, y, c) + across(x, y + 1, c)) / 16;
}
