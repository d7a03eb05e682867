import { SAMPLE_X, SAMPLES } from './rasterizer.js';

/**
 * The fragments of one row of pixels, from left to right. The samples of a pixel that see the same triangles make one
 * fragment, which is shaded once, at their centre.
 */
export class Fragments {
  count = 0;
  /** Of each: its first sample, as an index into the rasterizer's layers, and how many samples it has. */
  readonly firsts: Int32Array;
  readonly sizes: Uint8Array;
  /** Two each: x in the picture, and y from the top of the row. */
  readonly centres: Float64Array;
  readonly #width: number;

  constructor(width: number) {
    this.#width = width;
    this.firsts = new Int32Array(width * SAMPLES);
    this.sizes = new Uint8Array(width * SAMPLES);
    this.centres = new Float64Array(2 * width * SAMPLES);
  }

  /** Splits the row whose samples start at `start`. */
  split(layers: readonly Int32Array[], start: number): void {
    const { firsts, sizes, centres } = this;
    let count = 0;
    for (let x = 0; x < this.#width; x++) {
      const at = start + x * SAMPLES;
      for (let left = ALL; left !== 0; count++) {
        const first = FIRST[left];
        const alike = findAlike(layers, at, first);
        firsts[count] = at + first;
        sizes[count] = SIZE[alike];
        centres[2 * count] = x + CENTRE_X[alike];
        centres[2 * count + 1] = CENTRE_Y[alike];
        left &= ~alike;
      }
    }
    this.count = count;
  }
}

// A set of a pixel's samples has a bit for each. These tables are by set.
const ALL = 2 ** SAMPLES - 1;
const SETS = Array.from({ length: ALL + 1 }, (_, set) => [...SAMPLE_X.keys()].filter((sample) => set & (1 << sample)));
const FIRST = Uint8Array.from(SETS, ([first]) => first);
const SIZE = Uint8Array.from(SETS, ({ length }) => length);
const CENTRE_X = meansOf((sample) => SAMPLE_X[sample]);
const CENTRE_Y = meansOf((sample) => (sample + 0.5) / SAMPLES);

function meansOf(of: (sample: number) => number): Float64Array {
  return Float64Array.from(SETS, (samples) => samples.reduce((sum, sample) => sum + of(sample), 0) / samples.length);
}

/** The set of the four samples from `at` that see what the one numbered `first` does. */
function findAlike(layers: readonly Int32Array[], at: number, first: number): number {
  let alike = ALL;
  for (let layer = 0; layer < layers.length; layer++) {
    const ids = layers[layer];
    const id = ids[at + first];
    alike &=
      +(ids[at] === id) | (+(ids[at + 1] === id) << 1) | (+(ids[at + 2] === id) << 2) | (+(ids[at + 3] === id) << 3);
  }
  return alike;
}
