import type { Rgb } from './color.js';
import type { SolverName } from './settings.js';

export interface SolveOutcome {
  solver: SolverName;
  converged: boolean;
  iterations: number;
  /** The last `|b - A x| / |b|` of the worst channel. */
  residual: number;
  tiles: number;
  /** Stored entries of the form-factor matrix, both triangles and the diagonal. */
  nonzeros: number;
  /** From iteration 0, the first estimate. */
  history: Iteration[];
}

export interface Iteration {
  /** Since the solve began. */
  seconds: number;
  /** `|b - A x| / |b|` for each channel, and 0 where b is 0. */
  residual: Rgb;
  /** Conjugate gradient's step length in this iteration. It is 0 for a channel that had already stopped. */
  alpha?: Rgb;
  /** Conjugate gradient's `|r|² / |previous r|²` in this iteration. */
  beta?: Rgb;
}

/** Luminous flux, in lumens for each channel. Each term is measured on its own; the last three should add to the first. */
export interface EnergyBalance {
  /** By lamps and emissive surfaces, plus what the sun and sky cast on the scene. */
  emitted: Rgb;
  absorbed: Rgb;
  escaped: Rgb;
  lostOnBacks: Rgb;
}

export interface Diagnostics {
  energy: EnergyBalance;
  /** False if the balance need not close: direct light alone, linear falloff, a range, or a light without shadows. */
  conservative: boolean;
  /** For a small system: conjugate gradient's steps on an erratic right side, which show the whole spectrum. */
  probe?: Iteration[];
  /** For each tile: its entry of `|b - A x| / |b|` at the end, in its worst channel. */
  tileResidual: Float32Array;
  /** For each tile: the share of its rays that met a back face. */
  tileBackShare: Float32Array;
  triangles: number;
  charts: number;
  /** Texels that lie on a surface, and those of them that are buried in other geometry. */
  texels: number;
  buriedTexels: number;
  /** In metres, before `texel-scale`: only if part of the scene got finer texels than the fitted size. */
  finestTexelSize?: number;
  threads: number;
  /** The name of the GPU, if one traced the hemisphere rays. */
  device?: string;
  /** For a relit bake: what each light group has been multiplied by since it was traced. */
  mix?: { group: string; factor: Rgb }[];
  /** In the order they ran. */
  stages: StageTime[];
}

export interface StageTime {
  name: string;
  seconds: number;
}

/**
 * `A x = b` for each channel c, with `A = I - S G S` and S the diagonal of `scale[4 i + c]`.
 * Row i of G is `diagonal[i]` and the entries from `rowStart[i]` up to `rowEnd[i]`, in no order.
 */
export interface LinearSystem {
  size: number;
  rowStart: Uint32Array;
  rowEnd: Uint32Array;
  columns: Uint32Array;
  values: Float32Array;
  /** Only if light is tinted on its way: three numbers that multiply each entry. Entries of one column then add up. */
  tints?: Float32Array;
  diagonal: Float64Array;
  /** Four numbers a tile: red, green, blue, and one unused. So is `b`. */
  scale: Float64Array;
  b: Float64Array;
}

/** The share by which more light is accounted for than was emitted, in the worst channel. */
export function imbalanceOf({ emitted, absorbed, escaped, lostOnBacks }: EnergyBalance): number {
  const ofChannel = (sent: number, c: number): number =>
    sent > 0 ? (absorbed[c] + escaped[c] + lostOnBacks[c]) / sent - 1 : 0;
  return emitted.map(ofChannel).reduce((worst, value) => (Math.abs(value) > Math.abs(worst) ? value : worst));
}
