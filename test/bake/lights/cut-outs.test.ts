import { expect, test } from 'vitest';
import { BLACK, bakeBody, level, sampler, steps } from '../../support/baking.ts';
import { pngOf } from '../../support/png.ts';

const SIDE = 32;
const PIXELS = steps(0, SIDE - 1, SIDE);
const POINTS = steps(-0.59, 0.61, 21).flatMap((x) => steps(-0.59, 0.61, 21).map((z) => [x, 0, z]));
const CORNERS = 'v -1 1 1\nv 1 1 1\nv 1 1 -1\nv -1 1 -1\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n';

/** From 0 to 10, with no symmetry that would hide a turned or mirrored image. */
const scatter = (column, row) => (column * column * 7 + row * row * 3 + column * row * 5 + row) % 11;
const holes = (...pixel) => (scatter(...pixel) < 5 ? 0 : 255);
const lace = (...pixel) => [0, 255][scatter(...pixel)] ?? 20 * scatter(...pixel);

/** The share of a square panel's light, from a height of 2, that passes the screen half way up. */
function shareAt([x, , z], half, alphaOf) {
  let [sent, arrived] = [0, 0];
  const across = steps(-half * 0.995, half * 0.995, 200);
  for (const u of across) {
    for (const v of across) {
      const weight = 1 / ((u - x) ** 2 + 4 + (v - z) ** 2) ** 2;
      sent += weight;
      arrived +=
        weight * (1 - alphaOf(Math.floor((SIDE * (x + u + 2)) / 4), Math.floor((SIDE * (z + v + 2)) / 4)) / 255);
    }
  }
  return arrived / sent;
}

/** It stands through the screen, outside every shaft. */
const WALL = '<box material="black" min="0.9 0.5 -2" max="0.92 1.5 2" texel-scale="0.1"/>';

test.each([
  ['holes under a wide panel', { half: 0.5 }],
  ['holes under a narrow panel', { half: 0.15 }],
  ['holes in a screen that faces down', { face: '4/4 3/3 2/2 1/1' }],
  ['holes in a screen that a wall cuts into pieces', { extra: WALL }],
  ['lace, which is half clear', { alphaOf: lace }],
])('a count of rays gives the soft shadow of %s', async (_, given) => {
  const { half = 0.3, face = '1/1 2/2 3/3 4/4', extra = '', alphaOf = holes } = given;
  const setting = `${BLACK}<material id="glow" color="0" emission="1000"/>${extra}
    ${level([-half, half], 2, [-half, half], 'material="glow"', true)}
    ${level([-1, 1], 0, [-1, 1], 'id="floor" material="black"')}`;
  const files = {
    'screen.png': pngOf(PIXELS.map((row) => PIXELS.map((column) => [0, 0, 0, alphaOf(column, row)]))),
    'screen.mtl': 'newmtl screen\nKd 0 0 0\nmap_d screen.png\n',
    'screen.obj': `mtllib screen.mtl\nusemtl screen\n${CORNERS}f ${face}\n`,
  };
  const [bare, shaded] = await Promise.all(
    ['', '<mesh src="screen.obj"/>'].map(async (screen) =>
      sampler(await bakeBody(setting + screen, { indirect: false, texelSize: 0.02 }, files), 'floor'),
    ),
  );
  const gaps = POINTS.map((point) => Math.abs(shaded(point) / bare(point) - shareAt(point, half, alphaOf)));
  expect(gaps.reduce((sum, gap) => sum + gap) / gaps.length).toBeLessThan(0.012);
  expect(Math.max(...gaps)).toBeLessThan(0.05);
});
