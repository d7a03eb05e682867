import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Neighbourhood } from './neighbours.js';

/** Fits in a row that make the wide smoothing. Its radius grows with their square root. */
const WIDE_FITS = 4;
/** Detail is dropped altogether where its power is at most this times that of its noise. */
const SIGNIFICANCE = 0.9;

/** Smooths a vector for each cell over the cell's neighbours. Each result lasts only until the next call. */
export class Smoother {
  /** The kernel's `smoothing`: the input, and the planes that were last fitted to it. */
  readonly arrays: { means: Float32Array; values: Float32Array; slopes: Float32Array };
  readonly #kernel: Kernel;
  readonly #neighbourhood: Neighbourhood;

  constructor(kernel: Kernel, neighbourhood: Neighbourhood) {
    const { count } = neighbourhood.patches;
    const [means, values, slopes] = [1, 1, 2].map((size) => kernel.arena.vectors(size * count));
    this.arrays = { means, values, slopes };
    this.#kernel = kernel;
    this.#neighbourhood = neighbourhood;
  }

  #run(job: 'blurCell' | 'fitCell'): Promise<void> {
    return jobs[job](this.#kernel, this.#neighbourhood.patches.count, {
      ...this.#neighbourhood,
      smoothing: this.arrays,
    });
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
  async fit(input: Float32Array | Float64Array, times = 1): Promise<Float32Array> {
    const { means, values } = this.arrays;
    for (let round = 0; round < 2 * times; round++) {
      if (round === times) addBack(means, input, values);
      else means.set(round === 0 ? input : values);
      await this.#run('fitCell');
    }
    return values;
  }
}

function addBack(result: Float32Array, original: ArrayLike<number>, smoothed: Float32Array): void {
  for (let i = 0; i < result.length; i++) result[i] = 2 * original[i] - smoothed[i];
}

/** For each cell, as the first two of four numbers: the relative power of its detail, and of the noise in that. */
function powerOfDetail(means: Float64Array, wide: Float32Array): Float32Array {
  const power = new Float32Array(means.length);
  for (let i = 0; i < power.length; i += 4) {
    const level = Math.abs(wide[i] + wide[i + 1] + wide[i + 2]) + 1e-30;
    const detail =
      Math.abs(means[i] - wide[i]) + Math.abs(means[i + 1] - wide[i + 1]) + Math.abs(means[i + 2] - wide[i + 2]);
    power[i] = Math.min(1, (detail / level) ** 2);
    power[i + 1] = Math.min(1, ((means[i + 3] - wide[i + 3]) / level) ** 2);
  }
  return power;
}

/**
 * Lessens the noise in the cells' means, whose fourth lane is a sample of that noise. What a wide smoothing would
 * take from them is kept only where it stands out from the noise, much as in a Wiener filter. So a bare wall is
 * smoothed widely, and a contact shadow not at all.
 */
export async function denoise(smoother: Smoother, means: Float64Array): Promise<void> {
  const wide = (await smoother.fit(means, WIDE_FITS)).slice();
  const power = await smoother.blur(await smoother.blur(powerOfDetail(means, wide)));
  for (let i = 0; i < means.length; i += 4) {
    const ratio = Math.min(1, (SIGNIFICANCE * power[i + 1]) / (power[i] + 1e-30));
    for (let k = i; k < i + 3; k++) means[k] -= ratio * ratio * ratio * (means[k] - wide[k]);
  }
}
