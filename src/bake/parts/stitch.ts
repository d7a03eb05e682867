import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Charts } from '../atlas/charts.js';
import { GUTTER } from '../atlas/limits.js';
import type { Seams } from '../atlas/mend.js';
import type { Packing } from '../atlas/pack.js';
import type { PageSet } from '../atlas/pages.js';

/** Numbers the texels that seams read, in their order, and makes the seams use those numbers. */
function compact({ count, starts, ends, pairs }: Seams): Int32Array {
  // The last two lanes of each side are its first texel, and the step to the one below.
  const lanes = new Int32Array(pairs.buffer, pairs.byteOffset, pairs.length);
  const sides: number[] = [];
  for (let chart = 0; chart < count; chart++)
    for (let side = 2 * starts[chart]; side < 2 * ends[chart]; side++) sides.push(4 * side + 2);
  const read = Int32Array.from({ length: 4 * sides.length }, (_, i) => {
    const at = sides[i >> 2];
    return lanes[at] + (i & 1) + (i & 2 ? lanes[at + 1] : 0);
  });
  const texels = read.sort().filter((texel, i) => i === 0 || texel !== read[i - 1]);
  const numbers = new Map(Array.from(texels, (texel, number) => [texel, number]));
  for (const at of sides) {
    const [first, below] = [lanes[at], lanes[at] + lanes[at + 1]].map((texel) => numbers.get(texel) ?? 0);
    [lanes[at], lanes[at + 1]] = [first, below - first];
  }
  return texels;
}

/** Calls `visit` with each place that each of some texels, in order, has in the atlases: its own, and any in the gutter. */
function visitPlaces(
  { count, firstTexel, width, height }: Charts,
  packing: Packing,
  texels: Int32Array,
  visit: (number: number, page: number, pixel: number) => void,
): void {
  for (let number = 0, chart = 0; number < texels.length && texels[number] < firstTexel[count]; number++) {
    while (firstTexel[chart + 1] <= texels[number]) chart++;
    const [page, offset] = [packing.page[chart], texels[number] - firstTexel[chart]];
    const [x, y] = [offset % width[chart], Math.floor(offset / width[chart])];
    const [right, bottom] = [x < width[chart] - 1 ? x : x + GUTTER, y < height[chart] - 1 ? y : y + GUTTER];
    for (let row = y || -GUTTER; row <= bottom; row++) {
      for (let column = x || -GUTTER; column <= right; column++)
        visit(number, page, (packing.top[chart] + row) * packing.pages[page].width + packing.left[chart] + column);
    }
  }
}

/** Stitches sets of atlases along seams that may join any two parts. Only those seams' texels enter the arena. */
export async function stitchAtlases(
  kernel: Kernel,
  charts: Charts,
  packing: Packing,
  seams: Seams,
  sets: readonly PageSet[],
): Promise<void> {
  const texels = compact(seams);
  const irradiance = kernel.arena.vectors(texels.length);
  for (const { pages, channels } of sets) {
    visitPlaces(charts, packing, texels, (number, page, pixel) => {
      for (let k = 0; k < channels; k++) irradiance[4 * number + k] = pages[page][channels * pixel + k];
    });
    await jobs.stitchSeams(kernel, 1, { seams, repair: { irradiance } });
    visitPlaces(charts, packing, texels, (number, page, pixel) => {
      for (let k = 0; k < channels; k++) pages[page][channels * pixel + k] = irradiance[4 * number + k];
    });
  }
}
