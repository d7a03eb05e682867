// Balls and other solid emitters, against sums over their surfaces.
import { expect, test } from 'vitest';
import { dot, subtract } from '../../../dist/model/geometry/vector.js';
import { BLACK, bakeBody, level, relativeGap, sampler, steps } from '../../support/baking.ts';

const SCENE = `${BLACK}${level([-2, 2], 0, [-2, 2], 'id="floor" material="black"')}<material id="glow" color="0" emission="1000"/>`;
const floorOf = async (body, files) =>
  sampler(await bakeBody(SCENE + body, { indirect: false, texelSize: 0.02 }, files), 'floor');

/** The floor's irradiance from elements `[point, normal, area]`, where `passes` tells which spans get through. */
function luxFrom(elements, point, passes = (_) => true) {
  return elements.reduce((sum, [at, normal, area]) => {
    const span = subtract(at, point);
    const leaving = -dot(normal, span);
    return span[1] > 0 && leaving > 0 && passes(span)
      ? sum + (1000 * area * span[1] * leaving) / dot(span, span) ** 2
      : sum;
  }, 0);
}

function sphereElements(height, radius) {
  return steps(-0.99998, 0.99998, 50_000).map((y, i) => {
    const normal = [Math.cos(2.39996 * i) * Math.sqrt(1 - y * y), y, Math.sin(2.39996 * i) * Math.sqrt(1 - y * y)];
    return [normal.map((x, k) => radius * x + (k === 1 ? height : 0)), normal, (4 * Math.PI * radius ** 2) / 50_000];
  });
}

test.each([0.31, 0.15, 0, -0.15])(
  'a ball of 0.3 m whose centre is %d m over a floor lights it rightly',
  async (height) => {
    const at = await floorOf(`<sphere material="glow" center="0 ${height} 0" radius="0.3"/>`);
    const elements = sphereElements(height, 0.3);
    for (const x of [0.36, 0.5, 0.8, 1.3, 1.9])
      expect(relativeGap(at([x, 0, 0]), luxFrom(elements, [x, 0, 0])), `at ${x}`).toBeLessThan(0.02);
  },
);

test('a ball casts the penumbra of its outline, and one ball shades another', async () => {
  const balls = [1, 2].map((y) => `<sphere material="glow" center="0 ${y} 0" radius="0.2"/>`);
  const at = await floorOf(balls.join('') + level([0.3, 3], 0.5, [-3, 3], 'material="black" texel-scale="0.1"'));
  const [lower, upper] = [1, 2].map((y) => sphereElements(y, 0.2));
  for (const x of steps(-0.9, 0.9, 19)) {
    const clearsBar = ([dx, dy]) => x + (0.5 * dx) / dy < 0.3;
    const clearsBall = (span) => x * x + 1 - dot([-x, 1, 0], span) ** 2 / dot(span, span) > 0.2 ** 2;
    const exact =
      luxFrom(lower, [x, 0, 0], clearsBar) + luxFrom(upper, [x, 0, 0], (s) => clearsBar(s) && clearsBall(s));
    expect(Math.abs(at([x, 0, 0]) - exact), `at ${x}`).toBeLessThan(2);
  }
});

test('an emitter with a hollow shades itself', async () => {
  // Its sheets meet at x = 0, y = 1: one faces down, and one hangs before that, facing it.
  const obj = 'v 0 1 -1\nv 1 1 -1\nv 1 1 1\nv 0 1 1\nv 0 0.3 -1\nv 0 0.3 1\nf 1 2 3 4\nf 1 4 6 5\n';
  const at = await floorOf('<mesh src="corner.obj" material="glow"/>', { 'corner.obj': obj });
  const top = steps(0.0025, 0.9975, 200).flatMap((x) =>
    steps(-0.99, 0.99, 100).map((z) => [[x, 1, z], [0, -1, 0], 1e-4]),
  );
  for (const x of [-0.15, -0.3, -0.6]) {
    const under = ([dx, dy]) => (-x * dy) / dx < 0.3;
    expect(Math.abs(at([x, 0, 0]) - luxFrom(top, [x, 0, 0], under)), `at ${x}`).toBeLessThan(12);
  }
});

test('a closed emitter that is two-sided gives the very light of one that is not', async () => {
  const lightOf = async (sides) => {
    const box = `<material id="lamp" color="0" emission="1000" two-sided="${sides}"/><box material="lamp" min="0 0.5 0" max="0.6 0.6 0.1"/>`;
    const { lighting, diagnostics } = await bakeBody(SCENE + box + level([0.7, 0.9], 0.2, [-1, 1]), { texelSize: 0.1 });
    return [lighting.tiles, diagnostics.energy.emitted];
  };
  expect(await lightOf(true)).toEqual(await lightOf(false));
});
