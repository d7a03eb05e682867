import type { Kernel } from '../../compute/kernel.js';
import { type Patches, wholeArea } from '../atlas/patches.js';
import type { FormFactors } from '../matrix/form-factors.js';
import { createMultiplier } from '../matrix/sparse-rows.js';
import type { PhotonLight } from '../photons/paths.js';
import { findParts } from './first-estimate.js';
import { type FirstLight, sum } from './first-light.js';
import type { System } from './system.js';

/** All of a layer's light that does not come through the matrix. */
export interface Incoming {
  first: FirstLight;
  /** If any tile is bright. */
  photons?: PhotonLight;
}

/** One layer's solved light, as four numbers a tile. */
export interface TileLight extends Incoming {
  /** The irradiance from the sky, broad emitters and every bounce. It is noisy, and may be negative. */
  gathered: Float64Array;
  /** What each reflects through the matrix: nothing, if it is bright. */
  radiosity: Float64Array;
}

/** As a share of a whole tile. */
const SLIVER = 0.02;

/**
 * The radiosity equation as a symmetric system. With S = diag(sqrt(albedo / area)), A = I - S G S and b is the
 * radiosity of the incoming light over S. The whole radiosity is then S x, and the irradiance that it casts G S x / area.
 */
export class TileSystem {
  readonly #system: Omit<System, 'b'>;
  readonly #tiles: Patches;
  /** Photons are spread over no less than this area, so that a stray one makes no tile glare. */
  readonly #leastCatchment: number;

  /** A tile for which `reflects` does not hold counts as black. */
  constructor(kernel: Kernel, { matrix, hits: { patches } }: FormFactors, reflects: (tile: number) => boolean) {
    this.#tiles = patches;
    this.#leastCatchment = SLIVER * wholeArea(patches.weights);
    const scale = new Float64Array(4 * patches.count);
    for (let tile = 0; tile < patches.count; tile++) {
      if (!reflects(tile)) continue;
      for (let i = 4 * tile; i < 4 * tile + 3; i++) scale[i] = Math.sqrt(patches.colors[i] / patches.weights[tile]);
    }
    this.#system = { matrix, scale, multiply: createMultiplier(kernel, matrix), parts: findParts(matrix, scale) };
  }

  /** For these layers together. */
  systemFor(layers: readonly Incoming[]): System {
    const { scale } = this.#system;
    const { colors, weights } = this.#tiles;
    const b = new Float64Array(scale.length);
    for (const { first, photons } of layers) {
      for (let i = 0; i < b.length; i++) {
        const lux = first.gathered[i] + (photons ? photons.delivered[i] / weights[i >> 2] : 0);
        if (scale[i] > 0) b[i] += (first.reflected[i] + colors[i] * lux) / scale[i];
      }
    }
    return { ...this.#system, b };
  }

  /** The x that stands for this radiosity. */
  estimateOf(radiosity: Float64Array): Float64Array {
    const { scale } = this.#system;
    const x = new Float64Array(scale.length);
    for (let i = 0; i < x.length; i++) if (scale[i] > 0) x[i] = radiosity[i] / scale[i];
    return x;
  }

  /** The radiosity that a ray finds on each tile, by this solution. */
  seenOn({ first, gathered }: TileLight): Float64Array {
    const [{ scale }, { colors }] = [this.#system, this.#tiles];
    const seen = new Float64Array(scale.length);
    for (let i = 0; i < seen.length; i++)
      if (scale[i] > 0) seen[i] = Math.max(0, first.reflected[i] + colors[i] * gathered[i]);
    return seen;
  }

  async lightOf({ first, photons }: Incoming, x: Float64Array): Promise<TileLight> {
    const [{ scale }, { colors }] = [this.#system, this.#tiles];
    const gathered = await this.#gather([{ first, photons }], x);
    const radiosity = new Float64Array(x.length);
    for (let i = 0; i < x.length; i++) {
      radiosity[i] = scale[i] * x[i];
      // On a bright tile, only the paths know of the light from other bright tiles.
      const reflected = photons ? photons.reflected[i] / this.#catchmentOf(i >> 2) : 0;
      if (reflected > 0 && colors[i] > 0)
        gathered[i] = Math.max(gathered[i], (reflected - first.reflected[i]) / colors[i]);
    }
    return { first, photons, radiosity, gathered };
  }

  /** All the irradiance, if x is an estimate for these layers together. */
  async irradianceOf(layers: readonly Incoming[], x: Float64Array): Promise<Float64Array> {
    return layers.map(({ first }) => first.direct).reduce(sum, await this.#gather(layers, x));
  }

  #catchmentOf(tile: number): number {
    return Math.max(this.#tiles.weights[tile], this.#leastCatchment);
  }

  /** The same, but for direct light. */
  async #gather(layers: readonly Incoming[], x: Float64Array): Promise<Float64Array> {
    const { weights } = this.#tiles;
    const gathered = (await this.#system.multiply(x, this.#system.scale)).slice();
    for (let i = 0; i < x.length; i++) gathered[i] /= weights[i >> 2];
    for (const { first, photons } of layers) {
      for (let i = 0; i < x.length; i++)
        gathered[i] += first.gathered[i] + (photons ? photons.delivered[i] / this.#catchmentOf(i >> 2) : 0);
    }
    return gathered;
  }
}
