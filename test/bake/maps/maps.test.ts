import { beforeAll, describe, expect, test } from 'vitest';
import { estimateBake } from '../../../dist/bake/estimate.js';
import { layOut } from '../../../dist/bake/layout.js';
import { computeBake } from '../../../dist/bake/pipeline.js';
import { Stages } from '../../../dist/bake/stages.js';
import { withWorkers } from '../../../dist/compute/node/thread-pool.js';
import { relight } from '../../../dist/index.js';
import { add, dot, normalize, scale, subtract } from '../../../dist/model/geometry/vector.js';
import { decodeDirection, MAP_FORMATS, tiltGain } from '../../../dist/model/maps.js';
import { bakeBody, level, readings, sampler, sensors, steps } from '../../support/baking.ts';
import { checkedKernel } from '../../support/checked-kernel.ts';
import { readBody } from '../../support/scene-files.ts';

const UP = [0, 1, 0];
const FLOOR = level([-2, 2], 0, [-2, 2], 'id="floor"');
const mean = (values) => values.reduce((a, b) => a + b, 0) / values.length;

/** Reads one channel of a map on the floor, as a share of 255, by passing it off as the lightmap. */
function mapSampler(bake, kind, channel = 0) {
  const { channels } = MAP_FORMATS[kind];
  const atlases = bake.lighting.maps[kind].map((map) =>
    Float32Array.from(
      { length: (3 * map.length) / channels },
      (_, i) => map[channels * Math.floor(i / 3) + channel] / 255,
    ),
  );
  return sampler({ ...bake, lighting: { atlases } }, 'floor');
}

/** The floor's green irradiance at a point, for another normal than its own. */
function tiltedSampler(bake) {
  const light = sampler(bake, 'floor');
  const channels = [0, 1, 2].map((channel) => mapSampler(bake, 'direction', channel));
  return (point, normal) => {
    const direction = Float64Array.from(channels, (read) => 255 * read(point));
    decodeDirection(direction);
    return light(point) * tiltGain(direction, UP, normal);
  };
}

describe('directions', () => {
  const TILTS = [0, 1, 2, 3].map((i) => [
    0.5 * Math.cos(0.4 + (i * Math.PI) / 2),
    Math.sqrt(0.75),
    0.5 * Math.sin(0.4 + (i * Math.PI) / 2),
  ]);
  const PLACES = steps(-1.2, 1.2, 3).flatMap((x) => [-0.9, 0.6].map((z) => [x, 0, z]));
  const CASES = PLACES.flatMap((place) => TILTS.map((normal) => [place, normal]));
  const SENSORS = sensors(CASES.map(([[x, , z], normal]) => [`${x} 0.001 ${z}`, normal.join(' ')]));
  const BLACK_FLOOR = `<material id="black" color="0"/>${level([-2, 2], 0, [-2, 2], 'id="floor" material="black"')}`;
  const PANEL = '<material id="panel" color="0" emission="100"/>';

  test.each([
    ['a lamp', 0.01, '<point-light position="0.3 1.5 0" intensity="10"/>'],
    [
      'a wide panel',
      0.03,
      PANEL + level([-0.8, 0.6], 1.2, [-0.6, 0.8], 'material="panel"', true) + level([50, 60], 0, [0, 10]),
    ],
    ['a strip', 0.03, PANEL + level([-1.8, 1.8], 1, [-0.05, 0.05], 'material="panel"', true)],
    ['a sky beside a wall', 0.04, '<sky radiance="10"/><box material="black" min="-1.9 0 -2" max="-1.7 2 2"/>'],
    [
      'a spot on a wall',
      0.05,
      '<spot-light position="0 2 0" direction="-1 0 0" outer-angle="25" intensity="100"/><box min="-1.9 0 -2" max="-1.7 3 2"/>',
    ],
  ])('give what sensors tilted by 30° read under %s', async (_, tolerance, lights) => {
    const bake = await bakeBody(BLACK_FLOOR + lights + SENSORS, { directional: true, texelSize: 0.1 });
    const [tilted, flat] = [tiltedSampler(bake), sampler(bake, 'floor')];
    const errors = readings(bake).map(
      (lux, i) => Math.abs(tilted(...CASES[i]) - lux) / Math.max(lux, flat(CASES[i][0])),
    );
    expect(mean(errors)).toBeLessThan(tolerance);
  });

  test('leave the light from all around on a normal that faces away from a low sun', async () => {
    const lights = '<sky radiance="1"/><sun direction="-4 -1 0" irradiance="15"/>';
    const away = [-Math.SQRT1_2, Math.SQRT1_2, 0];
    const body = BLACK_FLOOR + lights + sensors([['0 0.001 0', away.join(' ')]]);
    const bake = await bakeBody(body, { directional: true, texelSize: 0.2 });
    const share = tiltedSampler(bake)([0, 0, 0], away) / readings(bake)[0];
    expect(share).toBeGreaterThan(0.5);
    expect(share).toBeLessThan(1);
  });

  test('follow the light groups through relight, and change no light', async () => {
    const body = `${FLOOR}<bake texel-size="0.2" quality="draft"/>
      <sun direction="-1 -1 0" irradiance="10" light-group="east"/><sun direction="1 -2 0" irradiance="10"/>`;
    const [plain, bake] = [await bakeBody(body), await bakeBody(body, { directional: true })];
    expect(plain.lighting.maps).toBeUndefined();
    expect(bake.lighting.atlases).toEqual(plain.lighting.atlases);
    const normal = normalize([0.4, 1, 0.2]);
    const [east, west] = [
      [1, 1, 0],
      [-1, 2, 0],
    ].map((way) => 10 * dot(normalize(way), normal));
    for (const factor of [0, 1, 5]) {
      const lux = tiltedSampler(relight(bake, { east: factor }))([0.1, 0, 0.2], normal);
      expect(lux / (factor * east + west)).toBeCloseTo(1, 1.6);
    }
  });
});

