import { type BakeCache, computeBake } from '../bake/pipeline.js';
import type { Kernel } from '../compute/kernel.js';
import { loadKernel } from '../compute/node/load-kernel.js';
import { withWorkers } from '../compute/node/thread-pool.js';
import type { Workers } from '../compute/workers.js';
import type { Bake } from '../model/bake.js';
import { InputError } from '../model/errors.js';
import type { Scene } from '../model/scene.js';
import { type Activity, postActivity } from '../store/activity.js';
import { adaptLayout } from './reuse.js';
import { type BakeOptions, runBake } from './run-bake.js';
import { WatchedFiles } from './watched-files.js';

export interface WatchOptions extends BakeOptions {
  /** `reused` tells whether the charts and the matrix of the bake before were. */
  onBake: (bake: Bake, reused: boolean) => void;
  /** A save that cannot be baked. The last good bake stays as it is, and watching goes on. */
  onError: (error: Error) => void;
}

/** Cells that are traced anew leave the old ones behind. Once memory has grown by this factor, all is made afresh. */
const MAX_GROWTH = 2;

/** What a bake leaves behind. */
interface Previous {
  kernel: Kernel;
  cache: BakeCache;
  scene: Scene;
  maxBytes: number;
}

/** Bakes one scene again and again, keeping what it can from each bake for the next. */
class Rebaker {
  readonly #workers: Workers;
  #last?: Previous;
  #exposure?: number;
  readonly #files: WatchedFiles;

  constructor(workers: Workers, files: WatchedFiles) {
    this.#workers = workers;
    this.#files = files;
  }

  async bake(file: string, options: WatchOptions): Promise<[bake: Bake, reused: boolean]> {
    let reused: Previous | undefined;
    const bake = await runBake(file, options, this.#workers, async (scene, stages, device) => {
      this.#files.add(scene.files);
      reused = await this.#takeLast(scene);
      const [kernel, cache] = [reused?.kernel ?? (await loadKernel(this.#workers)), reused?.cache ?? {}];
      kernel.device = device;
      const { cells } = cache;
      const compute = (): Promise<Bake> => computeBake(kernel, scene, options, stages, cache);
      const computed = await kernel.arena.scope(compute, () => cache.cells !== cells);
      this.#last = { kernel, cache, scene, maxBytes: reused?.maxBytes ?? MAX_GROWTH * kernel.arena.usedBytes };
      return { ...computed, exposure: this.#exposure };
    });
    // A black bake says nothing of the exposure that a lit one needs.
    if (bake.lighting.tiles.some((value) => value > 0)) this.#exposure = bake.exposure;
    return [bake, reused !== undefined];
  }

  /** What the last bake left, if it can serve this scene. It is forgotten, since a failure may leave it half made. */
  async #takeLast(scene: Scene): Promise<Previous | undefined> {
    const last = this.#last;
    this.#last = undefined;
    if (!last?.cache.layout || last.kernel.arena.usedBytes >= last.maxBytes) return undefined;
    return (await adaptLayout(last.kernel, last.cache.layout, last.scene, scene)) ? last : undefined;
  }
}

/**
 * Bakes a scene, and again whenever one of its files is saved, until `options.signal` aborts. When only lights,
 * colours or cameras changed, the charts, the matrix and the gather's rays are reused. The exposure is kept throughout.
 */
export async function watchBake(file: string, options: WatchOptions): Promise<void> {
  let folder = typeof options.out === 'string' ? options.out : undefined;
  const post = (activity?: Activity): void => {
    if (folder !== undefined) postActivity(folder, activity);
  };
  const watch = async (workers: Workers): Promise<never> => {
    const files = new WatchedFiles();
    const rebaker = new Rebaker(workers, files);
    files.add([file]);
    while (true) {
      post({ state: 'baking' });
      await rebaker.bake(file, options).then(
        ([bake, reused]) => {
          post();
          if (typeof options.out === 'function') folder = options.out(bake.name);
          options.onBake(bake, reused);
        },
        (error) => {
          options.signal?.throwIfAborted();
          if (error instanceof InputError) files.add(error.problems.flatMap(({ place }) => place?.file ?? []));
          post({ state: 'failed', message: error.message });
          options.onError(error);
        },
      );
      await files.nextSave(options.signal);
    }
  };
  await withWorkers(options, watch)
    .finally(post)
    .catch((error) => {
      if (!options.signal?.aborted) throw error;
    });
}
