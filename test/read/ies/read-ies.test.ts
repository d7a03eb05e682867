import { expect, test } from 'vitest';
import { shareToward } from '../../../dist/model/photometry.js';
import { readScene } from '../../../dist/read/read-scene.js';
import { iesFile } from '../../support/ies-files.ts';
import { QUAD, writeFiles } from '../../support/scene-files.ts';

async function lampOf(ies, attributes = '') {
  const scene = `<scene>${QUAD}<point-light ies="a.ies" ${attributes}/></scene>`;
  return (await readScene(writeFiles({ 'scene.xml': scene, 'a.ies': ies }))).lights[0];
}

const candelaAlong = (lamp, direction) => lamp.intensity[1] * shareToward(lamp.photometry, direction);

/** For a luminaire that hangs straight down. */
function candelaAt(lamp, polar, turn) {
  const [a, b] = [polar, turn].map((degrees) => (degrees * Math.PI) / 180);
  return candelaAlong(lamp, [Math.sin(a) * Math.cos(b), -Math.cos(a), -Math.sin(a) * Math.sin(b)]);
}

const PLAIN = iesFile([0, 45, 90], [0], (polar) => 100 - polar);

test.each([
  ['axial', [0], { 10: 100, 200: 100 }],
  ['in quadrants', [0, 30, 90], { 30: 130, 150: 130, 210: 130, 330: 130, 270: 190, 180: 100 }],
  ['about 0-180', [0, 90, 180], { 45: 145, 315: 145, 180: 280 }],
  ['about 90-270', [90, 180, 270], { 90: 190, 45: 235, 0: 280, 315: 325, 270: 370 }],
  ['about 90-270, by way of 0', [270, 315, 0, 90], { 270: 370, 225: 415, 180: 100, 45: 145, 135: 145 }],
  ['none', [0, 90, 180, 270, 360], { 45: 145, 270: 370 }],
  ['none, and short of 360', [0, 90, 180, 270], { 270: 370, 315: 235 }],
])('symmetry: %s', async (_, horizontal, expected) => {
  const lamp = await lampOf(iesFile([0, 45, 90], horizontal, (_polar, turn) => 100 + (turn % 360)));
  for (const [turn, candela] of Object.entries(expected)) expect(candelaAt(lamp, 45, turn)).toBeCloseTo(candela, 2);
  expect(candelaAt(lamp, 91, 0)).toBe(0);
});

test.each([
  ['relative', { lumens: 3000 }, 55],
  ['a multiplier and a ballast factor', { multiplier: 4, factors: '0.5 1' }, 110],
  ['a ballast-lamp factor of 1991', { head: 'IESNA91', factors: '1 0.8' }, 44],
  ['a generation type of 2019', { head: 'IES:LM-63-2019', factors: '1 1.11' }, 55],
  ['a tilt table', { tilt: 'INCLUDE\n1\n3\n0 45 90\n1 0.9 0.8' }, 55],
])('%s', async (_, options, candela) => {
  const lamp = await lampOf(iesFile([0, 45, 90], [0], (polar) => 100 - polar, options));
  expect(candelaAt(lamp, 45, 0)).toBeCloseTo(candela, 3);
});

test.each([
  ['CR LF and a DOS end', `${PLAIN.replaceAll('\n', '\r\n')}\x1a`],
  ['commas, tabs and END', `${PLAIN.replace('0 45 90', '0,45,\t90,')}END\n`],
  ['one number a line', PLAIN.replace(/(?<=\d) (?=[\d-])/g, '\n')],
  ['Latin-1', Buffer.from(PLAIN.replace('7', '25° Ø'), 'latin1')],
  ['UTF-16', Buffer.from(`\ufeff${PLAIN}`, 'utf16le')],
  ['a spaced tilt line', PLAIN.replace('\nTILT=NONE', '\n TILT = None ')],
])('%s changes nothing', async (_, file) => {
  expect(await lampOf(file)).toEqual(await lampOf(PLAIN));
});

test('intensity multiplies the file, and direction and rotate turn it', async () => {
  const file = iesFile([0, 90], [0, 90, 180, 270], (polar, turn) => (polar ? 10 + turn : 500));
  const tilted = await lampOf(file, 'intensity="1 2 3" direction="1 0 0"');
  expect(candelaAlong(tilted, [1, 0, 0])).toBeCloseTo(1000);
  expect(candelaAlong(tilted, [0, 1, 0])).toBeCloseTo(20);
  expect(candelaAlong(tilted, [0, 0, -1])).toBeCloseTo(200);
  expect(candelaAlong(await lampOf(file, 'rotate="0 90 0"'), [0, -1e-9, -1])).toBeCloseTo(10);
});

test.each([
  ['no tilt line', 'a picture', /a\.ies:1:1.*TILT=/],
  ['cut short', PLAIN.slice(0, -4), /a\.ies:9:5.*ends before a candela/],
  ['a word', PLAIN.replace('100 55', '100 5S'), /a\.ies:9:5.*"5S" is not a number/],
  ['a value too many', `${PLAIN}7\n`, /a\.ies:10:1.*more values/],
  ['angles out of order', PLAIN.replace('0 45 90', '0 95 90'), /a\.ies:7:6.*vertical angle is 90/],
  ['a huge count', PLAIN.replace(' 3 1 1 2', ' 3000000000 1 1 2'), /a\.ies:5:8.*count of vertical/],
  ['type B', iesFile([0, 9], [0], () => 1, { type: 2 }), /a\.ies:5:12.*type B.*convert/],
  ['no light', iesFile([0, 9], [0], () => 0), /a\.ies:9:3.*every candela/],
])('a damaged file gets a placed error: %s', async (_, file, message) => {
  await expect(lampOf(file)).rejects.toThrow(message);
});
