// Light that is concentrated on a small area before it spreads through a room.
import { describe, expect, test, vi } from 'vitest';
import { Kernel } from '../../../dist/compute/kernel.js';
import { imbalanceOf } from '../../../dist/model/diagnostics.js';
import { EFFORTS } from '../../../dist/model/effort.js';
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
import { countOnFarWall } from '../../support/photon-count.ts';
import { png } from '../../support/scene-files.ts';

const TEXEL_SIZES = [0.04, 0.25];

describe.each(TEXEL_SIZES)('with texels of %d m', (texelSize) => {
  const FLOOR = level([-2, 2], 0, [-2, 2], 'material="floor"');
  const SENSORS = sensors([
    ['0 2 0', '0 -1 0'],
    ['2 2 0', '0 -1 0'],
  ]);
  /** A ceiling for the floor to light. */
  const ABOVE = BLACK + SENSORS + level([-3, 3], 2.001, [-3, 3], 'material="black"', true);
  /** At the sensors, from a diffuse spot in the middle of the floor that reflects this flux. */
  const fromSpot = (flux) => [flux / (4 * Math.PI), flux / (16 * Math.PI)];
  const spot = (x) =>
    `<spot-light position="${x} 1 0" direction="0 -1 0" intensity="1e6" inner-angle="0.3" outer-angle="0.3"/>`;
  const SPOT_FLUX = 2e6 * Math.PI * (1 - Math.cos((0.3 * Math.PI) / 180));

  test('a spot far narrower than a texel bounces all its flux', async () => {
    const result = await bakeBody(`<material id="floor" color="0.5"/>${FLOOR + ABOVE + spot(0)}`, { texelSize });
    expect(readings(result).map((lux, i) => lux / fromSpot(0.5 * SPOT_FLUX)[i])).toEqual([
      expect.closeTo(1, 2),
      expect.closeTo(1, 2),
    ]);
  });

  test('a spot on the very edge of a rug bounces all its flux', async () => {
    const rug = level([0, 1], 0.01, [-0.5, 0.5], 'material="floor"');
    const result = await bakeBody(`<material id="floor" color="0.5"/>${FLOOR + rug + ABOVE + spot(-0.006)}`, {
      texelSize,
    });
    expect(readings(result)[0] / fromSpot(0.5 * SPOT_FLUX)[0]).toBeCloseTo(1, 1);
  });

  test('a spot takes the colour of the very stripe that it meets', async () => {
    const stripes = Array.from({ length: 201 }, (_, i) => (i === 100 ? [188, 0, 0, 255] : [0, 0, 188, 255]));
    const floor =
      '<material id="floor" texture="stripes.png"/><quad material="floor" points="-2 0 2, 2 0 2, 2 0 -2, -2 0 -2"/>';
    const result = await bakeBody(floor + ABOVE + spot(0), { texelSize }, { 'stripes.png': png(...stripes) });
    const [red, , blue] = result.lighting.sensors;
    expect(relativeGap(red, fromSpot(0.503 * SPOT_FLUX)[0])).toBeLessThan(0.01);
    expect(blue).toBe(0);
  });
});

const box = (min, max) => ({ min, max });
/** Four sheets around the lamp, and a lid at this height. */
const shade = (lid) => [
  box([1.44, 1.4, 1.44], [1.56, 1.6, 1.445]),
  box([1.44, 1.4, 1.555], [1.56, 1.6, 1.56]),
  box([1.44, 1.4, 1.445], [1.445, 1.6, 1.555]),
  box([1.555, 1.4, 1.445], [1.56, 1.6, 1.555]),
  box([1.44, lid, 1.44], [1.56, lid + 0.005, 1.56]),
];

/** Bakes a scene of `countOnFarWall`, and gives the mean light of that wall too. */
async function bakeRoom({ room, boxes, lamp, albedo }, options) {
  const shapes = boxes.map(({ min, max }) => `<box material="paint" min="${min}" max="${max}"/>`);
  const result = await bakeBody(
    `<material id="paint" color="${albedo}"/><room id="room" material="paint" min="0 0 0" max="${room}"/>
     ${shapes.join('')}<point-light position="${lamp}" intensity="1"/>`,
    options,
  );
  return { result, wall: meanLux(tilesOf(result, 'room').filter(({ center }) => center[0] > room[0] - 1e-4)) };
}

