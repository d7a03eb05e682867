import { expect, test } from 'vitest';
import {
  BLACK,
  bakeBody,
  level,
  meanLux,
  readings,
  relativeGap,
  sampler,
  sensors,
  steps,
  tilesOf,
} from '../../support/baking.ts';
import { png } from '../../support/scene-files.ts';

const FLOOR = `<bake texel-size="0.02"/>${BLACK}${level([-2, 2], 0, [-2, 2], 'id="floor" material="black"')}`;
const XS = steps(-1.9, 1.9, 39);

async function expectAlongFloor(body, expected, tolerance, files) {
  const at = sampler(await bakeBody(FLOOR + body, {}, files), 'floor');
  const peak = Math.max(...XS.map(expected));
  for (const x of XS) expect(Math.abs(at([x, 0, 0]) - expected(x)) / peak, `at ${x}`).toBeLessThan(tolerance);
}

test.each([
  ['square', 3],
  ['linear', 2],
])('a point light with %s falloff', (falloff, power) =>
  expectAlongFloor(
    `<point-light position="0 1 0" intensity="100" falloff="${falloff}"/>`,
    (x) => 100 / Math.hypot(x, 1) ** power,
    0.002,
  ),
);

/** Lamps of 100 cd, 1 m up and at one place, each with its range. */
function rangedLamps(ranges) {
  const lights = ranges.map((range) => ({ type: 'point', intensity: 100, range }));
  const nodes = lights.map((_, light) => ({ translation: [0, 1, 0], extensions: { KHR_lights_punctual: { light } } }));
  return {
    'm.gltf': JSON.stringify({ asset: { version: '2.0' }, nodes, extensions: { KHR_lights_punctual: { lights } } }),
  };
}

test('each light ends at its range, as KHR_lights_punctual says', () => {
  const ranges = [1.3, 1.8, undefined];
  const share = (distance) =>
    ranges.reduce((sum, range = Infinity) => sum + Math.max(0, 1 - (distance / range) ** 4), 0);
  const expected = (x) => (100 * share(Math.hypot(x, 1))) / Math.hypot(x, 1) ** 3;
  return expectAlongFloor('<mesh src="m.gltf"/>', expected, 0.002, rangedLamps(ranges));
});

test.each([1, 0.1])('a lamp %d m above a floor bounces only the light that its range lets arrive', async (height) => {
  const room = `<material id="m" color="0.5"/><room id="room" material="m" min="-1 ${1 - height} -1" max="1 2 1"/><mesh src="m.gltf"/>`;
  const mean = async (indirect) =>
    meanLux(tilesOf(await bakeBody(room, { texelSize: 0.02, indirect }, rangedLamps([1.3 * height])), 'room'));
  expect((await mean(true)) / (await mean(false))).toBeCloseTo(2, 1);
});

test('a spot light fades as KHR_lights_punctual says', () => {
  const [inner, outer] = [20, 50].map((degrees) => Math.cos((degrees * Math.PI) / 180));
  const cone = (x) => Math.max(0, Math.min(1, (1 / Math.hypot(x, 1) - outer) / (inner - outer))) ** 2;
  const spot = '<spot-light position="0 1 0" direction="0 -1 0" intensity="100" inner-angle="20" outer-angle="50"/>';
  return expectAlongFloor(spot, (x) => (100 * cone(x)) / Math.hypot(x, 1) ** 3, 0.01);
});

test.each([
  [0.2, 1],
  [0.03, 4],
])('an emissive sphere of radius %d, %d m up, shines as a point of its own intensity', (radius, height) =>
  expectAlongFloor(
    `<material id="glow" color="0" emission="1000"/><sphere material="glow" center="0 ${height} 0" radius="${radius}"/>`,
    (x) => (1000 * Math.PI * radius ** 2 * height) / Math.hypot(x, height) ** 3,
    0.01,
  ),
);

