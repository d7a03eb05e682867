// Lampshades and other curved emitters, against rays that are tested with every triangle.
import { expect, test } from 'vitest';
import { add, cross, dot, length, scale, subtract, tangentsOf } from '../../../dist/model/geometry/vector.js';
import { BLACK, bakeBody, level, relativeGap, sampler, steps } from '../../support/baking.ts';

const RADIANCE = 1000;
const FLOOR = level([-4, 4], 0, [-1, 1], 'id="floor" material="black"');
const MATERIALS = `${BLACK}<material id="both" color="0" emission="${RADIANCE}" two-sided="true"/><material id="front" color="0" emission="${RADIANCE}"/>`;

// Outlines from the bottom up, as radii and heights.
const SHADE = [
  [0.25, -0.15],
  [0.15, 0.15],
];
const scaled = (outline, factor) => outline.map((point) => point.map((x) => factor * x));
const LINING = scaled(SHADE, 0.9);
const RING = steps(0, 2 * Math.PI, 5).map((angle) => [0.25 + 0.03 * Math.cos(angle), 0.03 * Math.sin(angle)]);
const BULB = steps(0, Math.PI, 6).map((angle) => [0.02 * Math.sin(angle), -0.035 * Math.cos(angle)]);

/** An outline turned about an axis that leans from the vertical by `lean` radians. */
function lathe(outline, material, center, lean = 0, segments = 12) {
  const at = (ring, segment) => {
    const [[radius, y], angle] = [outline[ring], (2 * Math.PI * (segment % segments)) / segments];
    const [x, cos, sin] = [radius * Math.cos(angle), Math.cos(lean), Math.sin(lean)];
    return add(center, [x * cos - y * sin, x * sin + y * cos, -radius * Math.sin(angle)]);
  };
  const triangles = outline.slice(1).flatMap((_, ring) =>
    steps(0, segments - 1, segments).flatMap((i) => [
      [at(ring, i), at(ring, i + 1), at(ring + 1, i + 1)],
      [at(ring, i), at(ring + 1, i + 1), at(ring + 1, i)],
    ]),
  );
  const radius = Math.max(...outline.map((point) => Math.hypot(...point)));
  return {
    material,
    center,
    radius,
    triangles: triangles.filter(([a, b, c]) => length(cross(subtract(b, a), subtract(c, a))) > 1e-9),
  };
}

function bakeParts(parts, body = FLOOR, options = {}) {
  const objOf = ({ triangles }) =>
    triangles
      .map(
        (corners) =>
          `${corners.map((corner) => `v ${corner.map((x) => x.toFixed(6)).join(' ')}\n`).join('')}f -3 -2 -1\n`,
      )
      .join('');
  const meshes = parts.map(({ material }, i) => `<mesh src="${i}.obj" material="${material}"/>`).join('');
  const files = Object.fromEntries(parts.map((part, i) => [`${i}.obj`, objOf(part)]));
  return bakeBody(MATERIALS + body + meshes, { indirect: false, texelSize: 0.04, ...options }, files);
}

/** The irradiance at a point of the floor. Each emitter gets the rays that meet it first, of a spiral over its disc. */
function bruteLux(parts, point, passes = (_) => true, rays = 6000) {
  const faces = parts.flatMap((part) =>
    part.triangles.map((corners) => {
      const [a, b, c] = corners.map((corner) => subtract(corner, point));
      return { part, sides: [cross(a, b), cross(b, c), cross(c, a)], volume: dot(a, cross(b, c)) };
    }),
  );
  const firstMet = (direction) => {
    let [nearest, met] = [Infinity, undefined];
    for (const face of faces) {
      const { sides, volume } = face;
      if (!sides.every((side) => dot(side, direction) * volume >= 0)) continue;
      const distance = volume / sides.reduce((sum, side) => sum + dot(side, direction), 0);
      if (distance < nearest) [nearest, met] = [distance, face];
    }
    return met;
  };
  let lux = 0;
  for (const part of parts.filter(({ material }) => material !== 'black')) {
    const span = subtract(part.center, point);
    const axis = scale(span, 1 / length(span));
    const [[u, v], depth] = [tangentsOf(axis), 1 - Math.sqrt(1 - (part.radius / length(span)) ** 2)];
    for (let i = 0; i < rays; i++) {
      const cosine = 1 - (depth * (i + 0.5)) / rays;
      const aside = add(scale(u, Math.cos(2.39996323 * i)), scale(v, Math.sin(2.39996323 * i)));
      const direction = add(scale(axis, cosine), scale(aside, Math.sqrt(1 - cosine ** 2)));
      const met = direction[1] > 0 && passes(direction) && firstMet(direction);
      if (met?.part === part && (part.material === 'both' || met.volume < 0))
        lux += (RADIANCE * direction[1] * 2 * Math.PI * depth) / rays;
    }
  }
  return lux;
}