test.each([
  ['a lamp 3 mm under the ceiling', [1.23, 2.397, 1.41], []],
  ['a lamp in a shade', [1.5, 1.55, 1.5], shade(1.6)],
  ['an uplighter', [1.5, 1.45, 1.5], shade(1.395)],
  ['a lamp behind a panel', [0.02, 1.2, 1.5], [box([0.04, 1, 1.25], [0.06, 1.4, 1.75])]],
])('%s lights the far wall evenly, and as a count of photons does', async (_, lamp, boxes) => {
  const scene = { room: [3, 2.4, 3], boxes, lamp, albedo: 0.7 };
  const truth = countOnFarWall(scene, 500_000);
  for (const texelSize of TEXEL_SIZES) {
    const { result, wall } = await bakeRoom(scene, { texelSize });
    expect(relativeGap(wall, truth)).toBeLessThan(0.03);
    expect(Math.abs(imbalanceOf(result.diagnostics.energy))).toBeLessThan(0.01);
    const at = sampler(result, 'room');
    const foot = steps(0.4, 2.6, 23).map((z) => at([3, 0.015, z], [-1, 0, 0]));
    for (let i = 1; i < foot.length - 1; i++)
      expect(relativeGap(foot[i], (foot[i - 1] + foot[i + 1]) / 2)).toBeLessThan(0.03);
  }
});

test('slats that are hardly brighter than a white room pass no more light than photons do', async () => {
  const boxes = steps(0, 1.4, 15).map((y, i) => {
    const x = i % 2 ? 0.55 : 0.5;
    return box([x, y - 0.03, 0], [x + 0.003, y + 0.13, 1.5]);
  });
  const scene = { room: [3, 1.5, 1.5], boxes, lamp: [0.25, 0.76, 0.75], albedo: 0.85 };
  const { wall } = await bakeRoom(scene, { texelSize: 0.08 });
  expect(relativeGap(wall, countOnFarWall(scene, 500_000))).toBeLessThan(0.03);
});

test('the gather mends most of what coarse tiles let too far along a winding passage', async () => {
  const boxes = [1, 2, 3].map((x) => box([x, 0, x % 2 ? 0 : 0.7], [x + 0.05, 1.5, x % 2 ? 0.8 : 1.5]));
  const scene = { room: [4, 1.5, 1.5], boxes, lamp: [0.4, 1, 0.5], albedo: 0.85 };
  const coarse = await bakeRoom(scene, { texelSize: 0.05, tileSize: 1 });
  const fine = await bakeRoom(scene, { texelSize: 0.05, tileSize: 0.2 });
  expect(relativeGap(coarse.wall, fine.wall)).toBeLessThan(0.04);
});

test('a glowing strip under a cabinet lights the room the same, wherever it falls among the texels', async () => {
  const bakeAt = async (z, texelSize) => {
    const result = await bakeBody(
      `<material id="led" color="0" emission="9000"/><room id="room" min="0 0 0" max="3 2.6 3"/>
       <box min="0 1.4 0" max="3 2.1 0.35"/><box material="led" min="0.3 1.39 ${z}" max="2.7 1.4 ${z + 0.01}"/>`,
      { texelSize },
    );
    // A quarter of its light goes into the cabinet, and lands there on backs or on the buried wall.
    const { emitted, lostOnBacks } = result.diagnostics.energy;
    expect(lostOnBacks[1] / emitted[1]).toBeCloseTo(0.25, 2);
    return meanLux(tilesOf(result, 'room').filter(({ center }) => center[2] > 2.9999));
  };
  const usual = await bakeAt(0.11, 0.025);
  expect(relativeGap(await bakeAt(0.12, 0.025), usual)).toBeLessThan(0.02);
  expect(relativeGap(await bakeAt(0.11, 0.1), usual)).toBeLessThan(0.04);
});

test('with bounces off, not even the light that texels miss beside a strip bounces', async () => {
  const floorUnder = async (color) => {
    const result = await bakeBody(
      `<material id="led" color="0" emission="9000"/><material id="paint" color="${color}"/><room id="room" min="0 0 0" max="3 2.6 3"/>
       <box material="paint" min="0 1.4 0" max="3 2.1 0.35"/><box material="led" min="0.3 1.39 0.12" max="2.7 1.4 0.13"/>`,
      { texelSize: 0.1, indirect: false },
    );
    return meanLux(tilesOf(result, 'room').filter(({ center }) => center[1] < 1e-4));
  };
  expect(relativeGap(await floorUnder(0.9), await floorUnder(0))).toBeLessThan(1e-3);
});

