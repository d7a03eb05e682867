import { type Data, DIM, jobs, OCTAVES } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { SampledScene } from '../atlas/texels.js';
import type { Hits } from '../matrix/hemisphere.js';

/** A room has this share of the texels, or else this many. */
const ROOM = { share: 0.01, texels: 5000 };

/**
 * The share of the scene's mean light below which noise does not matter. That is no more than the dimmest room gets,
 * since eyes and cameras adapt to a cellar though the sun shines outside.
 */
export async function findDarkness(
  kernel: Kernel,
  sampled: SampledScene,
  { patches, rows: hits }: Hits,
  light: Pick<Data, 'guidance'> & { aim: Pick<Data['aim'], 'survey'> },
): Promise<number> {
  const texels = kernel.arena.array(Int32Array, OCTAVES + 1);
  await jobs.measureDimness(kernel, patches.count, { ...sampled, patches, hits, ...light, dimness: { texels } });
  const room = Math.min(ROOM.texels, ROOM.share * patches.first[patches.count]);
  let octave = OCTAVES;
  for (let dimmer = texels[octave]; octave > DIM && dimmer < room; ) dimmer += texels[--octave];
  return 2 ** -octave;
}