test('a wide sun casts the penumbra of a disc', () => {
  const radius = Math.tan((5 * Math.PI) / 180) * 2;
  const uncovered = (x) => {
    const t = Math.max(-1, Math.min(1, x / radius));
    return 1 - (Math.acos(t) - t * Math.sqrt(1 - t * t)) / Math.PI;
  };
  const roof = level([-9, 0], 2, [-9, 9], 'material="black" texel-scale="0.05"');
  return expectAlongFloor(`${roof}<sun direction="0 -1 0" irradiance="1" angle="10"/>`, uncovered, 0.02);
});

test('a thin pole keeps its shadow, among many lights and under a soft one', async () => {
  const pole = '<box material="black" min="0.29 0.1 -2" max="0.33 0.12 2"/>';
  const dim = steps(0, 6, 20).map(
    (angle) => `<point-light position="${Math.cos(angle)} 3 ${Math.sin(angle)}" intensity="0.01"/>`,
  );
  const at = sampler(
    await bakeBody(`${FLOOR + pole + dim.join('')}<sun direction="0 -1 0" irradiance="10" angle="0.5"/>`),
    'floor',
  );
  for (const z of steps(-1.5, 1.5, 20)) expect(at([0.31, 0, z])).toBeLessThan(0.25 * at([0.5, 0, z]));
});

test('light passes glass by its transmission, and a cut-out where it is clear', async () => {
  const result = await bakeBody(
    `${FLOOR}<sun direction="0 -1 0" irradiance="100"/><material id="glass" color="0" transmission="0.7"/>
     <material id="leaf" color="0" texture="leaf.png" alpha-cutoff="0.5"/>
     ${level([-2, -1], 1, [-1, 1], 'material="glass"')}<quad material="leaf" points="0 1 1, 2 1 1, 2 1 -1, 0 1 -1"/>`,
    {},
    { 'leaf.png': png([0, 0, 0, 255], [0, 0, 0, 0]) },
  );
  const at = sampler(result, 'floor');
  expect([-1.5, -0.5, 0.5, 1.5].map((x) => Math.round(at([x, 0, 0])))).toEqual([70, 100, 0, 100]);
});

test.each([
  ['bounces', '<material id="m" texture="halves.png"/>@<sun direction="0 -1 0" irradiance="100"/>'],
  ['emits', '<mesh src="panel.obj"/>'],
])('a texture tints the light that it %s', async (_, body) => {
  const files = {
    'halves.png': png([255, 0, 0, 255], [0, 0, 255, 255]),
    'panel.obj': `mtllib panel.mtl
usemtl m
v -1 0 0.2
v 1 0 0.2
v 1 0 -0.2
v -1 0 -0.2
      vt 0 0
vt 1 0
vt 1 1
vt 0 1
f 1/1 2/2 3/3 4/4
`,
    'panel.mtl': 'newmtl m\nKd 0 0 0\nKe 30 30 30\nmap_Ke halves.png\n',
  };
  const panel = '<quad material="m" points="-1 0 0.2, 1 0 0.2, 1 0 -0.2, -1 0 -0.2"/>';
  const result = await bakeBody(
    `${body.replace('@', panel)}${sensors([
      ['-0.5 0.1 0', '0 -1 0'],
      ['0.5 0.1 0', '0 -1 0'],
    ])}`,
    {},
    files,
  );
  const [leftRed, leftGreen, leftBlue, rightRed, , rightBlue] = result.lighting.sensors;
  expect(leftGreen).toBe(0);
  expect(Math.min(leftRed, rightBlue)).toBeGreaterThan(50);
  expect(leftRed).toBeGreaterThan(50 * leftBlue);
  expect(rightBlue).toBeGreaterThan(50 * rightRed);
});

test('a sky image with a sun in it casts a sharp shadow, and loses no light', async () => {
  // An uncompressed Radiance file, 7 pixels wide so that its rows cannot be taken for run-length ones.
  const [width, height] = [7, 128];
  const pixels = Array.from({ length: width * height }, (_, i) => [128, 128, 128, i < width ? 129 + 14 : 129]);
  const sky = Buffer.concat([
    Buffer.from(`#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y ${height} +X ${width}\n`),
    Buffer.from(pixels.flat()),
  ]);
  const roof = level([-0.5, 0.5], 4, [-0.5, 0.5], 'material="black"');
  const at = sampler(await bakeBody(`${FLOOR + roof}<sky src="sky.hdr"/>`, {}, { 'sky.hdr': sky }), 'floor');
  const sun = Math.PI * 2 ** 14 * Math.sin(Math.PI / height) ** 2;
  expect(relativeGap(at([1.5, 0, 0]), Math.PI + sun)).toBeLessThan(0.01);
  expect(relativeGap(at([0.3, 0, 0]), Math.PI)).toBeLessThan(0.04);
});

