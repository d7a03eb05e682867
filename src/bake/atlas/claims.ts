import type { Flanks } from './barriers.js';

/** Keeps each chart, as it grows, to one side of every barrier. */
export class Claims {
  /** The scene's number for the triangle that `claim` calls 0. */
  firstTriangle = 0;
  readonly #flanks: Flanks;
  /** The last chart to lie on each side of each barrier. */
  readonly #holders: Int32Array;
  #chart = 0;

  constructor(flanks: Flanks) {
    this.#flanks = flanks;
    this.#holders = new Int32Array(2 * flanks.barriers);
  }

  startChart(): void {
    this.#chart++;
  }

  /** Adds a triangle to the chart, and tells whether it could. */
  claim(triangle: number): boolean {
    const { first, members } = this.#flanks;
    const start = first[this.firstTriangle + triangle];
    const end = first[this.firstTriangle + triangle + 1];
    for (let at = start; at < end; at++) if (this.#holders[members[at] ^ 1] === this.#chart) return false;
    for (let at = start; at < end; at++) this.#holders[members[at]] = this.#chart;
    return true;
  }
}
