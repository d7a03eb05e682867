import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Sampling } from '../../model/effort.js';
import { totalOf, weightedMean } from '../../model/total.js';
import { wholeArea } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import { chartOfTile, gradeWeights } from '../atlas/tiles.js';
import { allocateHits, allocateRowIndex, type Hits, readHits, shoot } from './hemisphere.js';
import { countEntries, type SparseMatrix } from './sparse-rows.js';

/** G[i][j] = area[i] * F[i][j], which reciprocity makes symmetric, and the rays that it was estimated from. */
export interface FormFactors {
  matrix: SparseMatrix;
  hits: Hits;
  /** For each tile, the shares of its own rays that met a front and a back. The rest escaped. */
  frontShares: Float32Array;
  backShares: Float32Array;
}

const MIN_RAYS = 12;
/** However bright, a tile shoots no more than this many times its share. */
const MAX_BOOST = 32;
/** Beyond this many tiles, each shoots fewer rays, since there are more of them to average. */
const MANY_TILES = 50_000;
/** Few tiles shoot more rays each, as if there were up to this many. */
const FEW_TILES = 6000;
/** The matrix is the same for any number of them. */
const MAX_BANDS = 16;

/**
 * Estimates the form factors with rays. Tile i shoots d[i] rays for each m², and each hit on tile j adds
 * 1 / (d[i] + d[j]) to both G[i][j] and G[j][i]. That is unbiased for any densities, so bright tiles, whose links
 * matter most, shoot more. `brightness` is the direct light that each tile reflects, in any unit.
 */
export async function estimateFormFactors(
  kernel: Kernel,
  sampled: SampledScene,
  tiles: Pick<Hits, 'patches' | 'sky'>,
  brightness: Float32Array,
  { effort, seed }: Sampling,
): Promise<FormFactors> {
  const { arena } = kernel;
  const { count } = tiles.patches;
  const weights = gradeWeights(sampled, tiles.patches);
  const area = totalOf(weights);
  const mean = weightedMean(brightness, weights);
  const wholeTiles = area / wholeArea(weights);
  const few = Math.min(FEW_TILES, sampled.texels.count / 4 + 500);
  const rays = effort.tileRays * Math.min(MANY_TILES, Math.max(few, wholeTiles));
  const boost = (tile: number): number => (mean > 0 ? Math.min(MAX_BOOST, 0.6 + (0.4 * brightness[tile]) / mean) : 1);
  const leastOf = (tile: number): number =>
    MIN_RAYS * Math.max(0.5, sampled.charts.budgets[chartOfTile(sampled, tiles.patches, tile)]);
  const raysOf = (tile: number): number => Math.max(leastOf(tile), (rays * boost(tile) * weights[tile]) / area);
  const shot = allocateHits(arena, sampled, tiles, raysOf);
  const even = { leans: arena.vectors(count), signed: 0, radii: arena.array(Float32Array, shot.targets) };
  await shoot(kernel, sampled, shot, even, seed);
  const hits = await readHits(shot);

  const entries = countEntries(hits.rows);
  const matrix = {
    size: count,
    starts: arena.array(Int32Array, count + 1),
    ends: arena.array(Int32Array, count),
    columns: arena.array(Int32Array, 2 * entries),
    values: arena.array(Float32Array, 2 * entries),
    diagonal: arena.array(Float64Array, count),
    tinted: hits.rows.tinted,
    tints: arena.array(Int32Array, hits.rows.tinted * 2 * entries),
  };
  const shares = { frontShares: arena.array(Float32Array, count), backShares: arena.array(Float32Array, count) };
  await arena.scope(async () => {
    const bands = Math.min(MAX_BANDS, kernel.workers.threads);
    const places = arena.array(Int32Array, bands * count);
    const assembly = { size: count, areas: tiles.patches.weights, ...shares, bands, places };
    const data = { hits: hits.rows, rows: matrix, rowIndex: allocateRowIndex(kernel, hits.targets), assembly };
    await jobs.countHitsOn(kernel, bands, data);
    await jobs.layOutRows(kernel, 1, data);
    await jobs.transposeHits(kernel, bands, data);
    await jobs.assembleRow(kernel, count, data);
  });
  return { matrix, hits, ...shares };
}
