import { Kernel } from '../compute/kernel.js';
import { withWorkers } from '../compute/node/thread-pool.js';
import type { Workers } from '../compute/workers.js';
import type { Bake } from '../model/bake.js';
import { InputError } from '../model/errors.js';
import type { Scene } from '../model/scene.js';
import { adaptLayout } from './reuse.js';
import { type BakeOptions, runBake, type Workshop } from './run-bake.js';
import { WatchedFiles } from './watched-files.js';

export interface WatchOptions extends BakeOptions {
  /** `reused` tells whether the charts and the matrix of the bake before were. */
  onBake: (bake: Bake, reused: boolean) => void;
  /** A save that cannot be baked. The last good bake stays as it is, and watching goes on. */
  onError: (error: Error) => void;
}

/** Cells that are traced anew leave the old ones behind. Once memory has grown by this factor, all is made afresh. */
const MAX_GROWTH = 2;

/** Bakes one scene again and again, keeping what it can from each bake for the next. */
class Rebaker {
  readonly #workers: Workers;
  #last?: { workshop: Workshop; scene: Scene; maxBytes: number };
  #exposure?: number;
  readonly #files: WatchedFiles;

  constructor(workers: Workers, files: WatchedFiles) {
    this.#workers = workers;
    this.#files = files;
  }

  async bake(file: string, options: WatchOptions): Promise<[bake: Bake, reused: boolean]> {
    let finish = (): boolean => false;
    const bake = await runBake(file, options, this.#workers, async (scene) => {
      this.#files.add(scene.files);
      // From here on, a failure may leave the workshop half made.
      const last = this.#last;
      this.#last = undefined;
      const reused = last && (await this.#adapt(last, scene)) ? last : undefined;
      const workshop = reused?.workshop ?? { kernel: new Kernel(this.#workers), kept: {} };
      const { kernel, kept } = workshop;
      const [free, cells] = [kernel.arena.mark(), kept.cells];
      finish = (): boolean => {
        if (kept.cells === cells) free();
        this.#last = { workshop, scene, maxBytes: reused?.maxBytes ?? MAX_GROWTH * kernel.arena.usedBytes };
        return reused !== undefined;
      };
      return { ...workshop, exposure: this.#exposure };
    });
    // A black bake says nothing of the exposure that a lit one needs.
    if (bake.lighting.tiles.some((value) => value > 0)) this.#exposure = bake.exposure;
    return [bake, finish()];
  }

  async #adapt(last: { workshop: Workshop; scene: Scene; maxBytes: number }, scene: Scene): Promise<boolean> {
    const { kernel, kept } = last.workshop;
    return (
      !!kept.layout && kernel.arena.usedBytes < last.maxBytes && adaptLayout(kernel, kept.layout, last.scene, scene)
    );
  }
}

/**
 * Bakes a scene, and again whenever one of its files is saved, until `options.signal` aborts. When only lights,
 * colours or cameras changed, the charts, the matrix and the gather's rays are reused. The exposure is kept throughout.
 */
export async function watchBake(file: string, options: WatchOptions): Promise<void> {
  const watch = async (workers: Workers): Promise<never> => {
    const files = new WatchedFiles();
    const rebaker = new Rebaker(workers, files);
    files.add([file]);
    while (true) {
      await rebaker.bake(file, options).then(
        (result) => options.onBake(...result),
        (error) => {
          options.signal?.throwIfAborted();
          if (error instanceof InputError) files.add(error.problems.flatMap(({ place }) => place?.file ?? []));
          options.onError(error);
        },
      );
      await files.nextSave(options.signal);
    }
  };
  await withWorkers(options, watch).catch((error) => {
    if (!options.signal?.aborted) throw error;
  });
}
