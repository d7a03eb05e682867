// Lists, veils, bundles and stencils each take a short way through glass and cut-outs. Here all meet brute force.
import { expect, test } from 'vitest';
import { add, cross, dot, normalize, scale, subtract } from '../../../dist/model/geometry/vector.js';
import { BLACK, bakeBody, level, sampler, steps } from '../../support/baking.ts';
import { pngOf } from '../../support/png.ts';
import { randomDirection, seededRandom } from '../../support/random.js';

const TEXEL = 0.04;
const LAMP = [0.1, 2.5, -0.1];
const HALF = 0.15;
const FLOOR = BLACK + level([-1, 1], 0, [-1, 1], 'id="floor" material="black"');
const isHole = (column, row) => (column + 2 * row) % 3 === 0;
const IMAGE = pngOf(
  [0, 1, 2, 3].map((row) => [0, 1, 2, 3].map((column) => [255, 255, 255, isHole(column, row) ? 0 : 255])),
);

/** Each has a way to draw a span from a point to it, and that span's weight. */
const LIGHTS = {
  'a point': [`<point-light position="${LAMP}" intensity="1"/>`, (point) => [subtract(LAMP, point), 1]],
  'a sun': ['<sun direction="-0.1 -1 0.05" irradiance="1"/>', () => [[0.5, 5, -0.25], 1]],
  'a panel': [
    '<material id="glow" color="0" emission="100"/>' +
      level([LAMP[0] - HALF, LAMP[0] + HALF], LAMP[1], [LAMP[2] - HALF, LAMP[2] + HALF], 'material="glow"', true),
    (point, random) => {
      const span = subtract(add(LAMP, scale([2 * random() - 1, 0, 2 * random() - 1], HALF)), point);
      return [span, dot(span, span) ** -2];
    },
  ],
};

const MATERIALS = {
  'grey glass': { tint: [0.6, 0.6, 0.6] },
  'glass that stops no red': { tint: [1, 0.3, 0] },
  'a cut-out': { tint: [0, 0, 0], holed: true },
  'glass with holes': { tint: [0.2, 0.4, 0.9], holed: true },
};

/** The triangles of a surface that is given over the unit square. A corner is a position, and then its place in the image. */
function sheet(columns, rows, pointAt) {
  const corner = (column, row) => [...pointAt(column / columns, row / rows), column / columns, row / rows];
  return steps(0, columns, columns + 1)
    .slice(1)
    .flatMap((i) =>
      steps(0, rows, rows + 1)
        .slice(1)
        .flatMap((j) => [
          [corner(i - 1, j - 1), corner(i, j - 1), corner(i, j)],
          [corner(i - 1, j - 1), corner(i, j), corner(i - 1, j)],
        ]),
    );
}

const SHAPES = {
  'a plate': () => sheet(1, 1, (s, t) => [s - 0.6, 1 + 0.2 * s - 0.1 * t, t - 0.5]),
  folds: () => sheet(60, 3, (s, t) => [s - 0.6, 1 + 0.1 * Math.sin(40 * s), t - 0.5 + 0.1 * s]),
  'a heap of cards': (random) =>
    Array.from({ length: 100 }).flatMap(() => {
      const center = add([0, 1, 0], scale(randomDirection(random), 0.5 * random()));
      const across = scale(randomDirection(random), 0.2);
      const down = scale(normalize(cross(across, randomDirection(random))), 0.2);
      return sheet(1, 1, (s, t) => add(center, add(scale(across, s), scale(down, t))));
    }),
};

/** The share of each colour that gets along a span. */
function passedAlong(triangles, { tint, holed }, point, span) {
  let crossings = 0;
  for (const corners of triangles) {
    const [a, b, c] = corners.map((corner) => subtract(corner, point));
    const sides = [dot(cross(b, c), span), dot(cross(c, a), span), dot(cross(a, b), span)];
    if (sides[0] * sides[1] < 0 || sides[0] * sides[2] < 0) continue;
    const [u, v] = [3, 4].map(
      (k) =>
        dot(
          sides,
          corners.map((corner) => corner[k]),
        ) /
        (sides[0] + sides[1] + sides[2]),
    );
    if (!holed || !isHole(Math.floor(4 * u), Math.floor(4 - 4 * v))) crossings++;
  }
  return tint.map((share) => share ** crossings);
}

function countShares(triangles, material, draw, [x, , z], random) {
  let [sent, arrived] = [0, [0, 0, 0]];
  for (const across of steps(-0.47, 0.47, 16)) {
    for (const down of steps(-0.47, 0.47, 16)) {
      const point = [x + TEXEL * across, 0, z + TEXEL * down];
      const [span, weight] = draw(point, random);
      sent += weight;
      arrived = add(arrived, scale(passedAlong(triangles, material, point, span), weight));
    }
  }
  return scale(arrived, 1 / sent);
}

const CASES = Object.keys(SHAPES).flatMap((shape) =>
  Object.keys(MATERIALS).flatMap((material) => Object.keys(LIGHTS).map((light) => [shape, material, light])),
);

test.each(CASES)('%s of %s, under %s', async (shape, name, light) => {
  const random = seededRandom(1);
  const [triangles, material, [lighting, draw]] = [SHAPES[shape](random), MATERIALS[name], LIGHTS[light]];
  const obj = triangles.map(
    (corners) =>
      `${corners.map(([x, y, z, u, v]) => `v ${x} ${y} ${z}\nvt ${u} ${v}\n`).join('')}f -3/-3 -2/-2 -1/-1\n`,
  );
  const shade = `<material id="it" color="0" transmission="${material.tint}" ${material.holed ? 'texture="holes.png" alpha-cutoff="0.5"' : ''}/>
    <mesh src="it.obj" material="it" texel-scale="0.1"/>`;
  const files = { 'it.obj': obj.join(''), 'holes.png': IMAGE };
  const [bare, shaded] = await Promise.all(
    ['', shade].map(async (body) =>
      sampler(await bakeBody(FLOOR + lighting + body, { indirect: false, texelSize: TEXEL }, files), 'floor'),
    ),
  );
  const middles = steps(-10 * TEXEL, 10 * TEXEL, 5);
  const gaps = middles.flatMap((x) =>
    middles.flatMap((z) => {
      const point = [x, 0, z];
      const shares = countShares(triangles, material, draw, point, random);
      return shares.map((share, k) => Math.abs(shaded(point, [0, 1, 0], k) / bare(point, [0, 1, 0], k) - share));
    }),
  );
  expect(gaps.reduce((sum, gap) => sum + gap) / gaps.length).toBeLessThan(0.025);
  expect(Math.max(...gaps)).toBeLessThan(0.1);
});
