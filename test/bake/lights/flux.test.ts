// Each texel holds its mean, so the texels' light adds up to the flux that lands, however small the place it lands on.
import { PNG } from 'pngjs';
import { describe, expect, test } from 'vitest';
import { BLACK, bakeBody, level, readings, relativeGap, sampler, sensors, tilesOf } from '../../support/baking.ts';
import { png } from '../../support/scene-files.ts';

const DIRECT = { indirect: false, tileSize: 0.6 };
const ROOM = `${BLACK}<room id="room" material="black" min="0 0 0" max="2.4 1.8 2.4"/>`;
const GLOW = '<material id="glow" color="0" emission="1000"/>';

function fluxOn(result, ...ids) {
  return ids.flatMap((id) => tilesOf(result, id)).reduce((sum, { area, lux }) => sum + area * lux, 0);
}

async function expectFlux(body, texelSize, lumens, { ids = ['room'], files = {}, within = 0.01 } = {}) {
  const result = await bakeBody(ROOM + body, { ...DIRECT, texelSize }, files);
  expect(relativeGap(fluxOn(result, ...ids), lumens)).toBeLessThan(within);
}

describe.each([0.03, 0.2])('at texels of %d m', (texelSize) => {
  test.each([
    ['2 mm under the ceiling', '1.013 1.798 1.29', 0],
    ['2 mm under the corner of four texels', '1.1 1.798 1.1', 0],
    ['1 cm from two walls', '0.01 0.9 0.01', 0],
    ['whose radius reaches through the ceiling', '1.013 1.79 1.29', 0.1],
  ])('a lamp %s keeps its flux', (_, position, radius) =>
    expectFlux(`<point-light position="${position}" radius="${radius}" intensity="10"/>`, texelSize, 40 * Math.PI),
  );

  test.each([0, 2])('so does one in a shade two texels wide, with a radius of %d texels', (radius) => {
    const [r, h] = [texelSize, 3 * texelSize];
    const sides = [0, 90, 180, 270].map(
      (turn) =>
        `<quad id="s${turn}" material="black" rotate="0 ${turn} 0" points="${-r} 0 ${-r}, ${r} 0 ${-r}, ${r} ${h} ${-r}, ${-r} ${h} ${-r}"/>`,
    );
    const lid = level([-r, r], h, [-r, r], 'id="lid" material="black"', true);
    const lamp = `<point-light position="${0.2 * r} ${0.7 * h} 0" radius="${radius * r}" intensity="10"/>`;
    const body = `<group rotate="0 20 0" translate="1.2 1 1.2">${sides.join('')}${lid}${lamp}</group>`;
    return expectFlux(body, texelSize, 40 * Math.PI, {
      ids: ['room', 'lid', 's0', 's90', 's180', 's270'],
      within: 0.015,
    });
  });

  test.each([0.1, 0.3])('a spot of 0.3° that fades from %d° keeps its flux', async (inner) => {
    const [cosInner, cosOuter] = [inner, 0.3].map((degrees) => Math.cos((degrees * Math.PI) / 180));
    const lumens = 2e5 * Math.PI * (1 - cosInner + (cosInner - cosOuter) / 3);
    for (const direction of ['0.031 -1 0.052', '0.9 -0.5 0.2']) {
      const spot = `<spot-light position="1.2 1.7 1.2" direction="${direction}" intensity="100000" inner-angle="${inner}" outer-angle="0.3"/>`;
      await expectFlux(spot, texelSize, lumens);
    }
  });

  test('a strip that faces a wall from 2 cm keeps its flux', () => {
    const strip = '<quad material="glow" points="0.6 1.03 0.02, 0.6 1.04 0.02, 1.7 1.04 0.02, 1.7 1.03 0.02"/>';
    return expectFlux(GLOW + strip, texelSize, 1000 * Math.PI * 0.011);
  });

  test.each([0.5, 0.1])('slats 2.5 cm apart that are %d open pass that share of the sun', async (open) => {
    const slats = Array.from({ length: 96 }, (_, i) =>
      level([0.025 * i, 0.025 * (i + 1 - open)], 1, [0, 2.4], 'material="black"'),
    );
    const floor = level([0.2, 2.2], 0, [0.2, 2.2], 'id="floor" material="black"');
    const body = `${BLACK + floor + slats.join('')}<sun direction="0 -1 0" irradiance="100"/>`;
    expect(relativeGap(fluxOn(await bakeBody(body, { ...DIRECT, texelSize }), 'floor'), 400 * open)).toBeLessThan(
      0.015,
    );
  });
});

