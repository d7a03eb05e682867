import { expect, test } from 'vitest';
import { BLACK, bakeBody, level, readings, relativeGap, sampler, sensors, steps } from '../../support/baking.ts';
import { viewWithin } from '../../support/form-factors.ts';
import { pngOf } from '../../support/png.ts';

/** Between texels, since each has one colour. */
const [X0, X1, Z0, Z1] = [-1.325, 0.925, -0.725, 1.525];
const HEIGHT = 0.5;

function formFactor([x, , z], [x0, x1], [z0, z1]) {
  return viewWithin([x0 - x, x1 - x], [z0 - z, z1 - z], HEIGHT);
}

// The patch gives off 500 lm/m², and the rest of the floor 125: too little contrast for photons.
const roof = (x, z) => level(x, 6, z, 'material="glass"', true);
const SUN = '<sun direction="0 -1 0" irradiance="1000" angle="0"/>';
const FLOOR = [-4, 4];
const inPatch = (x, z) => x > X0 && x < X1 && z > Z0 && z < Z1;
const pixels = steps(-3.9875, 3.9875, 320);
const pattern = pngOf(pixels.map((z) => pixels.map((x) => [...Array(3).fill(inPatch(x, z) ? 255 : 137), 255])));
const shaded = (sun) => `<material id="glass" color="0" transmission="0.25"/>${sun}
  ${roof([-4, X0], FLOOR) + roof([X1, 4], FLOOR) + roof([X0, X1], [-4, Z0]) + roof([X0, X1], [Z1, 4])}`;
const floor = (material) =>
  `<material id="floor" ${material}/><quad material="floor" points="-4 0 4, 4 0 4, 4 0 -4, -4 0 -4"/>`;

test.each([
  ['sun', shaded(SUN) + floor('color="0.5"'), 1],
  ['hidden sun', shaded(SUN.replace('/>', ' direct="false"/>')) + floor('color="0.5"'), 1],
  ['sun behind a sheet', shaded(SUN) + floor('color="0" translucency="0.5"'), -1],
  ['paint', SUN + floor('color="0.5" texture="pattern.png"'), 1],
])(
  'a patch of %s lights what is near from where it lies, wherever its edges fall among the cells',
  async (_, body, side) => {
    const places = steps(-1.6, 1.2, 8).flatMap((x) => [Z0, Z1].map((z) => [x, side * HEIGHT, z]));
    const result = await bakeBody(
      body + sensors(places.map((place) => [place, [0, -side, 0]])),
      { texelSize: 0.05 },
      { 'pattern.png': pattern },
    );
    for (const [i, lux] of readings(result).entries()) {
      const expected = 125 * formFactor(places[i], FLOOR, FLOOR) + 375 * formFactor(places[i], [X0, X1], [Z0, Z1]);
      expect(relativeGap(lux, expected)).toBeLessThan(0.01);
    }
  },
);

test('the shade at the foot of a screen ends where the screen does', async () => {
  const result = await bakeBody(
    `${BLACK}<sky radiance="100"/>${level(FLOOR, 0, FLOOR, 'id="floor" material="black"')}
     <quad material="black" points="-1.3 0 0, 0.5 0 0, 0.5 1 0, -1.3 1 0"/>`,
    { texelSize: 0.025 },
  );
  const lux = sampler(result, 'floor');
  // Lambert's formula for the screen, from a point of the floor at a distance z.
  const hidden = (x, z) => {
    const side = (a) => Math.atan(a / z) - (z / Math.hypot(z, 1)) * Math.atan(a / Math.hypot(z, 1));
    return (side(0.5 - x) - side(-1.3 - x)) / (2 * Math.PI);
  };
  const gaps = steps(-1.7, 0.9, 53).map((x) => relativeGap(lux([x, 0, 0.075]), 100 * Math.PI * (1 - hidden(x, 0.075))));
  expect(Math.max(...gaps)).toBeLessThan(0.07);
});

test('a wall beside blinds is smooth, though each virtual light beyond them casts stripes', async () => {
  const slats = steps(0.92, 2.28, 33).map(
    (y) => `<box min="-0.025 -0.001 1" max="0.025 0.001 3" rotate="0 0 55" translate="-0.05 ${y} 0"/>`,
  );
  const walls = ['0 0" max="0 0.9 4', '2.3 0" max="0 2.8 4', '0.9 0" max="0 2.3 1', '0.9 3" max="0 2.3 4'];
  const result = await bakeBody(
    `<material id="earth" color="0.3"/><sky radiance="1000"/><sun direction="-0.6 -0.6 0.3" irradiance="8000"/>
     ${level([-10, 0], -0.01, [-8, 12], 'material="earth"')}${level([0, 4], 0, [0, 4])}${level([0, 4], 2.8, [0, 4], '', true)}
     <quad id="wall" points="0 0 0, 4 0 0, 4 2.8 0, 0 2.8 0"/><quad points="0 0 4, 0 2.8 4, 4 2.8 4, 4 0 4"/>
     <quad points="4 0 0, 4 0 4, 4 2.8 4, 4 2.8 0"/>${walls.map((wall) => `<box min="-0.25 ${wall}"/>`).join('')}${slats.join('')}`,
    { texelSize: 0.03 },
  );
  const at = sampler(result, 'wall');
  const lux = (x, y) => at([x, y, 0], [0, 0, 1]);
  const bumps = steps(0.4, 1.2, 17).flatMap((x) =>
    steps(0.3, 2.5, 45).map((y) => relativeGap(lux(x, y), (lux(x, y - 0.06) + lux(x, y + 0.06)) / 2)),
  );
  expect(Math.max(...bumps)).toBeLessThan(0.015);
});