describe('occlusion', () => {
  const bakeWith = async (body, reach) =>
    mapSampler(await bakeBody(FLOOR + body, { occlusion: reach, texelSize: 0.04, indirect: false }), 'occlusion');

  test.each([0.3, 1.5])('beside a wall is the segment of a disc that it hides within %d m', async (reach) => {
    const open = await bakeWith('<box min="-1.9 0 -9" max="-1.7 2 9" texel-scale="0.2"/>', reach);
    const errors = steps(0.1, 1.2, 12).flatMap((share) => {
      const x = Math.min(1, share);
      const hidden = (Math.acos(x) - x * Math.sqrt(1 - x * x)) / Math.PI;
      return steps(-1.5, 1.5, 9).map((z) => Math.abs(open([-1.7 + share * reach, 0, z]) - (1 - hidden)));
    });
    expect(mean(errors)).toBeLessThan(0.01);
    expect(Math.max(...errors)).toBeLessThan(0.035);
  });

  test.each([0, 0.6])('under a ceiling that passes %d of light goes by the square of its height', async (passed) => {
    const ceiling = level([-4, 4], 0.5, [-4, 4], 'material="pane" texel-scale="0.2"', true);
    const open = await bakeWith(`<material id="pane" transmission="${passed}"/>${ceiling}`, 1);
    for (const x of steps(-1.9, 1.9, 9)) expect(open([x, 0, 0.3])).toBeCloseTo(0.25 + 0.75 * passed, 1.7);
  });
});

