import { type Data, jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { SampledScene } from '../atlas/texels.js';
import type { Neighbourhood } from './neighbours.js';

export type Planes = Data['planes'];

/** The scales at which noise is dropped, as fits in a row. The radius of those grows with their square root. */
const SCALES = [2, 6];
/** Blurs of the power of detail and of noise, of which each cell has only one sample. */
const POWER_BLURS = 4;

/** Smooths a vector for each cell over the cell's neighbours. Inputs lie in the arena; results last until the next call. */
export class Smoother {
  readonly #kernel: Kernel;
  readonly #neighbourhood: Neighbourhood;
  readonly #buffers: Float32Array[];

  constructor(kernel: Kernel, neighbourhood: Neighbourhood) {
    this.#kernel = kernel;
    this.#neighbourhood = neighbourhood;
    this.#buffers = [0, 1].map(() => kernel.arena.uncleared(Float32Array, 4 * neighbourhood.patches.count));
  }

  async #mix(weights: Float32Array, from: Float32Array, to: Float32Array): Promise<Float32Array> {
    const { patches, neighbours } = this.#neighbourhood;
    await jobs.mixCell(this.#kernel, patches.count, { neighbours, mixing: { weights, from, to } });
    return to;
  }

  async #repeat(weights: Float32Array, input: Float32Array, times: number): Promise<Float32Array> {
    let values = input;
    for (let i = 0; i < times; i++)
      values = await this.#mix(weights, values, this.#buffers[+(values === this.#buffers[0])]);
    return values;
  }

  /** Weighted means, which unlike a fit are never negative. */
  blur(input: Float32Array, times = 1): Promise<Float32Array> {
    return this.#repeat(this.#neighbourhood.neighbours.weights, input, times);
  }

  /** Fitting flattens peaks and troughs. With what it takes added back, fitting again keeps them: Tukey's twicing. */
  async #sharpen(means: Float32Array, times: number): Promise<Float32Array> {
    const { patches, neighbours } = this.#neighbourhood;
    const smoothed = await this.#repeat(neighbours.fits, means, times);
    await jobs.addBackDetail(this.#kernel, patches.count, { denoising: { means, smoothed } });
    return smoothed;
  }

  /** Fits planes `times` over, and gives their values. */
  async fit(means: Float32Array, times: number): Promise<Float32Array> {
    const { patches, neighbours } = this.#neighbourhood;
    const smoothed = await this.#repeat(neighbours.fits, await this.#sharpen(means, times), times);
    await jobs.limitFit(this.#kernel, patches.count, { neighbours, denoising: { means, smoothed } });
    return smoothed;
  }

  /** Fits planes once, and gives them whole, in arrays of their own. */
  async planesOf(means: Float32Array): Promise<Planes> {
    const { patches } = this.#neighbourhood;
    const denoising = { means, smoothed: await this.#sharpen(means, 1) };
    const [values, across, down, floors] = [0, 1, 2, 3].map(() =>
      this.#kernel.arena.uncleared(Float32Array, 4 * patches.count),
    );
    const planes = { values, across, down, floors };
    await jobs.fitPlane(this.#kernel, patches.count, { ...this.#neighbourhood, denoising, planes });
    return planes;
  }
}

/**
 * Lessens the noise in the cells' means, whose fourth lane is a sample of that noise. At each scale, what smoothing
 * would take from them is kept only where it stands out from the noise, much as in a Wiener filter. So a bare wall is
 * smoothed widely, and a contact shadow not at all.
 */
export function denoise(kernel: Kernel, neighbourhood: Neighbourhood, means: Float32Array): Promise<void> {
  const { count } = neighbourhood.patches;
  return kernel.arena.scope(async () => {
    const [light, noise] = [0, 1].map(() => new Smoother(kernel, neighbourhood));
    const samples = kernel.arena.uncleared(Float32Array, 4 * count);
    for (const fits of SCALES) {
      const smoothed = await light.fit(means, fits);
      await jobs.measureDetail(kernel, count, { denoising: { means, smoothed, power: samples } });
      const power = await noise.blur(samples, POWER_BLURS);
      await jobs.dropNoise(kernel, count, { denoising: { means, smoothed, power } });
    }
  });
}

/** Fits planes to the cells' means, and adds a blend of those to each texel's `irradiance`. */
export function spread(
  kernel: Kernel,
  sampled: SampledScene,
  neighbourhood: Neighbourhood,
  means: Float32Array,
  irradiance: Float32Array,
): Promise<void> {
  return kernel.arena.scope(async () => {
    const planes = await new Smoother(kernel, neighbourhood).planesOf(means);
    const data = { ...sampled, ...neighbourhood, planes, spreading: { irradiance } };
    await jobs.spreadCell(kernel, neighbourhood.patches.count, data);
  });
}
