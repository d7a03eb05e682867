import { withWorkers } from '../compute/node/thread-pool.js';
import type { WorkerOptions } from '../compute/workers.js';
import type { Bake } from '../model/bake.js';
import type { SaveOptions } from '../store/save-bake.js';
import type { PackOptions } from './pack-bake.js';

/** Reads the bake in a folder, whole: fit to preview, to relight and to write again. */
export function readBake(folder: string, options: WorkerOptions = {}): Promise<Bake> {
  return withWorkers(options, async (workers) => (await import('../store/load-bake.js')).loadBake(folder, workers));
}

/** Writes a bake in place of any in `folder`. If it fails, that one is left whole. */
export function writeBake(bake: Bake, folder: string, options: SaveOptions & WorkerOptions = {}): Promise<void> {
  return withWorkers(options, async (workers) =>
    (await import('../store/save-bake.js')).saveBake(bake, folder, options, workers),
  );
}

/**
 * The bytes of one GLB that holds all that a page needs of a bake, for `loadBake`.
 *
 * @example
 * await writeFile('public/study.glb', await packBake(await readBake('bake-output/study')));
 */
export function packBake(bake: Bake, options: PackOptions & WorkerOptions = {}): Promise<Uint8Array> {
  return withWorkers(options, async (workers) => (await import('./pack-bake.js')).encodePack(bake, options, workers));
}
