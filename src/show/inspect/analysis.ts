import type { EnergyBalance, SolveOutcome, StageTime } from '../../model/diagnostics.js';
import type { BakeSummary } from '../../model/summary.js';
import type { Spectrum } from './condition.js';
import type { HotSpots } from './hot-spots.js';

export const CHANNELS = ['red', 'green', 'blue'] as const;

/** What is known of how a bake went, as plain data. `kiln inspect --json` prints it as it is. */
export interface Analysis {
  scene: string;
  settings: BakeSummary['settings'];
  solve: Pick<SolveOutcome, 'solver' | 'converged' | 'iterations' | 'residual'> & {
    /** That of the slowest channel. */
    rate: number | null;
    /** That of the worst channel. */
    condition: number | null;
    channels: ChannelAnalysis[];
  };
  /** `density` is the share of the matrix's entries that are stored. */
  matrix: { size: number; nonzeros: number; density: number };
  geometry: Record<'surfaces' | 'triangles' | 'charts' | 'texels' | 'buriedTexels', number> & {
    atlases: BakeSummary['atlases'];
  };
  energy: EnergyBalance & {
    /** `(absorbed + escaped + lostOnBacks) / emitted - 1`, in the channel where it is farthest from 0. */
    imbalance: number;
    /** False if the balance need not close. */
    conservative: boolean;
  };
  residuals: HotSpots;
  /** `mean` is over the whole scene, by area. */
  backFaces: HotSpots & { mean: number };
  time: { seconds: number; threads: number; device?: string; stages: StageTime[] };
  /** Only for a relit bake. */
  mix?: BakeSummary['diagnostics']['mix'];
  warnings: string[];
  advice: Advice[];
}

export interface ChannelAnalysis {
  channel: (typeof CHANNELS)[number];
  /** `|b - A x| / |b|`, from iteration 0 to the last that changed it. */
  residuals: number[];
  /** What an iteration multiplies the residual by, as a geometric mean. Null if there was no iteration. */
  rate: number | null;
  spectrum: Spectrum | null;
}

/** Something that is off, and what to do about it. */
export interface Advice {
  /** A fixed name, for scripts. */
  code:
    | 'not-converged'
    | 'no-light'
    | 'loose-tolerance'
    | 'energy-imbalance'
    | 'back-faces'
    | 'buried-texels'
    | 'slow-solve';
  message: string;
}
