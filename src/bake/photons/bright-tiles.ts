import type { Data } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { totalOf } from '../../model/total.js';
import type { Seams } from '../atlas/mend.js';
import { type Patches, wholeArea } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import { chartOfTile } from '../atlas/tiles.js';
import { shareWithTwins } from '../atlas/twins.js';
import type { FormFactors } from '../matrix/form-factors.js';
import type { SparseMatrix } from '../matrix/sparse-rows.js';

/**
 * Tiles that light far more surface than their own. Rays would find them only by chance, and their means would hide
 * where on them the light lies; so photons carry all that they reflect, and the matrix takes them for black.
 */
export type BrightTiles = Data['bright'] & {
  /** About how many paths start on them. As many start at lamps and emitters. */
  paths: number;
};

/** One layer's light on each tile, summed over the channels. */
export interface Brightness {
  irradiance: Float32Array;
  radiosity: Float32Array;
  /** The mean of its radiosity, weighted by itself. It is far above the plain mean if the light lies in a small spot. */
  peak: Float32Array;
  /** The flux that lands on it, if its texels miss some of that. Only paths can then bounce it all. */
  missed: Float32Array;
  /** Whether it is part of a broad emitter, which rays must go on finding. */
  glows(tile: number): boolean;
}

/** A tile is bright once its lit part lights this many times its own area, of surface that is darker by the contrast. */
const BRIGHT = 2;
const CONTRAST = 12;
/** A tile beside a bright one must lie within this many sides of a whole tile, and pass light on to this share of its area. */
const CLOSE = 2;
const ONWARD = 0.1;
/**
 * The first solution spreads light over whole tiles, and so lets it out of a gap too easily. The contrast there may be
 * this many times more.
 */
const GAP_GAIN = 3;
/** Beyond this many, those that light the least surface stay ordinary. */
const MAX_TILES = 4096;
/** Bright tiles that light less surface than this many whole tiles, and than this share of all, get fewer paths. */
const WELL_LIT = { tiles: 500, share: 0.1 };
const PATHS_A_TILE = [32, 16_384];
/**
 * A tile's near radius, in spacings of the paths that start on it. It is long enough to hide single virtual lights if
 * that spans `texels`, and shorter otherwise, since cells would be too coarse to take over.
 */
const NEAR = { most: 32, least: 12, texels: 5 };

/** The far darker surface that a bright tile lights: its area, and the geometric mean of its irradiance. */
interface Lit {
  area: number;
  lux: number;
}

/** What a tile would light if it were `gain` times as bright; or nothing, if that would not make it bright. */
function litBy(
  tile: number,
  gain: number,
  { starts, ends, columns, values }: SparseMatrix,
  areas: Float32Array,
  { irradiance, radiosity, peak }: Brightness,
): Lit | undefined {
  // The solver's error leaves some dark tiles below zero.
  if (!(radiosity[tile] > 0)) return undefined;
  let [area, logs] = [0, 0];
  for (let at = starts[tile]; at < ends[tile]; at++) {
    const flux = values[at] * radiosity[tile];
    const lux = Math.max(irradiance[columns[at]], flux / areas[columns[at]]);
    if (gain * peak[tile] <= CONTRAST * lux) continue;
    // The other tile counts by the share of its light that comes from this one.
    const lit = flux / lux;
    area += lit;
    logs += lit * Math.log(lux);
  }
  const bright = gain * area * peak[tile] > BRIGHT * areas[tile] * radiosity[tile];
  return bright ? { area, lux: Math.exp(logs / area) } : undefined;
}

/**
 * For each bright tile of one layer, the far darker area that it lights; and 0 for the rest. A tile that faces a bright
 * one from close by forms a gap or a shade with it. It is bright too if its light is strong beside the surface that
 * either lights.
 */
export function findAreasLit(
  matrix: SparseMatrix,
  { weights: areas, centers }: Patches,
  light: Brightness,
): Float32Array {
  const { size, starts, ends, columns, values } = matrix;
  const areasLit = new Float32Array(size);
  /** Each bright tile, and the irradiance where its light goes. A loop over it meets those that join meanwhile. */
  const queue = new Map<number, number>();
  const join = (tile: number, lit?: Lit): void => {
    if (!lit) return;
    areasLit[tile] = lit.area;
    queue.set(tile, lit.lux);
  };
  for (let tile = 0; tile < size; tile++) join(tile, litBy(tile, 1, matrix, areas, light));
  const close = CLOSE * Math.sqrt(wholeArea(areas));
  const gap = (a: number, b: number, axis: number): number => centers[4 * a + axis] - centers[4 * b + axis];
  for (const [tile, lux] of queue) {
    for (let at = starts[tile]; at < ends[tile]; at++) {
      const other = columns[at];
      if (queue.has(other)) continue;
      if (gap(tile, other, 0) ** 2 + gap(tile, other, 1) ** 2 + gap(tile, other, 2) ** 2 > close ** 2) continue;
      const area = (areasLit[tile] * values[at]) / areas[tile];
      const strong = GAP_GAIN * Math.max(light.irradiance[other], light.peak[other]) > CONTRAST * lux;
      join(
        other,
        strong && area > ONWARD * areas[other] ? { area, lux } : litBy(other, GAP_GAIN, matrix, areas, light),
      );
    }
  }
  return areasLit;
}

