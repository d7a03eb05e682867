// Sends rays from dim tiles, and finds where those that glimpse something far brighter are pinched.
import type { Arena } from '../../compute/arena.js';
import { BLINDING, type Data, jobs, SCOUTED } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { vectorAt } from '../../model/geometry/vector.js';
import { largestOf } from '../../model/percentiles.js';
import { sumUp } from '../atlas/groups.js';
import { placesBetween } from '../atlas/sums.js';
import type { SampledScene } from '../atlas/texels.js';
import { evenAim, type Hits } from '../matrix/hemisphere.js';
import { type Pinch, thin } from './pinches.js';

/** The tiles' rays, with their seed; and each layer that has any light. */
export type Search = SampledScene & Hits & Pick<Data, 'random'> & { glooms: Data['gloom'][] };

/**
 * The contrast at which a ray is dazzled, and the widest that it may then be pinched. At less contrast, a spiral covers
 * a window evenly enough; but it finds the gaps between slats only by chance.
 */
const WINDOW = { contrast: 40, widest: 0.3 };
const SLATS = { contrast: 12, widest: 0.02 };
/** The most tiles that take part in a round, in each layer. */
const MAX_SEEKERS = 5000;
/** A very dim tile sends this share of its contrast with the brightest thing as rays, within a budget for all. */
const PROSPECT_RAYS = { share: 0.2, all: 1e6 };
/** Rays from a tile to an opening: as many as this budget for a round allows, within a range. */
const SCOUT_RAYS = { all: 100_000, least: 12, most: 96 };

/** Room for a ray from each of these tiles, or from an even spread of the `most` of them. */
export function allocateGlimpses(arena: Arena, from: Int32Array, most: number, openings: number): Data['glimpses'] {
  const tiles = arena.copy(Int32Array, thin(from, most));
  const count = tiles.length;
  const texels = arena.array(Int32Array, count);
  const [shares, glares] = [0, 1].map(() => arena.array(Float32Array, count));
  const each = Math.floor(SCOUT_RAYS.all / (count * Math.min(SCOUTED, openings)));
  const rays = Math.max(SCOUT_RAYS.least, Math.min(SCOUT_RAYS.most, each));
  return { tiles, rays, shares, glares, texels, directions: arena.vectors(count) };
}

/** Has `send` find the glimpses of some tiles in one layer, and gives where those are pinched. */
export function seek(
  kernel: Kernel,
  search: Search,
  { tiles, openings = 1, widest = WINDOW.widest }: { tiles: Int32Array; openings?: number; widest?: number },
  send: (count: number, glimpses: Data['glimpses']) => Promise<void>,
): Promise<Pinch[]> {
  return kernel.arena.scope(async () => {
    const glimpses = allocateGlimpses(kernel.arena, tiles, MAX_SEEKERS, openings);
    const count = glimpses.tiles.length;
    const points = kernel.arena.vectors(count);
    await send(count, glimpses);
    await jobs.pinchRay(kernel, count, { ...search, glimpses, pinches: { points, widest } });
    const pinches: Pinch[] = [];
    for (let i = 0; i < count; i++) {
      if (points[4 * i + 3] === 0) continue;
      const area = (search.patches.weights[glimpses.tiles[i]] * glimpses.shares[i] * tiles.length) / count;
      pinches.push({ point: vectorAt(points, i, 4), distance: points[4 * i + 3], area, glare: glimpses.glares[i] });
    }
    return pinches;
  });
}

/** The first pinches of a layer: of the tiles' own rays, and of more from those so dim that a crack could light them. */
export async function prospect(kernel: Kernel, search: Search, gloom: Data['gloom']): Promise<Pinch[]> {
  const { arena } = kernel;
  const { ambient, contrasts, glare } = gloom;
  const recall = (tiles: Int32Array, starts: Int32Array, glare: Float32Array, dazzle = WINDOW): Promise<Pinch[]> =>
    seek(kernel, search, { tiles, ...dazzle }, (count, glimpses) => {
      const rows = { ...search.rows, starts };
      return jobs.recallGlimpse(kernel, count, {
        ...search,
        ...evenAim(arena, search),
        rows,
        gloom: { ambient, glare },
        dazzle,
        glimpses,
      });
    });
  const brightest = largestOf(glare);
  const blinded = placesBetween(ambient, 0, brightest / BLINDING);
  const most = PROSPECT_RAYS.all / Math.min(MAX_SEEKERS, blinded.length);
  const starts = arena.array(Int32Array, ambient.length + 1);
  for (const tile of blinded) starts[tile + 1] = Math.min(most, (PROSPECT_RAYS.share * brightest) / ambient[tile]);
  sumUp(starts);
  const own = search.rows.starts;
  const plain = await recall(placesBetween(contrasts, WINDOW.contrast, Infinity), own, glare);
  const faint = await recall(placesBetween(contrasts, SLATS.contrast, WINDOW.contrast), own, glare, SLATS);
  // Most of what lies just beyond a crack is bright tiles, and a ray to one shows the crack as well as any.
  return plain.concat(faint, await recall(blinded, starts, gloom.radiosity));
}
