// When a path tracer reaches a given error, from runs of `{ samples, error }` in rising order of samples.

/** The least-squares line through `[x, y]` pairs, as a function and its slope. */
export function fitLine(pairs) {
  const mean = (term) => pairs.reduce((sum, pair) => sum + term(pair), 0) / pairs.length;
  const [meanX, meanY] = [mean(([x]) => x), mean(([, y]) => y)];
  const slope = mean(([x, y]) => (x - meanX) * (y - meanY)) / mean(([x]) => (x - meanX) ** 2);
  return { slope, at: (x) => meanY + slope * (x - meanX), inverse: (y) => meanX + (y - meanY) / slope };
}

/** Fits `error² = floor² + noise²` for one floor, where the noise is a power of the samples. */
function fitNoise(runs, floor) {
  const logNoise = (error) => Math.log(error ** 2 - floor ** 2) / 2;
  const line = fitLine(runs.map(({ samples, error }) => [Math.log(samples), logNoise(error)]));
  const miss = ({ samples, error }) => Math.log(Math.hypot(floor, Math.exp(line.at(Math.log(samples)))) / error);
  return {
    floor,
    power: line.slope,
    misfit: Math.hypot(...runs.map(miss)),
    samplesFor: (error) => (error > floor && line.slope < 0 ? Math.exp(line.inverse(logNoise(error))) : Infinity),
  };
}

/** Interpolates between two runs, on logarithmic axes. */
export function interpolateSamples(pair, error) {
  return fitNoise(pair, 0).samplesFor(error);
}

/** The floor and the power that fit three or more runs best. `samplesFor` an error under the floor is infinite. */
export function fitError(runs) {
  const least = Math.min(...runs.map(({ error }) => error));
  const fits = Array.from({ length: 1000 }, (_, i) => fitNoise(runs, (least * i) / 1000));
  return fits.reduce((best, fit) => (fit.misfit < best.misfit ? fit : best));
}
