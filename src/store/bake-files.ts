import { type WorkerOptions, withWorkers } from '../parallel/workers.js';
import type { Bake } from '../result/bake.js';
import type { SaveOptions } from './save-bake.js';

/** Reads the bake in a folder, whole: fit to preview, to relight and to write again. */
export function readBake(folder: string, options: WorkerOptions = {}): Promise<Bake> {
  return withWorkers(options, async (workers) => (await import('./load-bake.js')).loadBake(folder, workers));
}

/** Writes a bake in place of any in `folder`. If it fails, that one is left whole. */
export function writeBake(bake: Bake, folder: string, options: SaveOptions & WorkerOptions = {}): Promise<void> {
  return withWorkers(options, async (workers) =>
    (await import('./save-bake.js')).saveBake(bake, folder, options, workers),
  );
}
