import type { Kernel } from '../parallel/kernel.js';
import type { Cells } from './cells.js';
import type { Patches } from './patches.js';

const T = JSON.parse(process.env.TUNE ?? '{}');
/** Each level is made from the one before by this many fits, so it is about twice as wide. */
const LEVELS: number[] = T.levels ?? [5];
/** A band is dropped where its power is below this many times that of the noise in it. */
const SIGNIFICANCE = T.sig ?? 0.9;

/** Smooths a vector for each cell over the cell's neighbours. Each result lasts only until the next call. */
export class Smoother {
  /** The kernel's `smoothing`: the input, and the planes that were last fitted to it. */
  readonly arrays: { means: Float32Array; values: Float32Array; slopes: Float32Array };
  readonly #run: (job: string) => Promise<void>;

  constructor(kernel: Kernel, patches: Patches, { neighbours, shapes }: Pick<Cells, 'neighbours' | 'shapes'>) {
    const [means, values, slopes] = [1, 1, 2].map((size) => kernel.arena.vectors(size * patches.count));
    this.arrays = { means, values, slopes };
    this.#run = (job) => kernel.run(job, patches.count, { patches, neighbours, shapes, smoothing: this.arrays });
  }

  async blur(input: ArrayLike<number>): Promise<Float32Array> {
    this.arrays.means.set(input);
    await this.#run('blurCell');
    return this.arrays.values;
  }

  /**
   * Fits planes `times` over. That flattens peaks and troughs; so what it took is added back, and all fitted again,
   * which keeps them (Tukey's twicing).
   */
  async fit(input: ArrayLike<number>, times = 1): Promise<Float32Array> {
    const { means, values } = this.arrays;
    const original = Float32Array.from(input);
    for (let round = 0; round < 2 * times; round++) {
      if (round === times) for (let i = 0; i < means.length; i++) means[i] = 2 * original[i] - values[i];
      else means.set(round === 0 ? original : values);
      await this.#run('fitCell');
    }
    return values;
  }
}

/**
 * Removes the noise from the cells' means, whose fourth lane is a sample of that noise. The means are split into
 * bands of ever wider smoothing, and each band is kept only where it stands out from its own noise, as in a Wiener
 * filter. So a bare wall is smoothed widely, and a contact shadow hardly at all.
 */
export async function denoise(smoother: Smoother, means: ArrayLike<number>): Promise<Float32Array> {
  const result = Float32Array.from(means);
  let finer: Float32Array = result.slice();
  for (const fits of LEVELS) {
    const coarser = (await smoother.fit(means, fits)).slice();
    const power = new Float32Array(result.length);
    for (let i = 0; i < power.length; i += 4) {
      const level = Math.abs(coarser[i] + coarser[i + 1] + coarser[i + 2]) + 1e-30;
      const band =
        Math.abs(finer[i] - coarser[i]) +
        Math.abs(finer[i + 1] - coarser[i + 1]) +
        Math.abs(finer[i + 2] - coarser[i + 2]);
      power[i] = Math.min(1, (band / level) ** 2);
      power[i + 1] = Math.min(1, ((finer[i + 3] - coarser[i + 3]) / level) ** 2);
    }
    const pooled = await smoother.blur(await smoother.blur(power));
    for (let i = 0; i < result.length; i += 4) {
      const ratio = Math.min(1, (SIGNIFICANCE * pooled[i + 1]) / (pooled[i] + 1e-30));
      const dropped = ratio * ratio * ratio;
      for (let k = i; k < i + 3; k++) result[k] -= dropped * (finer[k] - coarser[k]);
    }
    finer = coarser;
  }
  return result;
}
