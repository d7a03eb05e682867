import type { Arena } from '../../compute/arena.js';
import { type Data, jobs, TINTS } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Patches } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import type { Sources } from '../lights/layers.js';
import type { SkyGrid } from '../lights/sky.js';
import type { SparseRows } from './sparse-rows.js';

/**
 * Where the cosine-distributed rays of some patches went: a row for each patch, which counts its rays by target.
 * The targets are the same patches, then one for all back faces, then the bins of the sky.
 */
export interface Hits {
  patches: Patches;
  sky: SkyGrid;
  targets: number;
  /** A row has room for exactly as many entries as it had rays. */
  rows: SparseRows;
}

export function allocateHits(
  arena: Arena,
  { materials }: SampledScene,
  { patches, sky }: Pick<Hits, 'patches' | 'sky'>,
  raysOf: (patch: number) => number,
): Hits {
  const starts = arena.array(Int32Array, patches.count + 1);
  let total = 0;
  for (let patch = 0; patch < patches.count; patch++) {
    total += Math.round(raysOf(patch));
    starts[patch + 1] = total;
  }
  const tinted = Number((materials.optics & TINTS) !== 0);
  const rows = {
    size: patches.count,
    starts,
    ends: arena.array(Int32Array, patches.count),
    columns: arena.array(Int32Array, total),
    values: arena.array(Float32Array, total),
    tinted,
    tints: arena.array(Int32Array, tinted * total),
  };
  const targets = patches.count + 1 + sky.rows * sky.columns;
  return { patches, sky, targets, rows };
}

/** What a job needs to make rows of this many targets. */
export function allocateRowIndex({ arena, workers }: Kernel, targets: number): Data['rowIndex'] {
  return { size: 2 * targets, slots: arena.array(Int32Array, 2 * targets * workers.limit) };
}

/**
 * Fills the rows of some hits. A GPU goes on with that after this has returned, so the threads can do other work:
 * await `traced` before the rows are read, and before anything that they are made from is freed.
 */
export async function shoot(
  kernel: Kernel,
  sampled: SampledScene,
  hits: Hits,
  aim: Omit<Data['shooting'], 'heaviest'>,
  seed: number,
): Promise<{ traced?: Promise<void> }> {
  const { arena, device, onProgress } = kernel;
  const { count } = hits.patches;
  const data = { ...sampled, ...hits, shooting: aim, random: { seed } };
  if (!device) {
    const run = (): Promise<void> =>
      jobs.shootPatch(kernel, count, { ...data, rowIndex: allocateRowIndex(kernel, hits.targets) }, { long: true });
    await arena.scope(run);
    return {};
  }
  const shooting = { ...aim, heaviest: arena.array(Float32Array, count) };
  await jobs.findHeaviest(kernel, count, { ...data, shooting });
  const work = { starts: hits.rows.starts, byRay: ['rows.columns', 'rows.values', 'rows.tints'], onProgress };
  const traced = device.trace('hemisphere', { ...data, shooting }, work);
  traced.catch(() => {});
  return { traced };
}

/** Adds the radiosity of a sky and of broad emitters to a table of four numbers a target. */
export function addGlow<Table extends Float32Array | Float64Array>(
  table: Table,
  { triangles }: SampledScene,
  patches: Patches,
  { sky, broad }: Pick<Sources, 'sky' | 'broad'>,
): Table {
  for (let i = 0; i < sky.length; i++) table[4 * (patches.count + 1 + Math.floor(i / 3)) + (i % 3)] += sky[i];
  const materials = new Set(broad.map(({ material }) => material));
  for (let surface = 0; surface < triangles.firstTriangle.length - 1; surface++) {
    if (!materials.has(triangles.material[triangles.firstTriangle[surface]])) continue;
    const [start, end] = patches.firstOfSurface.subarray(surface, surface + 2);
    for (let i = 4 * start; i < 4 * end; i++) table[i] += Math.PI * patches.emissions[i];
  }
  return table;
}

/** Takes the radiosity of every target to the irradiance of every patch, as vectors in the arena. */
export async function collect(
  kernel: Kernel,
  { rows }: Hits,
  radiosity: Float32Array,
  irradiance = kernel.arena.vectors(rows.size),
): Promise<Float32Array> {
  await jobs.collectRow(kernel, rows.size, { rows, collection: { radiosity, irradiance } });
  return irradiance;
}

/** The mean, over each patch's rays, of a table whose lanes are no colours, and so take no tint. */
export function collectUntinted(kernel: Kernel, hits: Hits, table: Float32Array): Promise<Float32Array> {
  return collect(kernel, { ...hits, rows: { ...hits.rows, tinted: 0 } }, table);
}
