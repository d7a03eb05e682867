import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withWorkers } from '../../dist/compute/node/thread-pool.js';
import { sharedArray } from '../../dist/compute/shared.js';
import { Column, streamJson } from '../../dist/formats/json-stream.js';
import { TextBuffer } from '../../dist/formats/text-buffer.js';

function written(add) {
  const text = new TextBuffer(1);
  add(text);
  return JSON.parse(Buffer.from(text.toBytes()).toString());
}

test('any float keeps six significant digits (seed 1)', () => {
  const property = fc.property(fc.float({ noNaN: true, noDefaultInfinity: true }), (value) => {
    expect(Math.abs(written((text) => text.addSignificant(value, 6)) - value)).toBeLessThanOrEqual(
      Math.abs(value) * 5.1e-6,
    );
  });
  fc.assert(property, { seed: 1, numRuns: 3000, examples: [[0.9999999], [999999.9], [-1e-7], [0]] });
});

test('any number keeps its decimals (seed 2)', () => {
  const values = fc.oneof(
    fc.integer().map((whole) => whole / 4096),
    fc.double({ min: -1e11, max: 1e11, noNaN: true }),
  );
  const property = fc.property(values, fc.nat(12), (value, decimals) => {
    const error = Math.abs(written((text) => text.addFixed(value, decimals)) - value);
    expect(error).toBeLessThanOrEqual(0.51 * 10 ** -decimals + Math.abs(value) * 1e-15);
  });
  fc.assert(property, { seed: 2, numRuns: 3000 });
});

test('long columns come in chunks that join into the JSON of the value', async () => {
  const values = sharedArray(Uint32Array, 1_500_000);
  for (let i = 0; i < values.length; i++) values[i] = i % 1000;
  const plain = { 'a "key"': ['é\n</script>', null, true], empty: {}, left: undefined };
  const value = { ...plain, none: new Column(values.subarray(0, 0), { digits: 3 }) };
  value.long = new Column(values, { decimals: 1, offset: [0, 0.5, 0] });
  const chunks = [];
  await withWorkers({ threads: 2 }, async (workers) => {
    for await (const chunk of streamJson(value, workers)) chunks.push(chunk);
  });
  const expected = JSON.stringify({
    ...plain,
    none: [],
    long: Array.from(values, (whole, i) => whole + (i % 3 === 1) / 2),
  });
  expect(chunks.length).toBeGreaterThan(5);
  expect(Buffer.concat(chunks).equals(Buffer.from(expected))).toBe(true);
});