test('a bright spot casts a shadow of its own, with a sharp edge', async () => {
  const at = sampler(
    await bakeBody(
      `<bake texel-size="0.03"/>${BLACK}${level([-2, 2], 0, [-2, 2], 'id="floor" material="black"')}
       ${level([-0.2, 0.2], 2, [-0.2, 0.2], '', true)}${level([0.3, 1], 1, [-1, 1], 'material="black"')}
       <spot-light position="0 1.5 0" direction="0 1 0" intensity="1e5" inner-angle="1" outer-angle="1"/>`,
    ),
    'floor',
  );
  const flux = 0.8 * 2e5 * Math.PI * (1 - Math.cos(Math.PI / 180));
  for (const z of steps(-1, 1, 9)) {
    const open = (4 * flux) / Math.PI / (4 + 0.5 ** 2 + z ** 2) ** 2;
    expect(relativeGap(at([0.5, 0, z]), open)).toBeLessThan(0.05);
    expect(at([0.7, 0, z])).toBeLessThan(0.05 * open);
  }
});

test('a sealed room with next to no light does not lift the budget of virtual lights', async () => {
  const { run } = Kernel.prototype;
  const rounds = [];
  const spy = vi.spyOn(Kernel.prototype, 'run').mockImplementation(function (job, count, data, options) {
    if (job.name === 'gatherVirtualLights') rounds.push(data.virtualGather.samples.reduce((a, b) => a + b));
    return run.call(this, job, count, data, options);
  });
  await bakeBody(
    `<room min="0 0 0" max="3 2.4 3"/><point-light position="1.2 2.397 1.4" intensity="100"/>
     <room min="4 0 0" max="7 2.4 3"/><point-light position="5 1 1" intensity="1e-25"/>`,
    { texelSize: 0.1, quality: 'draft' },
  ).finally(() => spy.mockRestore());
  expect(rounds).toHaveLength(2);
  for (const samples of rounds) expect(samples).toBeLessThan(3 * EFFORTS.draft.virtualSamples);
});

test.each([0, 1, 2])('a black face is lit by the bright wall right before it, with seed %d', async (seed) => {
  const result = await bakeBody(
    `<material id="glow" color="0" emission="8000"/><room min="0 0 0" max="3.8 2.6 3.5"/>
     <box id="strip" material="glow" min="0.3 2.57 3.45" max="2.7 2.59 3.47"/>${sensors([['1.5 2.58 3.4705', '0 0 1']])}`,
    { texelSize: 0.05, seed },
  );
  const at = sampler(result, 'strip');
  for (const x of steps(0.8, 2.2, 5))
    expect(relativeGap(at([x, 2.58, 3.47], [0, 0, 1]), readings(result)[0])).toBeLessThan(0.1);
});

test.each([0, 1, 2])(
  'the thin rim of an uplight is lit by the ceiling, beside its far brighter inside, with seed %d',
  async (seed) => {
    const turns = [0, 90, 180, 270];
    const sides = turns.map(
      (turn) =>
        `<box id="side-${turn}" material="white" min="-0.1 -0.15 0.1" max="0.11 0.1 0.11" rotate="0 ${turn} 0"/>`,
    );
    const result = await bakeBody(
      `<material id="white" color="0.9"/><room min="0 0 0" max="3.6 2.6 4"/>
     <group translate="1.5 2 1.8"><point-light position="0 0 0" intensity="200"/>${sides.join('')}
     <box material="white" min="-0.11 -0.16 -0.11" max="0.11 -0.15 0.11"/>${sensors([['0 0.1005 0.105', '0 1 0']])}</group>`,
      { texelSize: 0.05, seed },
    );
    const rims = turns
      .flatMap((turn) => tilesOf(result, `side-${turn}`))
      .filter(({ center }) => Math.abs(center[1] - 2.1) < 1e-4);
    expect(rims).toHaveLength(4);
    for (const { lux } of rims) expect(relativeGap(lux, readings(result)[0])).toBeLessThan(0.1);
  },
);
