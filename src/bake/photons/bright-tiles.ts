import { type Data, jobs } from '../../compute/boundary.js';
import { together } from '../../compute/job.js';
import type { Kernel } from '../../compute/kernel.js';
import { totalOf } from '../../model/total.js';
import { sumUp } from '../atlas/groups.js';
import type { Seams } from '../atlas/mend.js';
import type { Patches } from '../atlas/patches.js';
import { sumOf, weightedMean, wholeArea } from '../atlas/sums.js';
import type { SampledScene } from '../atlas/texels.js';
import { shareWithTwins } from '../atlas/twins.js';
import type { FormFactors } from '../matrix/form-factors.js';

/**
 * Tiles that light far more surface than their own. Rays would find them only by chance, and their means would hide
 * where on them the light lies; so photons carry all that they reflect, and the matrix takes them for black.
 */
export type BrightTiles = Data['bright'] & {
  tiles: number[];
  /** For every tile: the darker area that it lights, if it is bright. */
  areasLit: Float32Array;
  /** About how many paths start on them. As many start at lamps and emitters. */
  paths: number;
};

export type Brightness = Data['brightness'] & {
  /** The flux that lands on each whose texels miss some of that. Only paths can then bounce it all. */
  missed: Map<number, number>;
  /** Whether it is part of a broad emitter, which rays must go on finding. */
  glows(tile: number): boolean;
};

/** A tile beside a bright one must lie within this many sides of a whole tile, and pass light on to this share of its area. */
const CLOSE = 2;
const ONWARD = 0.1;
/** Beyond this many, those that light the least surface stay ordinary. */
const MAX_TILES = 32_768;
/** Bright tiles that light less surface than this many whole tiles, and than this share of all, get fewer paths. */
const WELL_LIT = { tiles: 500, share: 0.1 };
/** The least is lowered, if need be, to keep within a total. */
const PATHS_A_TILE = { least: 32, total: 4 * MAX_TILES, most: 65_536 };
/**
 * A tile's near radius, in spacings of the paths that start on it. It is long enough to hide single virtual lights if
 * that spans `texels`, and shorter otherwise, since cells would be too coarse to take over.
 */
const NEAR = { most: 32, least: 12, texels: 5 };

/**
 * For each bright tile of one layer, the darker area that it lights. A tile that faces a bright
 * one from close by forms a gap or a shade with it. It is bright too if its light is strong beside the surface that
 * either lights.
 */
export async function findAreasLit(
  kernel: Kernel,
  { matrix, hits: { patches }, rooms, frontShares }: FormFactors,
  light: Brightness,
): Promise<Map<number, number>> {
  const [{ size, starts, ends, columns, values }, { weights: areas, centers }] = [matrix, patches];
  const lit = kernel.arena.vectors(size);
  const [levels, losses] = [0, 1].map(() => kernel.arena.array(Float32Array, size));
  const data = {
    rows: matrix,
    patches,
    rooms,
    assembly: { frontShares },
    brightness: light,
    contrast: { lit, levels },
    gaps: { losses },
  };
  await jobs.measureLevel(kernel, size, data);
  await together([jobs.measureContrast(kernel, size, data), jobs.measureLoss(kernel, size, data)]);
  await jobs.measureSupply(kernel, size, data);
  const areasLit = new Map<number, number>();
  /** Each bright tile, and the irradiance past which one that faces it joins. A loop over it meets those that join meanwhile. */
  const queue = new Map<number, number>();
  const join = (tile: number, area: number, bar: number): void => {
    if (area === 0) return;
    areasLit.set(tile, area);
    queue.set(tile, bar);
  };
  for (let tile = 0; tile < size; tile++) if (lit[4 * tile] !== 0) join(tile, lit[4 * tile], lit[4 * tile + 1]);
  const close = CLOSE * Math.sqrt(wholeArea(areas));
  const gap = (a: number, b: number, axis: number): number => centers[4 * a + axis] - centers[4 * b + axis];
  for (const [tile, bar] of queue) {
    for (let at = starts[tile]; at < ends[tile]; at++) {
      const other = columns[at];
      if (queue.has(other)) continue;
      if (gap(tile, other, 0) ** 2 + gap(tile, other, 1) ** 2 + gap(tile, other, 2) ** 2 > close ** 2) continue;
      const area = ((areasLit.get(tile) as number) * values[at]) / areas[tile];
      const strong = Math.max(light.irradiance[other], light.peak[other]) > bar;
      if (strong && area > ONWARD * areas[other]) join(other, area, bar);
      else join(other, lit[4 * other + 2], lit[4 * other + 3]);
    }
  }
  return areasLit;
}

/** For every tile, whether or not any is bright. */
export function nearRadiiOf({ arena }: Kernel, { count }: Patches, bright?: BrightTiles): Float32Array {
  return bright?.nearRadii ?? arena.array(Float32Array, count);
}

