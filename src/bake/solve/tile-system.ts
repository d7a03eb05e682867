import type { Kernel } from '../../compute/kernel.js';
import { wholeArea } from '../atlas/patches.js';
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
  readonly #colors: Float32Array;
  readonly #areas: Float32Array;
  /** The same, but never so small that one stray photon would make a tile glare. */
  readonly #catchments: Float32Array;

  /** A tile for which `reflects` does not hold counts as black. */
  constructor(kernel: Kernel, { matrix, hits: { patches } }: FormFactors, reflects: (tile: number) => boolean) {
    [this.#areas, this.#colors] = [patches.weights, patches.colors];
    const least = SLIVER * wholeArea(patches.weights);
    this.#catchments = patches.weights.map((area) => Math.max(area, least));
    const scale = Float64Array.from(patches.colors, (albedo, i) =>
      i % 4 < 3 && reflects(i >> 2) ? Math.sqrt(albedo / patches.weights[i >> 2]) : 0,
    );
    const multiply = createMultiplier(kernel, matrix);
    this.#system = { matrix, scale, multiply, parts: findParts(matrix, scale) };
  }

  /** For these layers together. */
  systemFor(layers: readonly Incoming[]): System {
    const { scale } = this.#system;
    const rightSides = layers.map(
      (layer): Float64Array =>
        this.#gathered(layer, this.#areas).map((lux, i) =>
          scale[i] > 0 ? (layer.first.reflected[i] + this.#colors[i] * lux) / scale[i] : 0,
        ),
    );
    return { ...this.#system, b: rightSides.reduce(sum) };
  }

  #radiosityOf(x: Float64Array): Float64Array {
    return x.map((value, i) => value * this.#system.scale[i]);
  }

  /** The x that stands for this radiosity. */
  estimateOf(radiosity: Float64Array): Float64Array {
    return this.#system.scale.map((scale, i) => (scale > 0 ? radiosity[i] / scale : 0));
  }

  /** The radiosity that a ray finds on each tile, by this solution. */
  seenOn({ first, gathered }: TileLight): Float64Array {
    return gathered.map((lux, i) =>
      this.#system.scale[i] > 0 ? Math.max(0, first.reflected[i] + this.#colors[i] * lux) : 0,
    );
  }

  async lightOf({ first, photons }: Incoming, x: Float64Array): Promise<TileLight> {
    const radiosity = this.#radiosityOf(x);
    const gathered = sum(this.#gathered({ first, photons }, this.#catchments), await this.#castBy(x));
    for (let i = 0; photons && i < gathered.length; i++) {
      // On a bright tile, only the paths know of the light from other bright tiles.
      const reflected = photons.reflected[i] / this.#catchments[i >> 2];
      if (reflected > 0 && this.#colors[i] > 0)
        gathered[i] = Math.max(gathered[i], (reflected - first.reflected[i]) / this.#colors[i]);
    }
    return { first, photons, radiosity, gathered };
  }

  /** All the irradiance, if x is an estimate for these layers together. */
  async irradianceOf(layers: readonly Incoming[], x: Float64Array): Promise<Float64Array> {
    const bounced = await this.#castBy(x);
    return layers.map((layer) => sum(this.#gathered(layer, this.#catchments), layer.first.direct)).reduce(sum, bounced);
  }

  #gathered({ first, photons }: Incoming, areas: Float32Array): Float64Array {
    return first.gathered.map((lux, i) => lux + (photons ? photons.delivered[i] / areas[i >> 2] : 0));
  }

  async #castBy(x: Float64Array): Promise<Float64Array> {
    return (await this.#system.multiply(x, this.#system.scale)).map((flux, i) => flux / this.#areas[i >> 2]);
  }
}
