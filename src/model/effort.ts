import type { Quality } from '../model/settings.js';

/** How much work each stage does at one quality. */
export interface Effort {
  /** Tiles are sized to hold this many texels, unless that would make very few or very many. */
  texelsPerTile: number;
  /** Form-factor rays for a whole tile of ordinary brightness. */
  tileRays: number;
  /** Shadow rays at a texel in the penumbra of a large light that outshines the rest. Fainter lights get fewer, and coarser shadows. */
  shadowSamples: number;
  /** The relative error from blurring at which a gather cell of 16 texels is cut in two. */
  cellTolerance: number;
  /** Short rays that estimate that error for a large cell: at most 128. */
  cellProbes: number;
  /** Gather rays for a cell of 16 texels whose rays vary as much as their mean. */
  cellRays: number;
  /** Each pass of the gather replaces one more bounce from the tiles with a finer one, until hardly any cell changes by this share. */
  passChange: number;
  /** Paths across the bright tiles that start at lamps and emitters; and as many that start on those tiles. */
  paths: number;
  /** The most rays that photons take by way of mirrors and lenses in a scene of 100,000 texels. */
  photonRays: number;
  /** The relative noise that virtual lights may leave in a cell, and the shadow rays that a scene may spend on that. A small scene gets more. */
  virtualNoise: number;
  virtualSamples: number;
}

/** How much to sample, and with which random numbers. */
export interface Sampling {
  effort: Effort;
  seed: number;
}

export const EFFORTS: Record<Quality, Effort> = {
  draft: {
    texelsPerTile: 250,
    tileRays: 24,
    shadowSamples: 32,
    cellTolerance: 0.2,
    cellProbes: 10,
    cellRays: 24,
    passChange: 0.015,
    paths: 2 ** 15,
    photonRays: 4e5,
    virtualNoise: 0.04,
    virtualSamples: 1.2e5,
  },
  medium: {
    texelsPerTile: 100,
    tileRays: 52,
    shadowSamples: 128,
    cellTolerance: 0.014,
    cellProbes: 32,
    cellRays: 170,
    passChange: 0.003,
    paths: 2 ** 18,
    photonRays: 2e6,
    virtualNoise: 0.01,
    virtualSamples: 2.5e6,
  },
  high: {
    texelsPerTile: 50,
    tileRays: 192,
    shadowSamples: 512,
    cellTolerance: 0.006,
    cellProbes: 48,
    cellRays: 800,
    passChange: 0.002,
    paths: 2 ** 19,
    photonRays: 1e7,
    virtualNoise: 0.004,
    virtualSamples: 6e6,
  },
};