test.each(['<sun direction="0 -1 0" irradiance="100" shadows="false"/>', '<sky radiance="31.831" shadows="false"/>'])(
  '%s ignores a roof',
  async (light) => {
    const result = await bakeBody(FLOOR + light + level([-3, 3], 0.5, [-3, 3], 'material="black"', true));
    expect(meanLux(tilesOf(result, 'floor'))).toBeCloseTo(100, 0);
  },
);

test.each(['<point-light position="1 1.5 1" intensity="50" @/>', '<sky radiance="50" @/>'])(
  'with direct="false", %s leaves only its bounces',
  async (light) => {
    const corner = `<bake texel-size="0.03"/>${level([0, 2], 0, [0, 2])}<quad points="0 0 0, 2 0 0, 2 2 0, 0 2 0"/>`;
    const body = (attribute) => corner + sensors([['1 0 0.4', '0 1 0']]) + light.replace('@', attribute);
    const [[all], [direct], [bounced]] = [
      readings(await bakeBody(body(''))),
      readings(await bakeBody(body(''), { indirect: false })),
      readings(await bakeBody(body('direct="false"'))),
    ];
    expect(bounced).toBeGreaterThan(0.1 * direct);
    expect(relativeGap(direct + bounced, all)).toBeLessThan(0.003);
  },
);

test.each([
  ['over a floor', 0.3, 90],
  ['that leans through it', 0.2, 50],
])('a thin tube %s gives the integral over its surface, shadows and all', async (_, height, tilt) => {
  const tube = `<cylinder material="glow" center="0 0 0" radius="0.02" height="1" rotate="0 0 ${tilt}" translate="0 ${height} 0"/>`;
  const body = `<material id="glow" color="0" emission="1000"/>${tube}${level([0.6, 0.8], 0.1, [-2, 2], 'material="black"')}`;
  const at = sampler(await bakeBody(FLOOR + body, { indirect: false }), 'floor');
  const [cos, sin] = [Math.cos((tilt * Math.PI) / 180), Math.sin((tilt * Math.PI) / 180)];
  // Each is a place along the axis, an offset from that, a normal in the tube's own frame, and an area.
  const elements = steps(-0.4975, 0.4975, 200).flatMap((along) =>
    steps(0, 6.2, 75).map((turn) => [along, 0.02, [Math.cos(turn), 0, Math.sin(turn)], (0.04 * Math.PI) / 15_000]),
  );
  elements.push(...[1, -1].map((end) => [end / 2, 0, [0, end, 0], Math.PI * 0.02 ** 2]));
  const exact = (x, z) =>
    elements.reduce((sum, [along, radius, [u, v, nz], area]) => {
      const [nx, ny] = [u * cos - v * sin, u * sin + v * cos];
      const [dx, dy, dz] = [radius * nx - along * sin - x, radius * ny + along * cos + height, radius * nz - z];
      if (dy < 0 || (dy > 0.1 && Math.abs(x + (0.1 * dx) / dy - 0.7) < 0.1)) return sum;
      return (
        sum + (1000 * area * dy * Math.max(0, -(nx * dx + ny * dy + nz * dz))) / (dx * dx + dy * dy + dz * dz) ** 2
      );
    }, 0);
  for (const z of [0.15, -0.5, 1]) {
    for (const x of [-1.5, -0.6, -0.2, 0.1, 0.4]) expect(relativeGap(at([x, 0, z]), exact(x, z))).toBeLessThan(0.015);
    for (const x of steps(0.7, 1.3, 7))
      expect(Math.abs(at([x, 0, z]) - exact(x, z)), `at ${x} ${z}`).toBeLessThan(0.02 * exact(0.5, z));
  }
});
