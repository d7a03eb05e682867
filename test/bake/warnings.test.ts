import { expect, test } from 'vitest';
import { warnOfLight } from '../../dist/bake/warnings.js';
import { bakeBody, level } from '../support/baking.ts';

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

test.each([
  [
    'a stray object far from a sunlit one',
    `<box min="0 0 0" max="3 3 3"/><box min="900 0 0" max="901 1 1"/><sun direction="0.3 -1 0.5" irradiance="9"/><sky radiance="1"/>`,
  ],
  [
    'a vast, unlit ground under a lit room',
    `<room min="0 0 0" max="2 2 2"/><point-light position="1 1 1" intensity="9"/>${level([-99, 99], -1, [-99, 99], 'texel-scale="0.01"')}`,
  ],
])('%s earns no warning', async (_, body) => {
  expect((await bakeBody(body, { texelSize: 0.1 })).warnings).toEqual([]);
});
