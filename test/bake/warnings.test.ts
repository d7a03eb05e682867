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

test('a glowing strip that lies flush on a cabinet earns no warning', async () => {
  const { warnings } = await bakeBody(
    `<material id="led" color="0" emission="9000"/><room min="0 0 0" max="3 2.6 3"/><box min="0 1.4 0" max="3 2.1 0.35"/>
     <box material="led" min="0.3 1.39 0.1" max="2.7 1.4 0.11"/><box material="led" min="0.3 2.1 0.05" max="2.7 2.11 0.06"/>`,
  );
  expect(warnings).toEqual([]);
});