describe('a shadow mask', () => {
  const SHEET = { x: [-0.53, 0.41], y: 0.8, z: [-0.31, 0.62] };
  const LAMPS = [
    { position: [0.9, 2, 0.2], radius: 0 },
    { position: [-0.7, 2.2, -0.5], radius: 0.25 },
    { position: [0, 1.9, 0.9], radius: 0, spot: 'direction="0 -1 0" outer-angle="85"' },
    { position: [3000, 8000, -5000], radius: 0, sun: true },
  ];
  const lampOf = ({ position, radius, spot, sun }, i) =>
    sun
      ? `<sun direction="${scale(position, -1).join(' ')}" irradiance="1" direct="false"/>`
      : `<${spot ? 'spot' : 'point'}-light position="${position.join(' ')}" ${spot ?? ''} radius="${radius}" intensity="${100 - i}" direct="false"/>`;
  const BODY = `${FLOOR}${level(SHEET.x, SHEET.y, SHEET.z)}${LAMPS.map(lampOf).join('')}
    <point-light id="fifth" position="0 3 0" intensity="1" direct="false"/><point-light position="0 3 1" intensity="500"/>`;

  /** The share of a disc that faces the point and that the sheet does not hide. */
  function bruteForce(point, { position, radius }) {
    const axis = normalize(subtract(position, point));
    const across = normalize([axis[1], -axis[0], 0]);
    const down = [-axis[2] * across[1], axis[2] * across[0], axis[0] * across[1] - axis[1] * across[0]];
    const seen = steps(0, 199, 200).map((i) => {
      const [size, angle] = [radius * Math.sqrt((i + 0.5) / 200), 2.39996 * i];
      const span = subtract(
        add(position, add(scale(across, size * Math.cos(angle)), scale(down, size * Math.sin(angle)))),
        point,
      );
      const [x, , z] = add(point, scale(span, SHEET.y / span[1]));
      return x > SHEET.x[0] && x < SHEET.x[1] && z > SHEET.z[0] && z < SHEET.z[1] ? 0 : 1;
    });
    return mean(seen);
  }

  let bake;
  beforeAll(async () => {
    bake = await bakeBody(BODY, { shadowMask: true, texelSize: 0.025, indirect: false });
  });

  test.each(LAMPS.map((lamp, i) => [i, lamp]))('agrees with brute force for light %d', (i, lamp) => {
    const mask = mapSampler(bake, 'shadowMask', bake.lights[i].shadowMask);
    const near = [[0, 0, 0], ...[-1, 1].flatMap((x) => [-1, 1].map((z) => [0.04 * x, 0, 0.04 * z]))];
    const errors = steps(-1.9, 1.9, 23)
      .flatMap((x) => steps(-1.9, 1.9, 23).map((z) => [x, 0, z]))
      // On a hard shadow's edge, a texel holds a mean.
      .filter((point) => lamp.radius > 0 || new Set(near.map((step) => bruteForce(add(point, step), lamp))).size === 1)
      .map((point) => [bruteForce(point, lamp), mask(point)]);
    expect(errors.filter(([expected]) => expected === 0).length).toBeGreaterThan(10);
    for (const [expected, actual] of errors)
      expect(Math.abs(actual - expected)).toBeLessThan(lamp.radius ? 0.06 : 0.004);
  });

  test('takes the four strongest live lights, and names the rest', () => {
    expect(bake.lights.map(({ shadowMask }) => shadowMask)).toEqual([1, 2, 3, 0, undefined, undefined]);
    expect(bake.warnings).toContainEqual(expect.stringContaining('leaves out "fifth"'));
  });

  test('lets lamps whose ranges keep them apart share a channel', async () => {
    const lamps = [-1, 1].map((x) => `<point-light position="${x} 0.5 0" range="0.95" intensity="1" direct="false"/>`);
    const body = FLOOR + level([0.9, 1.1], 0.25, [-0.1, 0.1]) + lamps.join('');
    const apart = await bakeBody(body, { shadowMask: true, texelSize: 0.05, quality: 'draft' });
    expect(apart.lights.map(({ shadowMask }) => shadowMask)).toEqual([0, 0]);
    const mask = mapSampler(apart, 'shadowMask');
    expect([-1, 1, 0.5].map((x) => Math.round(255 * mask([x, 0, 0])))).toEqual([255, 0, 255]);
  });

  test('is left out, with a warning, if no light is live', async () => {
    const { lighting, warnings } = await bakeBody(`${FLOOR}<sky radiance="1"/>`, { shadowMask: true, texelSize: 0.5 });
    expect([lighting.maps, warnings]).toEqual([undefined, [expect.stringContaining('There is no shadow mask')]]);
  });
});

test('a bake in parts has the maps of a whole one, and threads change no byte', async () => {
  const scene =
    await readBody(`<bake texel-size="0.05" quality="draft" directional="true" occlusion="0.8" shadow-mask="true"/>
    ${FLOOR}<box min="-0.5 0 -0.5" max="0.5 1 0.5"/><box min="-2 0 -2" max="-1.8 2 2"/><sky radiance="3"/>
    <point-light position="1.5 1.5 1" intensity="20"/><sun direction="1 -2 1" irradiance="10" direct="false"/>`);
  const sized = { ...scene, settings: { ...scene.settings, tileSize: estimateBake(scene).tileSize } };
  const bakeWithin = (room, threads) =>
    withWorkers({ threads }, async (workers) => {
      const kernel = checkedKernel(workers);
      const layout = await layOut(kernel, sized, new Stages(), room);
      expect(layout.parts !== undefined).toBe(room < Infinity);
      return (await computeBake(kernel, sized, {}, new Stages(), { layout })).lighting.maps;
    });
  const [whole, alone, parted] = [
    await bakeWithin(Infinity, 2),
    await bakeWithin(Infinity, 1),
    await bakeWithin(9000, 2),
  ];
  expect(Object.keys(whole).sort()).toEqual(Object.keys(MAP_FORMATS).sort());
  for (const [kind, [map]] of Object.entries(whole)) {
    expect(Buffer.compare(map, alone[kind][0])).toBe(0);
    const gap = mean(Array.from(map, (value, i) => Math.abs(value - parted[kind][0][i])));
    expect(gap).toBeLessThan(3);
  }
});
