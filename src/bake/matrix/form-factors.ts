import { type Data, jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Sampling } from '../../model/effort.js';
import type { SampledScene } from '../atlas/texels.js';
import type { LitLayer } from '../lights/direct-light.js';
import { allocateHits, evenAim, type Hits, readHits, shoot } from './hemisphere.js';
import { countTileRays } from './ray-counts.js';
import { countEntries, type SparseMatrix } from './sparse-rows.js';

/** G[i][j] = area[i] * F[i][j], which reciprocity makes symmetric, and the rays that it was estimated from. */
export interface FormFactors {
  matrix: SparseMatrix;
  hits: Hits;
  rooms: Data['rooms'];
  /** For each tile, the shares of its own rays that met a front and a back. The rest escaped. */
  frontShares: Float32Array;
  backShares: Float32Array;
}

/** The matrix is the same for any number of them. */
const MAX_BANDS = 16;

/**
 * Estimates the form factors with rays. Tile i shoots d[i] rays for each m², and each hit on tile j adds
 * 1 / (d[i] + d[j]) to both G[i][j] and G[j][i]. That is unbiased for any densities, which `layers` steer.
 */
export async function estimateFormFactors(
  kernel: Kernel,
  sampled: SampledScene,
  tiles: Pick<Hits, 'patches' | 'sky'>,
  layers: readonly LitLayer[],
  { effort, seed }: Sampling,
): Promise<FormFactors> {
  const { arena } = kernel;
  const { count } = tiles.patches;
  const shot = allocateHits(arena, sampled, tiles, await countTileRays(kernel, sampled, tiles.patches, layers, effort));
  await shoot(kernel, sampled, shot, evenAim(arena, shot), seed);
  const hits = await readHits(shot);

  const entries = countEntries(hits.rows);
  const matrix = {
    size: count,
    starts: arena.array(Int32Array, count + 1),
    ends: arena.array(Int32Array, count),
    columns: arena.uncleared(Int32Array, 2 * entries),
    values: arena.uncleared(Float32Array, 2 * entries),
    diagonal: arena.array(Float64Array, count),
    tinted: hits.rows.tinted,
    tints: arena.array(Int32Array, hits.rows.tinted * 2 * entries),
  };
  const shares = { frontShares: arena.array(Float32Array, count), backShares: arena.array(Float32Array, count) };
  await arena.scope(async () => {
    const bands = Math.min(MAX_BANDS, kernel.workers.threads);
    const places = arena.array(Int32Array, bands * count);
    const hints = arena.array(Int32Array, kernel.workers.limit * count);
    const assembly = { size: count, areas: tiles.patches.weights, ...shares, bands, places, hints };
    const data = { hits: hits.rows, rows: matrix, assembly };
    await jobs.countHitsOn(kernel, bands, data);
    await jobs.layOutRows(kernel, 1, data);
    await jobs.transposeHits(kernel, bands, data);
    await jobs.assembleRow(kernel, count, data);
  });
  const [spacious, within, inGap] = [0, 1, 2].map(() => arena.array(Uint8Array, count));
  const rooms = { spacious, within, inGap };
  const data = { ...sampled, ...tiles, hits: hits.rows, assembly: shares, rooms };
  await jobs.judgeSpace(kernel, count, data);
  await jobs.judgeRoom(kernel, count, data);
  return { matrix, hits, rooms, ...shares };
}
