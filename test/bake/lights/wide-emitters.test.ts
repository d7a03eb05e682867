// Emitters that fill much of the view, and are partly hidden.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { joinPanels } from '../../../dist/bake/lights/panels.js';
import { add, cross, dot, length, normalize, scale, subtract } from '../../../dist/model/geometry/vector.js';
import { BLACK, bakeBody, level, relativeGap, sampler, steps } from '../../support/baking.ts';

const GLOW = `${BLACK}<material id="glow" color="0" emission="1"/>`;
const DIRECT = { indirect: false, texelSize: 0.02 };
/** It makes the emitters a small share of the scene, so that shadow rays sample them. */
const GROUND = level([-15, 15], -1, [-15, 15], 'material="black" texel-scale="0.02"');

/** Lambert's formula, for a point that faces up and a level rectangle of unit radiance. */
function throughOpening(point, [x0, x1], y, [z0, z1]) {
  const corners = [x0, x1, x1, x0].map((x, i) => normalize(subtract([x, y, i < 2 ? z0 : z1], point)));
  const terms = corners.map(
    (a, i) => Math.acos(dot(a, corners[(i + 1) % 4])) * normalize(cross(a, corners[(i + 1) % 4]))[1],
  );
  return Math.abs(terms.reduce((a, b) => a + b)) / 2;
}

/** A black sheet at this height, with a square hole. */
function mask(y, half) {
  const [hole, all] = [half, 3].map((reach) => [-reach, reach]);
  const strips = [
    [-3, -half],
    [half, 3],
  ].flatMap((side) => [
    [side, all],
    [hole, side],
  ]);
  return strips.map(([xs, zs]) => level(xs, y, zs, 'material="black" texel-scale="0.1"', true)).join('');
}

test('a large emitter behind an opening lights a floor with no rings or streaks', async () => {
  const floor = level([-1, 1], 0, [-1, 1], 'id="floor" material="black"');
  const above = level([-1.6, 1.6], 1.8, [-1.6, 1.6], 'material="glow" texel-scale="0.1"', true);
  const at = sampler(await bakeBody(GLOW + GROUND + floor + mask(1.5, 0.7) + above, DIRECT), 'floor');
  const points = steps(-0.9, 0.9, 31).flatMap((x) => steps(-0.9, 0.9, 31).map((z) => [x, 0, z]));
  const errors = points.map((point) => relativeGap(at(point), throughOpening(point, [-0.7, 0.7], 1.5, [-0.7, 0.7])));
  expect(errors.reduce((a, b) => a + b) / errors.length).toBeLessThan(0.012);
  expect(Math.max(...errors)).toBeLessThan(0.045);
});

test('a recess just under an emitter of many triangles gets the light of the few that it sees', async () => {
  const floor = level([-0.1, 0.1], 0, [-0.1, 0.1], 'id="floor" material="black"');
  // A star is not convex, so its triangles stay as they are.
  const rim = steps(0, 2 * Math.PI, 65).map((angle, i) =>
    [Math.cos(angle), Math.sin(angle)].map((x) => x * (i % 2 ? 2 : 1.6)),
  );
  const vertices = [[0, 0], ...rim].map(([x, z]) => `v ${x + 0.7} 0.06 ${z + 0.3}`);
  const faces = rim.slice(1).map((_, i) => `f 1 ${i + 2} ${i + 3}`);
  const star = '<mesh src="star.obj" material="glow" texel-scale="0.1"/>';
  const files = { 'star.obj': [...vertices, ...faces].join('\n') };
  const at = sampler(await bakeBody(GLOW + GROUND + floor + mask(0.05, 0.1) + star, DIRECT, files), 'floor');
  const points = steps(-0.06, 0.06, 7).flatMap((x) => steps(-0.06, 0.06, 7).map((z) => [x, 0, z]));
  const errors = points.map((point) => relativeGap(at(point), throughOpening(point, [-0.1, 0.1], 0.05, [-0.1, 0.1])));
  expect(Math.max(...errors)).toBeLessThan(0.1);
});

/** Two facets for each cell of a grid that `keeps`, in the plane of two axes. */
function gridOf([across, down], size, keeps = () => true, radianceOf = () => [1, 2, 3]) {
  const place = (x, y) => add(scale(across, x), scale(down, y));
  const span = cross(across, down);
  return Array.from({ length: size * size }, (_, i) => [i % size, Math.floor(i / size)])
    .filter(([x, y]) => keeps(x, y))
    .flatMap(([x, y]) =>
      [
        [place(x, y), place(x + 1, y), place(x, y + 1)],
        [place(x + 1, y + 1), place(x, y + 1), place(x + 1, y)],
      ].map((corners) => {
        const center = scale(corners.reduce(add), 1 / 3);
        return {
          triangle: 0,
          corners,
          center,
          normal: normalize(span),
          area: length(span) / 2,
          radiance: radianceOf(x),
        };
      }),
    );
}

test('a flat, even and convex emitter shines as two facets that face its way', () => {
  const axis = fc.tuple(...[0, 1, 2].map(() => fc.integer({ min: -99, max: 99 }).map((x) => x / 70)));
  const axes = fc.tuple(axis, axis).filter(([a, b]) => length(cross(a, b)) > 0.1);
  const property = fc.property(axes, fc.integer({ min: 2, max: 9 }), ([across, down], size) => {
    const joined = joinPanels(gridOf([across, down], size));
    expect(joined).toHaveLength(2);
    for (const {
      corners: [a, b, c],
      normal,
      area,
    } of joined) {
      expect(area).toBeCloseTo((size ** 2 * length(cross(across, down))) / 2, 6);
      expect(dot(cross(subtract(b, a), subtract(c, a)), normal)).toBeCloseTo(2 * area, 6);
    }
  });
  fc.assert(property, { seed: 1 });
});

test('a hole, a step or a change of radiance is not joined over', () => {
  const axes = [
    [1, 0, 0],
    [0, 0, 1],
  ];
  const holed = gridOf(axes, 3, (x, y) => x !== 1 || y !== 1);
  expect(joinPanels(holed)).toEqual(holed);
  const lifted = (facet) => ({ ...facet, corners: facet.corners.map((corner) => add(corner, [0, 0.01, 0])) });
  const stepped = gridOf(axes, 2).map((facet, i) => (i < 4 ? facet : lifted(facet)));
  expect(joinPanels(stepped)).toEqual(stepped);
  const halves = joinPanels(gridOf(axes, 4, undefined, (x) => [x < 2 ? 1 : 5, 0, 0]));
  expect(halves.map(({ radiance, area }) => radiance[0] * area)).toEqual([4, 4, 20, 20]);
});
