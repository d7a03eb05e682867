import type { Analysis } from './analysis.js';

/** The frame of a plot of residuals: iterations across, and whole decades down. */
export interface ResidualAxes {
  /** At least 1. */
  iterations: number;
  /** The powers of ten at the top and at the bottom. */
  top: number;
  bottom: number;
  /** How far down a residual lies, from 0 to 1. An exact 0 lies at the bottom. */
  depth(residual: number): number;
}

/** Axes that hold every residual and tolerance of these bakes. */
export function fitResidualAxes(analyses: readonly Analysis[]): ResidualAxes {
  const powers = analyses
    .flatMap(({ solve, settings }) => [settings.tolerance, ...solve.channels.flatMap(({ residuals }) => residuals)])
    .map(Math.log10)
    .filter(Number.isFinite);
  const top = Math.ceil(powers.reduce((a, b) => Math.max(a, b), 0));
  const bottom = Math.floor(powers.reduce((a, b) => Math.min(a, b), top - 1));
  return {
    iterations: Math.max(1, ...analyses.map(({ solve }) => solve.iterations)),
    top,
    bottom,
    depth: (residual) => Math.min(1, Math.max(0, (top - Math.log10(residual)) / (top - bottom))),
  };
}

/** `1`, `1e-3` */
export function formatDecade(power: number): string {
  return power === 0 ? '1' : `1e${power}`;
}
