// Emitters that fill much of the view, and are partly hidden.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { joinPanels } from '../../../dist/bake/lights/panels.js';
import {
  add,
  cross,
  dot,
  length,
  normalize,
  scale,
  subtract,
  tangentsOf,
} from '../../../dist/model/geometry/vector.js';
import { BLACK, bakeBody, level, readings, relativeGap, sampler, sensors, steps } from '../../support/baking.ts';

const GLOW = `${BLACK}<material id="glow" color="0" emission="1"/>`;
const DIRECT = { indirect: false, texelSize: 0.02 };
/** It makes the emitters a small share of the scene, so that shadow rays sample them. */
const GROUND = level([-15, 15], -1, [-15, 15], 'material="black" texel-scale="0.02"');

/** Lambert's formula, for a polygon of unit radiance above a point's horizon. */
function fromPolygon(point, normal, polygon) {
  const corners = polygon.map((corner) => normalize(subtract(corner, point)));
  const terms = corners.map((a, i) => {
    const span = cross(a, corners.at(i - 1));
    return (Math.atan2(length(span), dot(a, corners.at(i - 1))) * dot(span, normal)) / (length(span) || 1);
  });
  return Math.abs(terms.reduce((a, b) => a + b, 0)) / 2;
}

/** The same for a point that faces up, and a level rectangle. */
function throughOpening(point, [x0, x1], y, [z0, z1]) {
  return fromPolygon(
    point,
    [0, 1, 0],
    [x0, x1, x1, x0].map((x, i) => [x, y, i < 2 ? z0 : z1]),
  );
}

/** The part of a convex polygon that lies before a plane. */
function clip(polygon, [point, normal]) {
  return polygon.flatMap((b, i) => {
    const a = polygon.at(i - 1);
    const [from, to] = [a, b].map((corner) => dot(subtract(corner, point), normal));
    return [...(from * to < 0 ? [add(a, scale(subtract(b, a), from / (from - to)))] : []), ...(to >= 0 ? [b] : [])];
  });
}

