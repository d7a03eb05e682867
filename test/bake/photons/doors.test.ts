// Rooms that have no light but what comes around a shut door.
import { expect, test } from 'vitest';
import { bakeBody, level, meanLux, relativeGap, sampler, tilesOf } from '../../support/baking.ts';

test('a dark room gets the light that a gap under its door lets in', async () => {
  // The right values are from a path tracer. The lit room has about 150 lux.
  const at = sampler(
    await bakeBody(
      `<material id="w" color="0.8"/><room material="w" min="0 0 0" max="8 2.6 4"/>
       <box material="w" min="3.98 0.01 0" max="4.02 2.6 4"/><box material="w" min="3.98 0 0" max="4.02 0.01 1.55"/>
       <box material="w" min="3.98 0 2.45" max="4.02 0.01 4"/><point-light position="2 2.3 2" intensity="200"/>`,
    ),
  );
  expect(relativeGap(at([8, 1.3, 2], [-1, 0, 0]), 0.0158)).toBeLessThan(0.2);
  expect(relativeGap(at([6, 2.6, 2], [0, -1, 0]), 0.0151)).toBeLessThan(0.2);
});

test.each([0, 1])('cracks all around a door light the room behind it, with seed %d', async (seed) => {
  const result = await bakeBody(
    `<material id="w" color="0.7"/><room id="room" material="w" min="0 0 0" max="5.12 2.5 3.2"/>
     <box material="w" min="1.5 0 0" max="1.62 2.5 0.882"/><box material="w" min="1.5 0 1.742" max="1.62 2.5 3.2"/>
     <box material="w" min="1.5 2.03 0.882" max="1.62 2.5 1.742"/>
     <box material="w" min="1.54 0.008 0.886" max="1.58 2.026 1.738"/><point-light position="0.7 2.2 1.4" intensity="200"/>`,
    { seed },
  );
  const behind = tilesOf(result, 'room').filter(({ center }) => center[0] > 1.62);
  const meanAt = (axis, place) => meanLux(behind.filter(({ center }) => Math.abs(center[axis] - place) < 1e-4));
  // The right values are from a count of 150 million photons, of which 14,000 passed the door.
  expect(relativeGap(meanAt(0, 5.12), 0.0256)).toBeLessThan(0.15);
  expect(relativeGap(meanAt(1, 2.5), 0.0177)).toBeLessThan(0.15);
  expect(relativeGap(meanAt(2, 0), 0.0185)).toBeLessThan(0.15);
  expect(relativeGap(meanAt(2, 3.2), 0.0159)).toBeLessThan(0.15);
});

test.each([0.3, 0.51, 0.7])('no tile runs under a door that stands at x = %d', async (x) => {
  const result = await bakeBody(
    `${level([0, 1], 0, [0, 1], 'id="floor"')}<box min="${x - 0.01} 0.01 -1" max="${x + 0.01} 1 2"/>
     <point-light position="0 0.5 0.5" intensity="1"/>`,
    { texelSize: 0.04, tileSize: 2 },
  );
  const tiles = tilesOf(result, 'floor');
  const [before, behind] = [-1, 1].map((side) => tiles.filter(({ center }) => side * (center[0] - x) > 0.1));
  expect(before).toHaveLength(1);
  expect(behind).toHaveLength(1);
  expect(behind[0].lux).toBeLessThan(0.01 * before[0].lux);
});