test.each([0, 0.1])(
  'a lamp of radius %d that lies exactly on the ceiling gives the room half its flux',
  async (radius) => {
    const room = '<room id="room" material="black" min="0 0 0" max="2.4 1.8 2.4"/>';
    const body = `${BLACK}<group rotate="20 30 40">${room}<point-light position="1 1.8 1.3" radius="${radius}" intensity="10"/></group>`;
    expect(
      relativeGap(fluxOn(await bakeBody(body, { ...DIRECT, texelSize: 0.05 }), 'room'), 20 * Math.PI),
    ).toBeLessThan(0.01);
  },
);

describe('an emission map', () => {
  const panel = (image, [x0, x1], y, [z0, z1]) => ({
    'panel.obj': `mtllib panel.mtl\nusemtl glow\nv ${x0} ${y} ${z0}\nv ${x1} ${y} ${z0}\nv ${x1} ${y} ${z1}\nv ${x0} ${y} ${z1}
      vt 0 1\nvt 1 1\nvt 1 0\nvt 0 0\nf 1/1 2/2 3/3 4/4\n`,
    'panel.mtl': 'newmtl glow\nKd 0 0 0\nKe 1000 1000 1000\nmap_Ke panel.png\n',
    'panel.png': image,
  });

  test('keeps each of its lamps, though that be one pixel in four million', async () => {
    const [size, lamps] = [
      2048,
      [
        [200, 300],
        [1001, 1001],
        [1800, 402],
        [640, 1707],
      ],
    ];
    const data = Buffer.alloc(4 * size * size);
    for (const [x, y] of lamps) data.fill(255, 4 * (y * size + x), 4 * (y * size + x + 1));
    const image = PNG.sync.write({ width: size, height: size, data }, { filterType: 0 });
    const places = lamps.map(([x, y]) => [(2 * (x + 0.5)) / size, (2 * (y + 0.5)) / size]);
    const result = await bakeBody(
      `${ROOM}<mesh src="panel.obj"/>${sensors(places.map(([x, z]) => [`${x} 1.6 ${z}`, '0 1 0']))}`,
      { ...DIRECT, texelSize: 0.03 },
      panel(image, [0, 2], 1.79, [0, 2]),
    );
    const candela = 1000 * (2 / size) ** 2;
    expect(relativeGap(fluxOn(result, 'room'), 4 * Math.PI * candela)).toBeLessThan(0.005);
    for (const lux of readings(result)) expect(relativeGap(lux, candela / 0.19 ** 2)).toBeLessThan(0.02);
  });

  test('lights each side of a wall under it with the colour that is on that side', async () => {
    const wall = '<quad material="black" points="0 0 -1, 0 1 -1, 0 1 1, 0 0 1"/>';
    const result = await bakeBody(
      `${BLACK}${level([-1, 1], 0, [-1, 1], 'id="floor" material="black"')}<mesh src="panel.obj"/>${wall}`,
      { ...DIRECT, texelSize: 0.04 },
      panel(png([255, 0, 0, 255], [0, 0, 255, 255]), [-0.3, 0.3], 1, [-0.1, 0.1]),
    );
    const at = sampler(result, 'floor');
    for (const [x, own, other] of [
      [-0.3, 0, 2],
      [0.3, 2, 0],
    ]) {
      expect(relativeGap(at([x, 0, 0], [0, 1, 0], own), 56.3)).toBeLessThan(0.01);
      expect(at([x, 0, 0], [0, 1, 0], other)).toBeLessThan(0.1);
    }
  });
});
