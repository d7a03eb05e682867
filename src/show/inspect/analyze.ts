import { type Diagnostics, imbalanceOf } from '../../model/diagnostics.js';
import type { BakeSummary } from '../../model/summary.js';
import { advise } from './advice.js';
import { type Analysis, CHANNELS, type ChannelAnalysis } from './analysis.js';
import { estimateSpectrum } from './condition.js';
import { findLargestResiduals, findMostBackFaces, meanBackShare } from './hot-spots.js';

/**
 * Works out what `kiln inspect` and the report show, in time linear in tiles.
 *
 * @example
 * const { solve, advice } = analyzeBake(await loadSummary('bake-output/cornell'));
 */
export function analyzeBake(summary: BakeSummary): Analysis {
  const { solver, converged, iterations, residual, tiles, nonzeros } = summary.solve;
  const { energy, conservative, triangles, charts, texels, buriedTexels } = summary.diagnostics;
  const channels = CHANNELS.map((_, channel) => analyzeChannel(summary, channel));
  const rate = largest(channels.map((channel) => channel.rate));
  const condition = largest(channels.map((channel) => channel.spectrum?.condition ?? null));
  const findings = {
    scene: summary.name,
    settings: summary.settings,
    solve: { solver, converged, iterations, residual, rate, condition, channels },
    matrix: { size: tiles, nonzeros, density: tiles > 0 ? nonzeros / tiles ** 2 : 0 },
    geometry: { surfaces: summary.surfaces.length, triangles, charts, texels, buriedTexels, atlases: summary.atlases },
    energy: { ...energy, imbalance: imbalanceOf(energy), conservative },
    residuals: findLargestResiduals(summary),
    backFaces: { mean: meanBackShare(summary, 0, summary.tiles.count), ...findMostBackFaces(summary) },
    time: analyzeTime(summary.diagnostics),
    mix: summary.diagnostics.mix,
    warnings: summary.warnings,
  };
  return { ...findings, advice: advise(findings) };
}

export function analyzeTime({ threads, device, stages }: Diagnostics): Analysis['time'] {
  return { seconds: stages.reduce((total, stage) => total + stage.seconds, 0), threads, device, stages };
}

function analyzeChannel({ solve: { history }, diagnostics }: BakeSummary, channel: number): ChannelAnalysis {
  const residuals = history.map(({ residual }) => residual[channel]);
  // A channel that converges early stands still while the others go on, which would spoil its rate.
  while (residuals.length > 1 && residuals.at(-1) === residuals.at(-2)) residuals.pop();
  const steps = residuals.length - 1;
  const rate = steps > 0 && residuals[0] > 0 ? (residuals[steps] / residuals[0]) ** (1 / steps) : null;
  return {
    channel: CHANNELS[channel],
    residuals,
    rate,
    spectrum: estimateSpectrum(diagnostics.probe ?? history, channel),
  };
}

function largest(values: (number | null)[]): number | null {
  const known = values.filter((value) => value !== null);
  return known.length > 0 ? Math.max(...known) : null;
}
