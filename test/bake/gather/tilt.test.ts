import { expect, test } from 'vitest';
import { bakeBody, level, readings, relativeGap, sensors, steps } from '../../support/baking.ts';

const [X0, X1, Z0, Z1] = [-1.3, 0.9, -0.7, 1.5];
const HEIGHT = 0.5;

/** The form factor from a point to a parallel rectangle that has one corner under it. */
function cornerFactor(a, b) {
  const side = (p, q) => (p / Math.hypot(p, HEIGHT)) * Math.atan(q / Math.hypot(p, HEIGHT));
  return (side(a, b) + side(b, a)) / (2 * Math.PI);
}

function formFactor([x, , z], [x0, x1], [z0, z1]) {
  const across = (b) => cornerFactor(x1 - x, b) - cornerFactor(x0 - x, b);
  return across(z1 - z) - across(z0 - z);
}

test('a patch of sun lights what is near from where it lies, wherever its edges fall among the cells', async () => {
  // The roof lets some light through, so the patch is too dim for photons.
  const roof = (x, z) => level(x, 6, z, 'material="glass"', true);
  const places = steps(-1.6, 1.2, 8).flatMap((x) => [Z0, Z1].map((z) => [x, HEIGHT, z]));
  const result = await bakeBody(
    `<material id="glass" color="0" transmission="0.25"/><material id="grey" color="0.5"/>
     <sun direction="0 -1 0" irradiance="1000" angle="0"/>
     ${level([-4, 4], 0, [-4, 4], 'material="grey"')}
     ${roof([-4, X0], [-4, 4]) + roof([X1, 4], [-4, 4]) + roof([X0, X1], [-4, Z0]) + roof([X0, X1], [Z1, 4])}
     ${sensors(places.map((place) => [place, [0, -1, 0]]))}`,
    { texelSize: 0.05 },
  );
  for (const [i, lux] of readings(result).entries()) {
    const expected = 125 * formFactor(places[i], [-4, 4], [-4, 4]) + 375 * formFactor(places[i], [X0, X1], [Z0, Z1]);
    expect(relativeGap(lux, expected)).toBeLessThan(0.005);
  }
});
