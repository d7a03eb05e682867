import fc from 'fast-check';
import { expect, test } from 'vitest';
import { summarize } from '../../../dist/model/summary.js';
import { analyzeBake } from '../../../dist/show/inspect/analyze.js';
import { formatInspections, formatInspectionsAsJson } from '../../../dist/show/inspect/terminal.js';
import { plotResiduals } from '../../../dist/show/inspect/terminal-plot.js';
import { fixtureBake, ROOM } from '../../support/bake-fixture.ts';

const PLAIN = { width: 80, color: false };
const unpainted = (_, text) => text;

function inspect(folder, fields, residuals) {
  const summary = summarize(fixtureBake(fields));
  if (residuals) {
    const history = residuals.map((residual) => ({ seconds: 0, residual }));
    Object.assign(summary.solve, { solver: 'jacobi', iterations: history.length - 1, history });
  }
  return { folder, ...analyzeBake(summary) };
}

test('each channel is plotted at its own residuals, and a dark one not at all', () => {
  const bake = inspect('a', {}, [
    [1, 0.01, 0],
    [1e-4, 1e-5, 0],
  ]);
  const lines = plotResiduals([bake], 80, unpainted);
  const panelsAt = (label) =>
    lines
      .find((line) => line.trimStart().startsWith(`${label} `))
      .split('┤')
      .slice(1);
  expect(panelsAt('1')[0]).toMatch(/^●/);
  expect(panelsAt('1e-2')[1]).toMatch(/^●/);
  expect(panelsAt('1e-4')[0]).toMatch(/● $/);
  expect(panelsAt('1e-5')[1]).toMatch(/● $/);
  expect(lines.map((line) => line.slice(55)).join('')).not.toContain('●');
});

test('any residuals fit the width', () => {
  const residual = fc.oneof(
    fc.constant(0),
    fc.double({ min: -40, max: 5, noNaN: true }).map((power) => 10 ** power),
  );
  const residuals = fc.array(fc.tuple(residual, residual, residual), { minLength: 1, maxLength: 300 });
  fc.assert(
    fc.property(residuals, fc.integer({ min: 44, max: 120 }), (list, width) => {
      const lines = plotResiduals([inspect('a', {}, list)], width, unpainted);
      expect(Math.max(...lines.map((line) => line.length))).toBeLessThanOrEqual(width);
      expect(lines.length).toBeLessThanOrEqual(20);
    }),
    { seed: 3 },
  );
});

test('several bakes share the plots and the tables', () => {
  const slow = Array.from({ length: 31 }, (_, i) => Array(3).fill(0.6 ** i));
  const text = formatInspections([inspect('fast'), inspect('slow', {}, slow)], PLAIN);
  expect(text).toMatch(/^● fixture \(fast\)\n○ fixture \(slow\)/);
  expect(text).toMatch(/1e-3 ┤ +●+ +○/);
  expect(text).toMatch(/Solver +cg +jacobi\n/);
  expect(text).toMatch(/Rate per iteration +0\.12 +0\.6\n/);
});

test('control codes in names are spelled out', () => {
  const name = 'a\u001b[2J\u009b31m\r\n\u0007\u202eb';
  const quads = ROOM.map((quad) => ({ ...quad, id: name + quad.id }));
  const bake = inspect(name, { name, quads, warnings: [name] });
  const json = formatInspectionsAsJson([bake]);
  for (const text of [formatInspections([bake], PLAIN), formatInspections([bake, bake], PLAIN), json]) {
    expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(text).toContain('a\\u001b[2J\\u009b31m');
  }
  expect(JSON.parse(json).scene).toBe(name);
});