test.each([
  ['an open shade', [lathe(SHADE, 'both', [0, 1.2, 0])]],
  ['one that leans', [lathe(SHADE, 'both', [0, 1.2, 0], 0.7)]],
  ['one that glows only outward', [lathe(SHADE, 'front', [0, 1.2, 0], 2.5)]],
  ['one with a dark lining', [lathe(SHADE, 'both', [0, 1.2, 0], 0.4), lathe(LINING, 'black', [0, 1.2, 0], 0.4)]],
  ['a ring', [lathe(RING, 'front', [0, 0.8, 0], 0.5)]],
  [
    'a row of copies, turned and scaled,',
    [-1.5, 0, 1.5].map((x) => lathe(scaled(SHADE, 1 + x / 4), 'both', [x, 1.5, 0.3], x)),
  ],
  [
    'a pair of which one is lined',
    [...[-1, 1].map((x) => lathe(SHADE, 'both', [x, 1.5, 0])), lathe(LINING, 'black', [1, 1.5, 0])],
  ],
])('%s lights a floor rightly, near and far', async (_, parts) => {
  const at = sampler(await bakeParts(parts), 'floor');
  const points = [-3.5, -1.7, -0.6, 0.55, 0.9, 2.4].map((x) => [x, 0, 0.1]);
  const exact = points.map((point) => bruteLux(parts, point));
  points.forEach((point, i) => {
    expect(Math.abs(at(point) - exact[i]), `at ${point}`).toBeLessThan(0.04 * exact[i] + 0.002 * Math.max(...exact));
  });
});

// Right beside a shade, its own shadow is sampled. Single texels are then up to 15% off, so this takes the mean around it.
test.each([0.15, 0])('a shade whose middle is %d m over a floor lights it rightly all around', async (height) => {
  const parts = [lathe(SHADE, 'both', [0, height, 0], height ? 0 : 0.3)];
  const at = sampler(await bakeParts(parts, level([-4, 4], 0, [-4, 4], 'id="floor" material="black"')), 'floor');
  for (const radius of [0.55, 0.9, 1.7]) {
    const points = steps(0, 6, 16).map((angle) => [radius * Math.cos(angle), 0, radius * Math.sin(angle)]);
    const total = (luxAt) => points.reduce((sum, point) => sum + luxAt(point), 0);
    expect(
      relativeGap(
        total(at),
        total((point) => bruteLux(parts, point, undefined, 1500)),
      ),
      `at ${radius}`,
    ).toBeLessThan(0.04);
  }
});

test('a shade leaves no mottling', async () => {
  const at = sampler(await bakeParts([lathe(SHADE, 'both', [0, 1.5, 0], 0.4, 32)]), 'floor');
  const lux = steps(1.5, 3.9, 61).map((x) => at([x, 0, 0.3]));
  for (let i = 1; i < lux.length - 1; i++)
    expect(relativeGap(lux[i], (lux[i - 1] + lux[i + 1]) / 2)).toBeLessThan(0.005);
});

test('nor do many, which are sampled in groups', async () => {
  const parts = steps(0, 149, 150).map((i) =>
    lathe(scaled(SHADE, 0.2), 'both', [(i % 15) / 2 - 3.5, 2, Math.floor(i / 15) / 2 - 2], i),
  );
  const at = sampler(await bakeParts(parts), 'floor');
  const lux = steps(-3.5, 3.5, 141).map((x) => at([x, 0, 0.3]));
  for (let i = 1; i < lux.length - 1; i++)
    expect(relativeGap(lux[i], (lux[i - 1] + lux[i + 1]) / 2)).toBeLessThan(0.005);
  const apart = parts.reduce((sum, part) => sum + bruteLux([part], [0, 0, 0.3], undefined, 300), 0);
  expect(relativeGap(lux[70], apart)).toBeLessThan(0.02);
});

test('a shade casts a penumbra', async () => {
  const parts = [lathe(SHADE, 'both', [0, 1.6, 0], 0.3)];
  const bar = level([0.5, 4], 0.6, [-2, 2], 'material="black" texel-scale="0.1"');
  const at = sampler(await bakeParts(parts, FLOOR + bar), 'floor');
  const open = bruteLux(parts, [0.5, 0, 0]);
  for (const x of steps(0.5, 1.1, 7)) {
    const exact = bruteLux(parts, [x, 0, 0], ([dx, dy]) => x + (0.6 * dx) / dy < 0.5);
    expect(Math.abs(at([x, 0, 0]) - exact), `at ${x}`).toBeLessThan(0.08 * open);
  }
});

