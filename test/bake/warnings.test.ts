import { expect, test } from 'vitest';
import { warnOfLight } from '../../dist/bake/warnings.js';
import { bakeBody } from '../support/baking.ts';

test('a balance that is off by more than 1% earns a warning, unless it need not close', async () => {
  const result = await bakeBody('<room min="0 0 0" max="2 2 2"/><point-light position="1 1 1" intensity="9"/>', {
    quality: 'draft',
  });
  expect(result.warnings).toEqual([]);
  const warningsFor = (absorbed, conservative = true) => {
    const energy = {
      emitted: [100, 100, 100],
      absorbed: [90, absorbed, 90],
      escaped: [10, 10, 10],
      lostOnBacks: [0, 0, 0],
    };
    return warnOfLight(
      { ...result, diagnostics: { ...result.diagnostics, energy, conservative } },
      { layers: [], cameras: [] },
    );
  };
  expect(warningsFor(88.5)).toEqual([expect.stringContaining('1.5% less light')]);
  expect([...warningsFor(90.9), ...warningsFor(50, false)]).toEqual([]);
});
