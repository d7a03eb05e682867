import type { Kernel } from '../../compute/kernel.js';
import { wholeArea } from '../atlas/patches.js';
import type { FormFactors } from '../matrix/form-factors.js';
import { createMultiplier } from '../matrix/sparse-rows.js';
import type { PhotonLight } from '../photons/paths.js';
import { findParts } from './first-estimate.js';
import type { FirstLight } from './first-light.js';
import { cast, type System } from './system.js';
import { addProduct, productOf, sum } from './vectors.js';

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
  readonly #colors: Float64Array;
  /** One over each tile's area; and the same, but never so large that one stray photon would make a tile glare. */
  readonly #perArea: Float64Array;
  readonly #perCatchment: Float64Array;

  /** A tile for which `reflects` does not hold counts as black. */
  constructor(kernel: Kernel, { matrix, hits: { patches } }: FormFactors, reflects: (tile: number) => boolean) {
    const { count, colors, weights } = patches;
    const least = SLIVER * wholeArea(weights);
    const [scale, uniform, perArea, perCatchment] = [0, 1, 2, 3].map(() => new Float64Array(4 * count));
    const describe = (tile: number): void => {
      for (let i = 4 * tile; i < 4 * tile + 3; i++) {
        perArea[i] = 1 / weights[tile];
        perCatchment[i] = 1 / Math.max(weights[tile], least);
        scale[i] = reflects(tile) ? Math.sqrt(colors[i] / weights[tile]) : 0;
        uniform[i] = scale[i] > 0 ? 1 / scale[i] : 0;
      }
    };
    for (let tile = 0; tile < count; tile++) describe(tile);
    [this.#colors, this.#perArea, this.#perCatchment] = [new Float64Array(colors), perArea, perCatchment];
    const multiply = createMultiplier(kernel, matrix);
    this.#system = { matrix, scale, uniform, multiply, parts: findParts(matrix, scale) };
  }

  /** For these layers together. */
  systemFor(layers: readonly Incoming[]): System {
    const radiosities = layers.map((layer) => this.#reflect(layer.first, arriving(layer, this.#perArea)));
    return { ...this.#system, b: this.estimateOf(radiosities.reduce(sum)) };
  }

  /** The x that stands for this radiosity. */
  estimateOf(radiosity: Float64Array): Float64Array {
    return productOf(this.#system.uniform, radiosity);
  }

  /** The radiosity that a ray finds on each tile, by this solution. */
  seenOn({ first, gathered }: TileLight): Float64Array {
    const [seen, { scale }] = [this.#reflect(first, gathered), this.#system];
    for (let i = 0; i < seen.length; i++) if (!(scale[i] > 0 && seen[i] > 0)) seen[i] = 0;
    return seen;
  }

  async lightOf({ first, photons }: Incoming, x: Float64Array): Promise<TileLight> {
    const gathered = await this.#addCast(arriving({ first, photons }, this.#perCatchment), x);
    if (photons) this.#heedPaths(first, productOf(this.#perCatchment, photons.reflected), gathered);
    return { first, photons, radiosity: productOf(this.#system.scale, x), gathered };
  }

  /** All the irradiance, if x is an estimate for these layers together. */
  irradianceOf(layers: readonly Incoming[], x: Float64Array): Promise<Float64Array> {
    return this.#addCast(
      layers.map((layer) => sum(arriving(layer, this.#perCatchment), layer.first.direct)).reduce(sum),
      x,
    );
  }

  /** On a bright tile, only the paths know of the light from other bright tiles. It has gathered enough to reflect what they say. */
  #heedPaths(first: FirstLight, reflected: Float64Array, gathered: Float64Array): void {
    const colors = this.#colors;
    for (let i = 0; i < gathered.length; i++) {
      if (reflected[i] > 0 && colors[i] > 0)
        gathered[i] = Math.max(gathered[i], (reflected[i] - first.reflected[i]) / colors[i]);
    }
  }

  #reflect(first: FirstLight, gathered: Float64Array): Float64Array {
    return addProduct(new Float64Array(first.reflected), this.#colors, gathered);
  }

  async #addCast(irradiance: Float64Array, x: Float64Array): Promise<Float64Array> {
    return addProduct(irradiance, this.#perArea, await cast(this.#system, x));
  }
}

/** The irradiance from the sky, broad emitters and photons. */
function arriving({ first, photons }: Incoming, perArea: Float64Array): Float64Array {
  const irradiance = first.gathered.slice();
  return photons ? addProduct(irradiance, perArea, photons.delivered) : irradiance;
}
