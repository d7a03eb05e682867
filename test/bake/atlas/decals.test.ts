// A decal of a floor's own colour must not show.
import { expect, test } from 'vitest';
import { imbalanceOf } from '../../../dist/model/diagnostics.js';
import { bakeBody, level, relativeGap, sampler, steps } from '../../support/baking.ts';
import { pngOf } from '../../support/png.ts';

const ROOM = `<material id="grey" color="0.6"/><room id="room" material="grey" min="-1.5 0 -1.5" max="1.5 2 1.5"/>
  <point-light position="0.8 1.5 0" intensity="50"/>`;
const imageOf = (alphaAt) =>
  pngOf(steps(-1, 1, 64).map((y) => steps(-1, 1, 64).map((x) => [203, 203, 203, alphaAt(x, y)])));
const FILES = {
  'star.png': imageOf((x, y) => (Math.hypot(x, y) < 0.6 + 0.3 * Math.sin(5 * Math.atan2(y, x)) ? 255 : 0)),
  'stain.png': imageOf((x, y) => Math.max(0, Math.min(255, 400 * (1 - Math.hypot(x, y))))),
  'stain.mtl': 'newmtl stain\nKd 1 1 1\nmap_Kd stain.png\nmap_d stain.png\n',
  'stain.obj':
    'mtllib stain.mtl\nusemtl stain\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nv -1 0 -1\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n',
};
const star = (height, more = '') =>
  `<material id="star" texture="star.png" alpha-cutoff="0.5" ${more}/>${level([-1, 1], height, [-1, 1], 'material="star"')}`;
const PLACES = steps(-1.1, 1.1, 23).flatMap((x) => steps(-1.1, 1.1, 23).map((z) => [x, 0, z]));

/** The greatest change that a decal makes to the light of the floor. */
async function changeBy(decal, options = {}) {
  const [bare, painted] = await Promise.all(
    ['', decal].map((body) => bakeBody(ROOM + body, { texelSize: 0.05, ...options }, FILES)),
  );
  expect(Math.abs(imbalanceOf(painted.diagnostics.energy))).toBeLessThan(0.01);
  const [before, after] = [bare, painted].map((result) => sampler(result, 'room'));
  return Math.max(...PLACES.map((place) => relativeGap(before(place), after(place))));
}

test.each([
  ['a cut-out 1 mm up', star(0.001), {}],
  ['a two-sided cut-out 25 mm up', star(0.025, 'two-sided="true"'), {}],
  ['a blend 5 mm up', '<mesh src="stain.obj" translate="0 0.005 0"/>', {}],
  ['a blend over a cut-out', `${star(0.002)}<mesh src="stain.obj" translate="0 0.004 0"/>`, {}],
  ['a cut-out in a bake in parts', star(0.01), { room: 20_000 }],
])('%s leaves the light of the floor as it was', async (_, decal, options) => {
  // Light that is taken 25 mm nearer this lamp is 3.4% brighter.
  expect(await changeBy(decal, options)).toBeLessThan(0.05);
});

test('a cut-out 10 cm up casts its shadow', async () => {
  expect(await changeBy(star(0.1))).toBeGreaterThan(0.7);
});
