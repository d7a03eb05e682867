import { expect, test } from 'vitest';
import { bakeBody, level, relativeGap, sampler, steps } from '../../support/baking.ts';

/** A closed, winding corridor with one lamp at its end. */
const CORRIDOR = `<material id="w" color="0.85"/><room id="hall" material="w" min="0 0 0" max="6 2.5 4"/>
  <box material="w" min="1.9 0 0" max="2.1 2.5 3"/><box material="w" min="3.9 0 1" max="4.1 2.5 4"/>
  <box material="w" min="4.6 0 1" max="5.4 0.7 2"/><point-light position="1 2 1" intensity="10"/>
  ${level([-10, 16], -1, [-10, 14], 'texel-scale="0.2"')}`;

test('a dim corridor is lit the same whether or not the sun shines outside it', async () => {
  const [night, day] = [0, 1e5].map((lux) => `${CORRIDOR}<sun direction="0.3 -1 0.4" irradiance="${lux}"/>`);
  const floors = [];
  for (const body of [night, day]) floors.push(sampler(await bakeBody(body, { texelSize: 0.05 }), 'hall'));
  const points = [2.2, 3, 3.8, 4.2, 4.5, 5.5, 5.9].flatMap((x) => steps(0.1, 3.9, 12).map((z) => [x, 0, z]));
  const gaps = points.map((point) => relativeGap(floors[1](point), floors[0](point)));
  expect(gaps.reduce((a, b) => a + b) / gaps.length).toBeLessThan(0.02);
  expect(Math.max(...gaps)).toBeLessThan(0.07);
});
