import { expect, test } from 'vitest';
import { cross, length, normalize, subtract } from '../../../dist/model/geometry/vector.js';
import { BLACK, bakeBody, level, sampler, steps } from '../../support/baking.ts';

const LAMP = [0.1, 2, 0];
/** It stops no red, so a ray's share alone does not tell it from clear air. */
const TINT = [1, 0.6, 0.3];
const SETTING = `${BLACK}<material id="glass" color="0" transmission="${TINT.join(' ')}"/>
  <material id="glow" color="0" emission="1000"/>${level([-2, 2], 0, [-2, 2], 'id="floor" material="black"')}`;
const POINTS = steps(-1.8, 1.8, 37).flatMap((x) => steps(-1.8, 1.8, 37).map((z) => [x, 0, z]));
const LIGHTS = {
  'a point': `<point-light position="${LAMP}" intensity="10"/>`,
  'a wide lamp': `<point-light position="${LAMP}" intensity="10" radius="0.05"/>`,
  'a bulb': `<sphere material="glow" center="${LAMP}" radius="0.05"/>`,
};

const globe = (radius, center = LAMP) =>
  `<sphere material="glass" center="${center}" radius="${radius}" texel-scale="3"/>`;

/** For each point of the floor: the share of each colour that the glass leaves of the light that would get there. */
async function sharesBehind(glass, rest, files) {
  const [bare, glazed] = await Promise.all(
    [rest, rest + glass].map(async (body) =>
      sampler(await bakeBody(SETTING + body, { indirect: false, texelSize: 0.04 }, files), 'floor'),
    ),
  );
  const brightest = Math.max(...POINTS.map((point) => bare(point)));
  return POINTS.filter((point) => bare(point) > 0.1 * brightest).map((point) => ({
    point,
    shares: [0, 1, 2].map((channel) => glazed(point, [0, 1, 0], channel) / bare(point, [0, 1, 0], channel)),
  }));
}

/** As a share of the light that would get there. */
function worstGap(found, crossingsAt) {
  const gaps = found.flatMap(({ point, shares }) => {
    const crossings = crossingsAt(point);
    return crossings === undefined ? [] : shares.map((share, k) => Math.abs(share - TINT[k] ** crossings));
  });
  expect(gaps.length).toBeGreaterThan(1500);
  return Math.max(...gaps);
}

test.each([
  ['a point', 'one globe', globe(0.2), 1],
  ['a wide lamp', 'one globe', globe(0.2), 1],
  ['a bulb', 'one globe', globe(0.2), 1],
  ['a bulb', 'a globe within a globe', globe(0.2) + globe(0.21), 2],
  ['a point', 'a globe that is given twice', globe(0.2) + globe(0.2), 1],
])('%s in %s is tinted evenly, in the penumbra of a bar too', async (light, _, glass, crossings) => {
  const bar = level([0.3, 0.5], 0.6, [-3, 3], 'material="black" texel-scale="0.1"');
  expect(worstGap(await sharesBehind(glass, LIGHTS[light] + bar), () => crossings)).toBeLessThan(0.002);
});

test.each(Object.keys(LIGHTS))('under %s in a globe, a second globe casts its own outline', async (light) => {
  const [center, radius] = [[-0.2, 0.9, 0.1], 0.3];
  const found = await sharesBehind(globe(0.2) + globe(radius, center), LIGHTS[light]);
  const crossingsAt = (point) => {
    const miss = length(cross(subtract(center, LAMP), normalize(subtract(point, LAMP)))) - radius;
    return Math.abs(miss) < 0.06 ? undefined : miss < 0 ? 3 : 1;
  };
  expect(POINTS.filter((point) => crossingsAt(point) === 3).length).toBeGreaterThan(50);
  expect(worstGap(found, crossingsAt)).toBeLessThan(0.01);
});

/** An open tube about the lamp, which ends 0.3 m below it. */
function tube(radius) {
  const vertices = steps(-0.3, 0.3, 21).flatMap((y) =>
    steps(0, 2 * Math.PI, 65)
      .slice(1)
      .map((angle) => `v ${radius * Math.cos(angle)} ${y} ${radius * Math.sin(angle)}\n`),
  );
  const faces = Array.from({ length: 64 * 20 }, (_, i) => {
    const next = i - (i % 64) + ((i + 1) % 64);
    return `f ${i + 1} ${i + 65} ${next + 65} ${next + 1}\n`;
  });
  return vertices.join('') + faces.join('');
}

test.each(Object.keys(LIGHTS))('under %s, the tint of a glass tube ends at its rim', async (light) => {
  const glass = `<mesh src="tube.obj" material="glass" translate="${LAMP}"/>`;
  const found = await sharesBehind(glass, LIGHTS[light], { 'tube.obj': tube(0.15) });
  const crossingsAt = ([x, , z]) => {
    const past = Math.hypot(x - LAMP[0], z) - 1;
    return Math.abs(past) < 0.48 ? undefined : Number(past > 0);
  };
  expect(worstGap(found, crossingsAt)).toBeLessThan(0.01);
});

/** Beads of glass, in folds: too many to list, and with too many rims for a veil. */
function beads() {
  const places = steps(-0.6, 0.6, 41).flatMap((x) =>
    steps(-0.6, 0.6, 41).map((z) => [x, 1 + 0.1 * Math.sin(20 * x), z]),
  );
  const bead = ([x, y, z]) => `v ${x} ${y} ${z}\nv ${x} ${y} ${z + 0.04}\nv ${x + 0.04} ${y + 0.01} ${z}\nf -3 -2 -1\n`;
  return places.map(bead).join('');
}

test.each([1, 2])('beads that stop no red filter green as grey ones do, when given %i times', async (copies) => {
  const sharesOf = (transmission, count) =>
    sharesBehind(
      '<mesh src="beads.obj" material="beads" texel-scale="0.1"/>'.repeat(count),
      `<material id="beads" color="0" transmission="${transmission}"/><point-light position="${LAMP}" intensity="10" radius="0.2"/>`,
      { 'beads.obj': beads() },
    );
  const [red, grey] = await Promise.all([sharesOf('1 0.3 0', copies), sharesOf('0.3', 1)]);
  expect(grey.filter(({ shares }) => shares[1] < 0.6).length).toBeGreaterThan(200);
  expect(Math.max(...red.map(({ shares }) => Math.abs(shares[0] - 1)))).toBeLessThan(0.002);
  // The two are interpolated over different plots, so they differ by their noise.
  const gaps = red.map(({ shares }, i) => Math.abs(shares[1] - grey[i].shares[1]));
  expect(gaps.reduce((sum, gap) => sum + gap) / gaps.length).toBeLessThan(0.01);
  expect(Math.max(...gaps)).toBeLessThan(0.1);
});