/** Zeroes the bright tiles' four numbers each, and gives the array. */
export function blacken<Values extends Float32Array | Float64Array>(values: Values, { tiles }: BrightTiles): Values {
  for (const tile of tiles) values.fill(0, 4 * tile, 4 * tile + 4);
  return values;
}

function chartOfTile({ charts, texels }: SampledScene, { anchors }: Patches, tile: number): number {
  return charts.ofFace[texels.faces[anchors[tile]]];
}

/** The tiles that have a texel beside one of this tile's, in its chart or across a seam. */
function tilesBeside(tile: number, sampled: SampledScene, tiles: Patches, { starts, ends, pairs }: Seams): Set<number> {
  const [{ charts }, { first, members, ofTexel }] = [sampled, tiles];
  const chart = chartOfTile(sampled, tiles, tile);
  const [start, end, width] = [charts.firstTexel[chart], charts.firstTexel[chart + 1], charts.width[chart]];
  const beside = new Set<number>();
  const add = (texel: number): void => {
    if (texel >= start && texel < end && ofTexel[texel] >= 0) beside.add(ofTexel[texel]);
  };
  for (let at = first[tile]; at < first[tile + 1]; at++) {
    const texel = members[at];
    const column = (texel - start) % width;
    add(texel - width);
    add(texel + width);
    if (column > 0) add(texel - 1);
    if (column < width - 1) add(texel + 1);
  }
  const sides = new Int32Array(pairs.buffer, pairs.byteOffset, pairs.length);
  for (let at = 8 * starts[chart] + 2; at < 8 * ends[chart]; at += 8)
    if (ofTexel[sides[at]] === tile && ofTexel[sides[at + 4]] >= 0) beside.add(ofTexel[sides[at + 4]]);
  return beside;
}

/** The tiles that are bright in any layer, with up to `mostPaths` shared among them; or nothing if there are none. */
export async function findBrightTiles(
  kernel: Kernel,
  sampled: SampledScene,
  formFactors: FormFactors,
  layers: readonly Brightness[],
  { seams, mostPaths }: { seams: Seams; mostPaths: number },
): Promise<BrightTiles | undefined> {
  const { arena } = kernel;
  const { patches } = formFactors.hits;
  const areas = patches.weights;
  const areasLit = new Float32Array(patches.count);
  const reached = new Set<number>();
  for (const light of layers) {
    const { radiosity, irradiance, missed } = light;
    const found = await findAreasLit(kernel, formFactors, light);
    const meanLux = weightedMean(irradiance, areas) + totalOf([...missed.values()]) / sumOf(areas);
    for (const [tile, flux] of missed)
      found.set(tile, Math.max(found.get(tile) ?? 0, flux / Math.min(meanLux, irradiance[tile] || meanLux)));
    for (const [tile, lit] of found) {
      // A tile has few rays, so its like beside it may have missed what it lights, or what lights it through a gap.
      for (const other of tilesBeside(tile, sampled, patches, seams).add(tile)) {
        const share = Math.min(
          1,
          (areas[other] / areas[tile]) * Math.max(ONWARD, radiosity[other] / radiosity[tile] || 0),
        );
        areasLit[other] = Math.max(areasLit[other], share * lit);
        reached.add(other);
      }
    }
  }
  const found = [...reached].filter((tile) => !layers.some((light) => light.glows(tile)));
  if (found.length === 0) return undefined;
  // A path goes through a translucent sheet, so its two sides are bright together.
  const strongest = found.sort((a, b) => areasLit[b] - areasLit[a]).slice(0, MAX_TILES);
  const chosen = await shareWithTwins(kernel, sampled, patches, strongest, areasLit);
  const total = chosen.reduce((sum, tile) => sum + Math.sqrt(areasLit[tile]), 0);
  const wellLit = Math.min(WELL_LIT.tiles * wholeArea(areas), WELL_LIT.share * sumOf(areas));
  const lit = chosen.reduce((sum, tile) => sum + areasLit[tile], 0);
  const paths = Math.ceil(mostPaths * Math.min(1, Math.sqrt(lit / wellLit)));
  const bright = {
    tiles: chosen,
    areasLit: new Float32Array(patches.count),
    paths,
    firstPath: arena.array(Int32Array, patches.count + 1),
    nearRadii: arena.array(Float32Array, patches.count),
  };
  const least = Math.min(PATHS_A_TILE.least, PATHS_A_TILE.total / chosen.length);
  for (const tile of chosen) {
    const count = Math.ceil(Math.max(least, Math.min(PATHS_A_TILE.most, (paths * Math.sqrt(areasLit[tile])) / total)));
    bright.firstPath[tile + 1] = count;
    bright.areasLit[tile] = areasLit[tile];
    const spacing = Math.sqrt(areas[tile] / count);
    const texelSize = sampled.charts.texelSize[chartOfTile(sampled, patches, tile)];
    const resolved = Math.min(1, (NEAR.most * spacing) / (NEAR.texels * texelSize));
    bright.nearRadii[tile] = spacing * Math.max(NEAR.least, NEAR.most * resolved);
  }
  sumUp(bright.firstPath);
  return bright;
}
