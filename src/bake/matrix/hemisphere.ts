import type { Arena } from '../../compute/arena.js';
import { type Data, jobs, TINTS, VIEWS } from '../../compute/boundary.js';
import type { Traced } from '../../compute/device.js';
import type { Kernel } from '../../compute/kernel.js';
import { sumUp } from '../atlas/groups.js';
import type { Patches } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import { surfacesOf } from '../lights/emitters.js';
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
  /** On a GPU, the rows are filled there. They need room in the arena only if they are to be read back. */
  traced?: Promise<Traced>;
}

/** Where some patches send the rays that leave their spirals. */
export type Toward = Pick<Data, 'openings' | 'views'>;

/** How some patches shoot. */
export type Aim = Toward & { shooting: Omit<Data['shooting'], 'heaviest'> };

export function allocateViews(arena: Arena, patches: number): Data['views'] {
  return { openings: arena.array(Int32Array, VIEWS * patches), shares: arena.array(Float32Array, VIEWS * patches) };
}

export function noOpenings(arena: Arena): Toward {
  return {
    openings: { count: 0, boxes: arena.vectors(0), glares: arena.vectors(0), points: arena.vectors(0) },
    views: allocateViews(arena, 0),
  };
}

/** Every ray then counts as 1. */
export function evenAim(arena: Arena, { patches, targets }: Hits): Aim {
  const shooting = {
    leans: arena.vectors(patches.count),
    centered: arena.array(Uint8Array, patches.count),
    signed: 0,
    radii: arena.array(Float32Array, targets),
  };
  return { shooting, ...noOpenings(arena) };
}

/** Room for each patch's number of `rays`. */
export function allocateHits(
  arena: Arena,
  { materials }: SampledScene,
  { patches, sky }: Pick<Hits, 'patches' | 'sky'>,
  rays: ArrayLike<number>,
  withRoom = true,
): Hits {
  const starts = arena.array(Int32Array, patches.count + 1);
  starts.set(rays, 1);
  const total = sumUp(starts);
  const room = withRoom ? total : 0;
  const tinted = Number((materials.optics & TINTS) !== 0);
  const rows = {
    size: patches.count,
    starts,
    ends: arena.array(Int32Array, patches.count),
    columns: arena.uncleared(Int32Array, room),
    values: arena.uncleared(Float32Array, room),
    tinted,
    tints: arena.array(Int32Array, tinted * room),
  };
  const targets = patches.count + 1 + sky.rows * sky.columns;
  return { patches, sky, targets, rows };
}

/**
 * Fills the rows of some hits. A GPU goes on with that after this has returned, so the threads can do other work:
 * await `hits.traced` before anything that they are made from is freed.
 */
export async function shoot(kernel: Kernel, sampled: SampledScene, hits: Hits, aim: Aim, seed: number): Promise<void> {
  const { arena, device, onProgress } = kernel;
  const { count } = hits.patches;
  const data = { ...sampled, ...hits, ...aim, random: { seed } };
  if (!device) return jobs.shootPatch(kernel, count, data, { long: true });
  const shooting = { ...aim.shooting, heaviest: arena.array(Float32Array, count) };
  await jobs.findHeaviest(kernel, count, { ...data, shooting });
  const byRay = ['rows.columns', 'rows.values', ...(hits.rows.tinted ? ['rows.tints'] : [])];
  hits.traced = device.trace('hemisphere', { ...data, shooting }, { starts: hits.rows.starts, byRay, onProgress });
  hits.traced.catch(() => {});
}

/** Brings rows that are on a GPU into the arena. */
export async function readHits({ traced, ...hits }: Hits): Promise<Hits> {
  await (await traced)?.read();
  return hits;
}

/** Adds the radiosity of a sky and of broad emitters to a table of four numbers a target. */
export function addGlow(
  table: Float32Array,
  sampled: SampledScene,
  patches: Patches,
  { sky, broad }: Pick<Sources, 'sky' | 'broad'>,
): Float32Array {
  for (let i = 0; i < sky.length; i++) table[4 * (patches.count + 1 + Math.floor(i / 3)) + (i % 3)] += sky[i];
  for (const surface of surfacesOf(sampled, broad)) {
    const [start, end] = patches.firstOfSurface.subarray(surface, surface + 2);
    for (let i = 4 * start; i < 4 * end; i++) table[i] += Math.PI * patches.emissions[i];
  }
  return table;
}

/** Takes the radiosity of every target to the irradiance of every patch, as vectors in the arena. */
export async function collect(
  kernel: Kernel,
  { rows, traced }: Hits,
  radiosity: Float32Array,
  irradiance = kernel.arena.vectors(rows.size),
): Promise<Float32Array> {
  const data = { rows, collection: { radiosity, irradiance } };
  await (traced ? (await traced).sum('collect', data) : jobs.collectRow(kernel, rows.size, data));
  return irradiance;
}

/** The mean, over each patch's rays, of a table whose lanes are no colours, and so take no tint. */
export function collectUntinted(kernel: Kernel, hits: Hits, table: Float32Array): Promise<Float32Array> {
  return collect(kernel, { ...hits, rows: { ...hits.rows, tinted: 0 } }, table);
}
