// Behind a shut door, few samples find the virtual lights in its cracks among all those beyond it. But what one tile
// finds, the tiles that see it can follow. So those lights become known throughout the room in a few rounds.
import { GUIDED_SAMPLES, jobs, MAX_GUIDES } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Sampling } from '../../model/effort.js';
import { placesBetween } from '../atlas/sums.js';
import type { SampledScene } from '../atlas/texels.js';
import type { Hits } from '../matrix/hemisphere.js';
import type { Scouted } from './scouts.js';

/** A tile scouts again if it would be this many times brighter with nothing in the lights' way. */
const LEAST_SHADE = 30;
const ROUNDS = 3;

/** Has the most deeply shaded tiles of one layer scout again, as many as the budget of shadow rays allows. */
export function rescoutShadedTiles(
  kernel: Kernel,
  sampled: SampledScene,
  { patches, rows }: Hits,
  layer: Scouted,
  { effort, seed }: Sampling,
): Promise<void> {
  const [{ arena }, { shade }] = [kernel, layer.scouts];
  const most = effort.virtualSamples / (ROUNDS * GUIDED_SAMPLES);
  const deep = placesBetween(shade, LEAST_SHADE, Infinity);
  if (deep.length > most) deep.sort((a, b) => shade[b] - shade[a]);
  return arena.scope(async () => {
    const tiles = arena.copy(Int32Array, deep.subarray(0, most));
    const [counts, guides] = [1, MAX_GUIDES].map((size) => arena.uncleared(Int32Array, size * tiles.length));
    const data = { ...sampled, ...layer, patches, hits: rows, shaded: { tiles, counts, guides } };
    for (let round = 1; round <= ROUNDS; round++) {
      const random = { seed: ~(seed + round) };
      await jobs.poolSightings(kernel, tiles.length, { ...data, random });
      await jobs.rescoutTile(kernel, tiles.length, { ...data, random });
    }
  });
}
