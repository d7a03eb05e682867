import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { summarize } from '../../../dist/model/summary.js';
import { analyzeBake } from '../../../dist/show/inspect/analyze.js';
import { estimateSpectrum } from '../../../dist/show/inspect/condition.js';
import { formatNumber, formatSeconds, formatShare } from '../../../dist/show/inspect/format.js';
import { fixtureBake } from '../../support/bake-fixture.ts';

/** The fixture's analysis, with some fields of its solve and diagnostics replaced. */
function analyze({ solve, ...diagnostics } = {}) {
  const summary = summarize(fixtureBake());
  Object.assign(summary.solve, solve);
  Object.assign(summary.diagnostics, diagnostics);
  return analyzeBake(summary);
}

/** Textbook conjugate gradient on a diagonal matrix, with b all ones, in every channel. */
function historyOf(eigenvalues) {
  const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
  let r = eigenvalues.map(() => 1);
  let p = r;
  const history = [{ seconds: 0, residual: [1, 1, 1] }];
  while (history.at(-1).residual[0] > 1e-6) {
    const product = p.map((value, i) => value * eigenvalues[i]);
    const before = dot(r, r);
    const alpha = before / dot(p, product);
    r = r.map((value, i) => value - alpha * product[i]);
    const beta = dot(r, r) / before;
    p = r.map((value, i) => value + beta * p[i]);
    const residual = Math.sqrt(dot(r, r) / r.length);
    history.push({ residual: Array(3).fill(residual), alpha: Array(3).fill(alpha), beta: Array(3).fill(beta) });
  }
  return history;
}

describe('the condition number', () => {
  test('is within 10% of a known spectrum, and never above it', () => {
    const inner = fc.array(fc.double({ min: 0.5, max: 1.3, noNaN: true }), { minLength: 20, maxLength: 200 });
    fc.assert(
      fc.property(fc.double({ min: 0.005, max: 0.5, noNaN: true }), inner, (smallest, rest) => {
        const ratio = estimateSpectrum(historyOf([smallest, 1.3, ...rest]), 1).condition / (1.3 / smallest);
        expect(ratio).toBeGreaterThan(0.9);
        expect(ratio).toBeLessThan(1 + 1e-6);
      }),
      { seed: 1 },
    );
  });

  test('ignores the iterations after a channel has stopped', () => {
    const history = historyOf([0.2, 0.7, 1.4]);
    history.push({ residual: [0, 0, 0], alpha: [1, 0, 1], beta: [0.1, 0, 0.1] });
    expect(estimateSpectrum(history, 1).condition).toBeCloseTo(7, 6);
  });

  test('is unknown without coefficients, or after a single step', () => {
    expect(estimateSpectrum(historyOf([0.5, 0.5]), 0)).toBeNull();
    expect(estimateSpectrum(Array(9).fill({ residual: [1, 1, 1] }), 0)).toBeNull();
  });
});

describe('the analysis', () => {
  test('gives the rate, density, balance and time of a sound bake, and no advice', () => {
    const { solve, matrix, energy, time, advice } = analyze();
    expect(solve.rate).toBeCloseTo(0.12, 9);
    expect(matrix).toEqual({ size: 24, nonzeros: 288, density: 0.5 });
    expect(energy.imbalance).toBeCloseTo(0, 9);
    expect(time.seconds).toBeCloseTo(0.07, 9);
    expect(advice).toEqual([]);
  });

  test('takes a rate only over the iterations that a channel ran', () => {
    const history = [1, 0.1, 0.01, 0.001].map((red, i) => ({ residual: [red, i ? 1e-3 : 1, 0] }));
    const rates = analyze({ solve: { history } }).solve.channels.map(({ rate }) => rate);
    expect(rates).toEqual([expect.closeTo(0.1), expect.closeTo(0.001, 6), null]);
  });

  test('lists the same tiles as a full sort', () => {
    const values = fc.array(fc.nat(12), { minLength: 24, maxLength: 24 });
    fc.assert(
      fc.property(values, (list) => {
        const sorted = [...list.keys()].filter((i) => list[i] > 0).sort((a, b) => list[b] - list[a]);
        const { tiles } = analyze({ tileResidual: Float32Array.from(list) }).residuals;
        expect(tiles.map(({ tile }) => tile)).toEqual(sorted.slice(0, 5));
      }),
      { seed: 2 },
    );
  });

  test('names the surface and place that see back faces', () => {
    const { surfaces, tiles } = analyze().backFaces;
    expect(surfaces).toEqual([{ surface: 'floor', value: 0.0625 }]);
    expect(tiles).toEqual([{ tile: 1, surface: 'floor', center: [0.5, 0, 0.5], value: 0.25 }]);
  });

  test('survives JSON for a dark bake with no iterations', () => {
    const none = [0, 0, 0];
    const analysis = analyze({
      solve: { iterations: 0, residual: 0, history: [{ seconds: 0, residual: none }] },
      energy: { emitted: none, absorbed: none, escaped: none, lostOnBacks: none },
    });
    expect(JSON.parse(JSON.stringify(analysis))).toEqual(analysis);
    expect(analysis.advice.map(({ code }) => code)).toEqual(['no-light']);
  });
});

describe('advice', () => {
  const leaky = { emitted: [100, 100, 100], absorbed: [60, 60, 57], escaped: [40, 40, 40], lostOnBacks: [0, 0, 0] };

  test.each([
    ['not-converged', { solve: { converged: false, residual: 1e-3 } }, /needs about 11: raise --max-iterations\./],
    ['not-converged', { solve: { converged: false, residual: 1e-16 } }, /raise --tolerance/],
    ['loose-tolerance', { solve: { residual: 0.1 } }, /Lower --tolerance/],
    ['energy-imbalance', { energy: leaky }, /^3% less light/],
    ['back-faces', { tileBackShare: new Float32Array(24).fill(0.6) }, /60%.*"floor".*two-sided/],
    ['buried-texels', { buriedTexels: 288 }, /^75% of the texels/],
    ['slow-solve', { solve: { solver: 'jacobi', iterations: 140 } }, /--solver cg/],
  ])('%s', (code, fields, message) => {
    expect(analyze(fields).advice).toEqual([{ code, message: expect.stringMatching(message) }]);
  });

  test('does not ask a balance to close when it need not', () => {
    expect(analyze({ energy: leaky, conservative: false }).advice).toEqual([]);
  });
});

test('numbers keep the digits that matter', () => {
  expect([0, 1.2e-7, 0.012345, 999.7, 1234567.8].map(formatNumber).join(' ')).toBe('0 1.2e-7 0.0123 1,000 1,234,568');
  expect([0, 1e-12, 0.000012, 0.0045, 0.1234, 1].map(formatShare).join(' ')).toBe('0% 0% 0.0012% 0.45% 12.3% 100%');
  expect([0.0123, 0.9999, 12.34].map(formatSeconds)).toEqual(['12 ms', '1 s', '12.3 s']);
});