/** The tiles that have a texel beside one of this tile's, in its chart or across a seam. */
function tilesBeside(
  tile: number,
  { charts, texels }: SampledScene,
  { first, members, ofTexel }: Patches,
  { starts, ends, pairs }: Seams,
): Set<number> {
  const chart = charts.ofFace[texels.faces[members[first[tile]]]];
  const [start, end, width] = [charts.firstTexel[chart], charts.firstTexel[chart + 1], charts.width[chart]];
  const beside = new Set<number>();
  for (const texel of members.subarray(first[tile], first[tile + 1])) {
    const column = (texel - start) % width;
    for (const other of [
      texel - width,
      texel + width,
      column > 0 ? texel - 1 : -1,
      column < width - 1 ? texel + 1 : -1,
    ]) {
      if (other >= start && other < end && ofTexel[other] >= 0) beside.add(ofTexel[other]);
    }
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
  { matrix, hits: { patches } }: FormFactors,
  layers: readonly Brightness[],
  { seams, mostPaths }: { seams: Seams; mostPaths: number },
): Promise<BrightTiles | undefined> {
  const { arena } = kernel;
  const areas = patches.weights;
  const areasLit = new Float32Array(matrix.size);
  for (const light of layers) {
    const { radiosity, irradiance, missed } = light;
    const meanLux = totalOf(irradiance.map((lux, tile) => lux * areas[tile] + missed[tile])) / totalOf(areas);
    for (const [tile, found] of findAreasLit(matrix, patches, light).entries()) {
      const lit = Math.max(found, missed[tile] / meanLux);
      if (!(lit > 0)) continue;
      // A tile has few rays, so its like beside it may have missed what it lights, or what lights it through a gap.
      for (const other of tilesBeside(tile, sampled, patches, seams).add(tile)) {
        const share = Math.min(1, Math.max(ONWARD, radiosity[other] / radiosity[tile] || 0));
        areasLit[other] = Math.max(areasLit[other], share * lit);
      }
    }
  }
  const found = [...areasLit.keys()].filter((tile) => areasLit[tile] > 0 && !layers.some((light) => light.glows(tile)));
  if (found.length === 0) return undefined;
  // A path goes through a translucent sheet, so its two sides are bright together.
  const strongest = found.sort((a, b) => areasLit[b] - areasLit[a]).slice(0, MAX_TILES);
  const chosen = await shareWithTwins(kernel, sampled, patches, strongest, areasLit);
  const total = chosen.reduce((sum, tile) => sum + Math.sqrt(areasLit[tile]), 0);
  const wellLit = Math.min(WELL_LIT.tiles * wholeArea(areas), WELL_LIT.share * totalOf(areas));
  const lit = chosen.reduce((sum, tile) => sum + areasLit[tile], 0);
  const paths = Math.ceil(mostPaths * Math.min(1, Math.sqrt(lit / wellLit)));
  const bright = {
    paths,
    firstPath: arena.array(Int32Array, matrix.size + 1),
    nearRadii: arena.array(Float32Array, matrix.size),
  };
  for (const tile of chosen) {
    const count = Math.ceil(
      Math.max(PATHS_A_TILE[0], Math.min(PATHS_A_TILE[1], (paths * Math.sqrt(areasLit[tile])) / total)),
    );
    bright.firstPath[tile + 1] = count;
    const spacing = Math.sqrt(areas[tile] / count);
    const texelSize = sampled.charts.texelSize[chartOfTile(sampled, patches, tile)];
    const resolved = Math.min(1, (NEAR.most * spacing) / (NEAR.texels * texelSize));
    bright.nearRadii[tile] = spacing * Math.max(NEAR.least, NEAR.most * resolved);
  }
  for (let tile = 0; tile < matrix.size; tile++) bright.firstPath[tile + 1] += bright.firstPath[tile];
  return bright;
}
