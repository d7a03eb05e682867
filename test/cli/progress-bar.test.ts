import { expect, test } from 'vitest';
import { ProgressBar } from '../../dist/cli/progress-bar.js';

function show(terminal) {
  const written = [];
  const times = [0, 10, 2000];
  const bar = new ProgressBar({ ...terminal, write: (text) => written.push(text) }, () => times.shift());
  for (const fraction of [0, 0.01, 0.25]) bar.update({ stage: 'form factors', fraction });
  bar.clear();
  return written;
}

test('shows the share done and the time left, then wipes its line', () => {
  const written = show({ isTTY: true });
  expect(written).toHaveLength(3);
  expect(written[1]).toMatch(/^\r█{6}░{18} +25% +6 s left +form factors/);
  expect(written[2]).toBe('\r\x1b[K');
});

test('fits a narrow terminal, and writes nothing to a file', () => {
  expect(show({ isTTY: true, columns: 30 })[1].replace('\x1b[K', '')).toHaveLength(30);
  expect(show({})).toEqual([]);
});
