// A closed room must be lit the same whatever shines outside it, though that may be thousands of times brighter.
import { expect, test } from 'vitest';
import { bakeBody, level, relativeGap, sampler, steps } from '../support/baking.ts';

const MATERIALS = `<material id="w" color="0.85"/><material id="silver" mirror="0.9"/><material id="glass" transmission="1" ior="1.5"/>
  <material id="dim" color="0" emission="100"/><material id="dazzling" color="0" emission="1e5"/>`;
const ROOM =
  '<room id="room" material="w" min="0 0 0" max="6 2.5 4"/><box material="w" min="4.6 0.5 1" max="5.4 0.7 2"/>';
const GROUND = level([-10, 16], -1, [-10, 14], 'texel-scale="0.2"');
const SUN = '<sun direction="0.3 -1 0.4" irradiance="1e5"/>';
const FLOOR = [0.3, 1.1, 2.2, 3, 3.8, 4.2, 5.1, 5.9].flatMap((x) => steps(0.1, 3.9, 12).map((z) => [x, 0, z]));

test.each([
  [
    'a winding corridor',
    'the sun',
    '<box material="w" min="1.9 0 0" max="2.1 2.5 3"/><box material="w" min="3.9 0 1" max="4.1 2.5 4"/><point-light position="1 2 1" intensity="10"/>',
    GROUND + SUN,
  ],
  [
    'a cove',
    'a floodlight',
    '<box material="w" min="0 2.2 0" max="6 2.22 0.2"/><point-light position="2 2.25 0.1" intensity="10"/>',
    `${GROUND}<point-light position="-3 3 -3" intensity="3e5"/>`,
  ],
  [
    'a small panel',
    'a glowing ceiling',
    level([4, 5], 2.49, [2.5, 3.5], 'material="dim"', true),
    `<room min="7 0 0" max="13 2.5 4"/>${level([7, 13], 2.49, [0, 4], 'material="dazzling"', true)}`,
  ],
  [
    'a narrow strip',
    'a dome of its brightness',
    level([0.1, 5.9], 2.49, [3, 3.02], 'material="dim"', true),
    '<room material="dim" min="-6 -2 -6" max="12 9 10" texel-scale="0.1"/>',
  ],
  [
    'a spot in a mirror',
    'the sun in a glass ball',
    `<quad material="silver" points="1 0.5 0.01, 4 0.5 0.01, 4 2 0.01, 1 2 0.01"/>
     <spot-light position="2.5 2.3 2" direction="0 -0.6 -1" outer-angle="20" intensity="200"/>`,
    `${GROUND + SUN}<sphere material="glass" radius="2" center="10 1 2"/>`,
  ],
])('the light of %s does not change with %s outside', async (_, __, inside, outside) => {
  const floors = [];
  for (const body of [inside, inside + outside])
    floors.push(sampler(await bakeBody(MATERIALS + ROOM + body, { texelSize: 0.06, reflections: false }), 'room'));
  const gaps = FLOOR.map((point) => relativeGap(floors[1](point), floors[0](point)));
  expect(gaps.reduce((a, b) => a + b) / gaps.length).toBeLessThan(0.02);
  expect(Math.max(...gaps)).toBeLessThan(0.07);
});