test('a shade against a thin wall gives no light behind it', async () => {
  const wall = '<quad material="black" texel-scale="0.2" points="0 0 -2, 0 0 2, 0 3 2, 0 3 -2"/>';
  const at = sampler(await bakeParts([lathe(SHADE, 'both', [-0.251, 1.2, 0])], FLOOR + wall), 'floor');
  expect(at([-0.2, 0, 0])).toBeGreaterThan(10);
  for (const x of [0.1, 0.3, 1, 3]) expect(at([x, 0, 0])).toBe(0);
});

test('a closed shape that glows inward gives no light outside', async () => {
  const at = sampler(await bakeParts([lathe(scaled(BULB, 8).toReversed(), 'front', [0, 1, 0], 0.5)]), 'floor');
  for (const x of steps(-3.9, 3.9, 40)) expect(at([x, 0, 0.2])).toBeLessThan(0.01);
});

test('the inside of a thin, open tube does not shine, but that of a wide one does', async () => {
  const fluxOf = async (radius, material) => {
    const outline = steps(-0.5, 0.5, 5).map((y) => [radius, y]);
    return (await bakeParts([lathe(outline, material, [0, 1, 0], 1)])).diagnostics.energy.emitted[1];
  };
  expect((await fluxOf(0.004, 'both')) / (await fluxOf(0.004, 'front'))).toBeCloseTo(1, 3);
  expect((await fluxOf(0.1, 'both')) / (await fluxOf(0.1, 'front'))).toBeCloseTo(2, 3);
});

test('a string of small bulbs lights a floor rightly', async () => {
  const parts = steps(-2, 2, 12).map((x) => lathe(BULB, 'front', [x, 2 + 0.1 * x * x, 0.2 * x], 3 * x, 6));
  const at = sampler(await bakeParts(parts), 'floor');
  for (const x of [-3.5, 0.2, 1.7])
    expect(relativeGap(at([x, 0, 0]), bruteLux(parts, [x, 0, 0], undefined, 500))).toBeLessThan(0.02);
});

test('threads that share the measuring of a fitting give the bytes of one', async () => {
  const parts = [-1, 1].map((x) => lathe(SHADE, 'both', [x, 1, 0], x));
  const [one, three] = [await bakeParts(parts, FLOOR, { threads: 1 }), await bakeParts(parts, FLOOR, { threads: 3 })];
  expect(Buffer.from(three.lighting.atlases[0].buffer).equals(Buffer.from(one.lighting.atlases[0].buffer))).toBe(true);
});

// Its far half shines through its near half, so all of it is as bright as an opaque globe of that radiance.
test.each([
  ['one-sided', 'transmission="0.4"', [0.6, 0.6, 0.6]],
  ['two-sided', 'transmission="0.4" two-sided="true"', [0.84, 0.84, 0.84]],
  ['amber', 'transmission="0.5 0.3 0" two-sided="true"', [0.75, 0.65, 0.5]],
])('a see-through globe that is %s gives the light of both its halves, in shadows too', async (_, kind, shares) => {
  const globe = steps(0, Math.PI, 9).map((angle) => [0.15 * Math.sin(angle), -0.2 * Math.cos(angle)]);
  const shadows = [lathe(RING, 'black', [-1, 0.9, 0], 0, 96), lathe(SHADE, 'black', [1, 0.9, 0], 0, 3)];
  const floorUnder = async (material) => {
    const body = `<material id="glass" color="0" emission="${RADIANCE}" ${kind}/>${FLOOR}`;
    return sampler(await bakeParts([lathe(globe, material, [0, 2, 0]), ...shadows], body), 'floor');
  };
  const [clear, opaque] = await Promise.all(['glass', 'front'].map(floorUnder));
  const gaps = steps(-3.5, 3.5, 141).flatMap((x) =>
    shares.map((share, k) => {
      const open = (opaque([0, 0, 0.1]) * 8) / Math.hypot(x, 2) ** 3;
      return Math.abs(clear([x, 0, 0.1], [0, 1, 0], k) / share - opaque([x, 0, 0.1])) / open;
    }),
  );
  expect(gaps.reduce((sum, gap) => sum + gap) / gaps.length).toBeLessThan(0.01);
  expect(Math.max(...gaps)).toBeLessThan(0.06);
});
