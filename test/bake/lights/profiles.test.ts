import { expect, test } from 'vitest';
import { imbalanceOf } from '../../../dist/model/diagnostics.js';
import {
  BLACK,
  bakeBody,
  level,
  meanLux,
  readings,
  relativeGap,
  sensors,
  steps,
  tilesOf,
} from '../../support/baking.ts';
import { iesFile } from '../../support/ies-files.ts';

const radians = (degrees) => (degrees * Math.PI) / 180;

test('an IES lamp gives its candela at each angle, and its flux', async () => {
  const candela = (polar, turn) =>
    200 + 150 * Math.sin(radians(polar)) * Math.sin(radians(turn)) + 90 * Math.cos(radians(polar));
  const angles = [0, 35, 90, 120, 180].flatMap((polar) => [0, 45, 90, 270].map((turn) => [polar, turn]));
  const places = angles.map((pair) => {
    const [a, b] = pair.map(radians);
    const way = [Math.sin(a) * Math.cos(b), -Math.cos(a), -Math.sin(a) * Math.sin(b)];
    return [0.5, -1].map((factor) => way.map((value) => (factor * value).toFixed(8)).join(' '));
  });
  const result = await bakeBody(
    `${BLACK}<room id="r" material="black" min="-1" max="1"/><point-light ies="a.ies"/>${sensors(places)}`,
    { texelSize: 0.1, quality: 'draft' },
    { 'a.ies': iesFile(steps(0, 180, 37), steps(0, 360, 25), candela) },
  );
  for (const [i, lux] of readings(result).entries())
    expect(relativeGap(lux / 4, candela(...angles[i]))).toBeLessThan(0.002);
  expect(relativeGap(24 * meanLux(tilesOf(result, 'r')), 800 * Math.PI)).toBeLessThan(0.003);
  expect(relativeGap(result.diagnostics.energy.emitted[1], 800 * Math.PI)).toBeLessThan(0.001);
});

test('photons leave an IES lamp as its direct light does, even in a beam narrower than a texel', async () => {
  const beam = (polar, turn) => (polar < 2 ? 90_000 : polar < 60 ? 20 + turn : 0);
  const result = await bakeBody(
    `<room min="-1 0 -3" max="1 2 3"/>${level([-0.3, 1], 1, [0.1, 1])}<point-light ies="a.ies" position="0 1.9 0" direction="0.2 -1 0"/>`,
    { texelSize: 0.1 },
    { 'a.ies': iesFile([0, 1, 2, 30, 60, 90], [0, 90, 180, 270], beam) },
  );
  expect(Math.abs(imbalanceOf(result.diagnostics.energy))).toBeLessThan(0.01);
});
