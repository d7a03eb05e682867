import { type Data, jobs, VIEWS } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { sumOf } from '../atlas/sums.js';
import type { SampledScene } from '../atlas/texels.js';
import type { FormFactors } from '../matrix/form-factors.js';
import { allocateHits, evenAim, type Hits, type Toward } from '../matrix/hemisphere.js';
import { findViews, searchOpenings } from './search.js';

/** The small openings that dim tiles get their light through, and their views of them. */
export interface Openings extends Toward {
  /** The tiles' rays anew, with some toward those. They measure that light far better, but are no whole counts. */
  hits: Hits;
}

/** Openings are not worth solving again for unless they give as much as all the light of so many tiles, or of this share. */
const WORTH = { tiles: 8, share: 0.001 };

async function measureGloom(
  kernel: Kernel,
  { hits, rooms }: FormFactors,
  roughLight: Data['roughLight'],
): Promise<Data['gloom']> {
  const { patches, rows, targets } = hits;
  const [radiosity, glare, ambient, contrasts] = [targets, targets, patches.count, patches.count].map((length) =>
    kernel.arena.array(Float32Array, length),
  );
  const gloom = { radiosity, glare, ambient, contrasts };
  await jobs.measureGlare(kernel, targets, { patches, roughLight, gloom });
  await jobs.measureGloom(kernel, patches.count, { rows, rooms, roughLight, gloom });
  return gloom;
}

/** The tiles' rays, with twice as many anew for those that have a view. */
async function reshoot(kernel: Kernel, sampled: SampledScene, hits: Hits, toward: Toward, seed: number): Promise<Hits> {
  const { starts, ends } = hits.rows;
  const rays = ends.map(
    (_, tile) => (starts[tile + 1] - starts[tile]) * (toward.views.shares[VIEWS * tile] > 0 ? 2 : 1),
  );
  const again = allocateHits(kernel.arena, sampled, hits, rays);
  await kernel.arena.scope(() => {
    const aim = { ...evenAim(kernel.arena, hits), ...toward };
    return jobs.reshootTile(kernel, rays.length, { ...sampled, ...again, ...aim, hits: hits.rows, random: { seed } });
  });
  return again;
}

/** Gives nothing unless some matter in one of the layers. `seed` is that of the tiles' rays. */
export async function findOpenings(
  kernel: Kernel,
  sampled: SampledScene,
  formFactors: FormFactors,
  layers: readonly Data['roughLight'][],
  seed: number,
): Promise<Openings | undefined> {
  const { hits } = formFactors;
  const glooms: Data['gloom'][] = [];
  for (const light of layers) if (light.mean > 0) glooms.push(await measureGloom(kernel, formFactors, light));
  const search = { ...sampled, ...hits, glooms, random: { seed } };
  const list = await searchOpenings(kernel, search);
  if (list.length === 0) return undefined;
  const toward = await findViews(kernel, search, list);
  if (sumOf(toward.views.shares) < Math.min(WORTH.tiles, WORTH.share * hits.patches.count)) return undefined;
  return { ...toward, hits: await reshoot(kernel, sampled, hits, toward, ~seed) };
}