/** The planes around what a convex occluder hides from a point. */
function shadowOf(occluder, point) {
  const [a, b, c] = occluder;
  const normal = cross(subtract(b, a), subtract(c, a));
  const side = Math.sign(dot(normal, subtract(a, point)));
  const edges = occluder.map((corner, i) => cross(subtract(occluder.at(i - 1), point), subtract(corner, point)));
  return [[a, scale(normal, side)], ...edges.map((edge) => [point, scale(edge, side)])];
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

test.each([0.0004, 0.002])('an emitter that is warped by %s m does not shade itself', async (warp) => {
  const floor = level([-1, 1], 0, [-1, 1], 'id="floor" material="black"');
  const warped = '<mesh src="warped.obj" material="glow" texel-scale="0.1"/>';
  const files = { 'warped.obj': `v -2 1.6 -2\nv 2 ${1.6 + warp} -2\nv 2 1.6 2\nv -2 1.6 2\nf 1 2 3\nf 1 3 4` };
  const at = sampler(await bakeBody(GLOW + GROUND + floor + mask(1.5, 0.7) + warped, DIRECT, files), 'floor');
  const points = steps(-0.9, 0.9, 7).flatMap((x) => steps(-0.9, 0.9, 7).map((z) => [x, 0, z]));
  const errors = points.map((point) => relativeGap(at(point), throughOpening(point, [-0.7, 0.7], 1.5, [-0.7, 0.7])));
  expect(Math.max(...errors)).toBeLessThan(0.03);
});

/** The mean and the greatest error on a floor under an emitter of 2 × 2 m, at a height of 2 m, behind something. */
async function errorsBehind(occluders, truthAt) {
  const floor = level([-1.8, 1.8], 0, [-1.8, 1.8], 'id="floor" material="black"');
  const above = level([-1, 1], 2, [-1, 1], 'material="glow" texel-scale="0.1"', true);
  const at = sampler(
    await bakeBody(GLOW + GROUND + floor + occluders + above, { ...DIRECT, texelSize: 0.04 }),
    'floor',
  );
  const places = steps(-1.25, 1.25, 17);
  const errors = places.flatMap((x) => places.map((z) => relativeGap(at([x, 0, z]), truthAt([x, 0, z]))));
  return { mean: errors.reduce((a, b) => a + b) / errors.length, worst: Math.max(...errors) };
}

test('a slit that shows a fortieth of an emitter lights a floor as evenly as an emitter of its own shape', async () => {
  const curtains = [-3, 0.025].map((x) =>
    level([x, x + 2.975], 1.95, [-3, 3], 'material="black" texel-scale="0.1"', true),
  );
  const { mean, worst } = await errorsBehind(curtains.join(''), (point) => {
    const [low, high] = [-1, 1].map((end) => point[2] + ((end - point[2]) * 1.95) / 2);
    return throughOpening(point, [-0.025, 0.025], 1.95, [low, high]);
  });
  expect(mean).toBeLessThan(0.005);
  expect(worst).toBeLessThan(0.02);
});

test('a slit that shows a hundredth of an emitter casts every thin shadow, and lights every gap between those', async () => {
  const sheet = (xs, y) => level(xs, y, [-3, 3], 'material="black" texel-scale="0.1"', true);
  const rods = [-0.71, -0.52, -0.4, -0.13, 0.02, 0.31, 0.44, 0.66].map((x) => [x, x + 0.06]);
  const parts = [
    level([-1, 1], 0, [-1, 1], 'id="floor" material="black"'),
    level([-1, 1], 2, [-1, 1], 'material="glow" texel-scale="0.1"', true),
    ...[-3, 0.01].map((x) => sheet([x, x + 2.99], 1.95)),
    ...rods.map((xs) => sheet(xs, 0.3)),
  ];
  const at = sampler(await bakeBody(GLOW + GROUND + parts.join(''), DIRECT), 'floor');
  const isShaded = (x) => rods.some(([low, high]) => low < (x * 1.65) / 1.95 && (x * 1.65) / 1.95 < high);
  const clearOfEdges = steps(-0.9, 0.9, 181).filter(
    (x) => isShaded(x - 0.03) === isShaded(x) && isShaded(x + 0.03) === isShaded(x),
  );
  const errors = clearOfEdges.flatMap((x) =>
    steps(-0.9, 0.9, 13).map((z) => {
      const ends = [-1, 1].map((end) => z + ((end - z) * 1.95) / 2);
      return Math.abs(at([x, 0, z]) / throughOpening([x, 0, z], [-0.01, 0.01], 1.95, ends) - (isShaded(x) ? 0 : 1));
    }),
  );
  expect(Math.max(...errors)).toBeLessThan(0.03);
});

test('a louvre that passes a quarter of an emitter, or far less, leaves no blocks', async () => {
  const [lines, bottom] = [steps(-1, 1, 11), 1.7];
  const blades = lines.flatMap((at) =>
    [
      `${at} ${bottom} -1, ${at} ${bottom} 1, ${at} 2 1, ${at} 2 -1`,
      `-1 ${bottom} ${at}, 1 ${bottom} ${at}, 1 2 ${at}, -1 2 ${at}`,
    ].map((points) => `<quad material="black" texel-scale="0.1" points="${points}"/>`),
  );
  // Through each cell, a point sees where its mouth overlaps its top, as that appears at the height of the mouth.
  const openings = (from) =>
    lines.slice(1).flatMap((end, i) => {
      const [low, high] = [lines[i], end].map((top) => from + ((top - from) * bottom) / 2);
      const span = [Math.max(low, lines[i]), Math.min(high, end)];
      return span[0] < span[1] ? [span] : [];
    });
  const { mean, worst } = await errorsBehind(blades.join(''), (point) =>
    openings(point[0])
      .flatMap((xs) => openings(point[2]).map((zs) => throughOpening(point, xs, bottom, zs)))
      .reduce((a, b) => a + b),
  );
  expect(mean).toBeLessThan(0.03);
  expect(worst).toBeLessThan(0.1);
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

test('a panel of any shape, however near, gives the light that passes slats and glass at any angle', async () => {
  const between = (low, high) => fc.noBias(fc.integer({ min: 0, max: 997 })).map((x) => low + ((high - low) * x) / 997);
  const direction = fc.tuple(between(-1, 1), between(-1, 1), between(-1, 1)).map(normalize);
  const place = fc.tuple(between(-1.5, 1.5), between(-1.5, 1.5), between(0.15, 1.4), direction);
  const scenes = fc.record({
    forward: direction,
    corners: fc.constantFrom(3, 4, 4, 11),
    height: between(0.3, 1.5),
    slope: direction,
    width: between(0.02, 0.2),
    places: fc.array(place, { minLength: 10, maxLength: 10 }),
  });
  const property = fc.asyncProperty(scenes, async ({ forward, corners, height, slope, width, places }) => {
    const along = (axes, shares) => axes.map((axis, i) => scale(axis, shares[i])).reduce(add);
    const frame = [...tangentsOf(forward), forward];
    const angles = steps(0, 2 * Math.PI, corners + 1).slice(1);
    const panel = angles.map((angle) => along(frame, [1.5 * Math.cos(angle + 0.7), height * Math.sin(angle + 0.7), 0]));
    // The slats lie in one plane, which passes through the panel and among the sensors.
    const screen = [...tangentsOf(slope), forward];
    const slats = steps(-2, 2, 17).map((x, i) => ({
      outline: [x, x + width, x + width, x].map((u, k) => along(screen, [u, k < 2 ? -4 : 4, 0.4])),
      passes: i % 3 ? 0 : 0.6,
    }));
    const eyes = places.map(([u, v, depth, normal]) => [along(frame, [u, v, depth ** 2]), normal]);
    const body = [
      `${GLOW}<material id="glass" color="0" transmission="0.6"/>`,
      level([-30, 30], -9, [-30, 30], 'material="black" texel-scale="0.1"'),
      `<polygon material="glow" points="${panel.join(', ')}"/>`,
      ...slats.map(
        ({ outline, passes }) => `<quad material="${passes ? 'glass' : 'black'}" points="${outline.join(', ')}"/>`,
      ),
      sensors(eyes),
    ];
    const found = readings(await bakeBody(body.join(''), { indirect: false, texelSize: 0.5 }));
    for (const [i, eye] of eyes.entries()) {
      const inView = clip(panel, eye);
      const all = fromPolygon(...eye, inView);
      const losses = slats.map(
        ({ outline, passes }) => (1 - passes) * fromPolygon(...eye, shadowOf(outline, eye[0]).reduce(clip, inView)),
      );
      expect(Math.abs(found[i] - losses.reduce((a, b) => a - b, all))).toBeLessThan(0.01 * all + 1e-3);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 10, endOnFailure: true });
});

test('the shadows of many panels add up rightly, in the open and in deep shade beside it', async () => {
  const outline = ([x0, x1], y, [z0, z1]) => [x0, x1, x1, x0].map((x, i) => [x, y, i < 2 ? z0 : z1]);
  const spans = [-1.7, -0.2, 1.3].map((start) => [start, start + 0.5]);
  const panels = spans.flatMap((xs) => spans.map((zs) => [xs, 2, zs]));
  const boards = [[-1, -0.1], ...steps(0, 1, 11).map((x) => [x, x + 0.04])].map((xs) => [xs, 0.4, [-0.9, 0.7]]);
  const body = [
    GLOW + GROUND + level([-1, 1], 0, [-1, 1], 'id="floor" material="black"'),
    ...panels.map((panel) => level(...panel, 'material="glow" texel-scale="0.1"', true)),
    ...boards.map((board) => level(...board, 'material="black" texel-scale="0.1"')),
  ];
  const at = sampler(await bakeBody(body.join(''), DIRECT), 'floor');
  const points = steps(-0.9, 0.9, 40).flatMap((x) => steps(-0.9, 0.9, 9).map((z) => [x, 0, z]));
  const exact = points.map((point) => {
    const parts = panels.flatMap((panel) => [
      throughOpening(point, ...panel),
      ...boards.map(
        (board) => -fromPolygon(point, [0, 1, 0], shadowOf(outline(...board), point).reduce(clip, outline(...panel))),
      ),
    ]);
    return parts.reduce((a, b) => a + b);
  });
  const brightest = Math.max(...exact);
  expect(Math.min(...exact)).toBeLessThan(0.05 * brightest);
  const errors = points.map((point, i) => Math.abs(at(point) - exact[i]) / brightest);
  expect(Math.max(...errors)).toBeLessThan(0.04);
  expect(errors.reduce((a, b) => a + b) / errors.length).toBeLessThan(0.006);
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
