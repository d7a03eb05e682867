// Geometry that trips up lightmap bakers, with the right result for each.
import { describe, expect, test } from 'vitest';
import { add, scale } from '../../../dist/model/geometry/vector.js';
import {
  BLACK,
  bakeBody,
  isSound,
  level,
  lookUp,
  meanLux,
  readings,
  relativeGap,
  sampler,
  sensors,
  steps,
  tilesOf,
  trianglesOf,
} from '../../support/baking.ts';
import { problemsOf } from '../../support/scene-files.ts';

const DAYLIGHT = '<sun direction="0.4 -1 0.3" irradiance="100000"/><sky radiance="5000"/>';
const GROUND = level([-3, 3], 0, [-3, 3], 'id="ground"');

describe('leaks', () => {
  test.each([
    ['inward sheets', '<room id="hut" min="-1 -0.1 -1" max="1 2 1" rotate="0 @ 0"/>'],
    [
      'two-sided sheets',
      '<material id="m" two-sided="true"/><room id="hut" material="m" min="-1 -0.1 -1" max="1 2 1" rotate="0 @ 0"/>',
    ],
  ])('a room of %s on open ground is black inside, corners included', async (_, room) => {
    for (const degrees of [0, 31]) {
      const result = await bakeBody(`<bake texel-size="0.05"/>${DAYLIGHT}${GROUND}${room.replace('@', degrees)}`);
      const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
      const turn = ([x, y, z]) => [x * cos + z * sin, y, z * cos - x * sin];
      const at = sampler(result);
      const across = steps(-0.999, 0.999, 41);
      const inside = across.flatMap((a) => [
        ...across.map((b) => at(turn([a, 0, b]))),
        ...[0.001, 0.03, 1, 1.999].map((y) => at(turn([-1, y, a]), turn([1, 0, 0]))),
      ]);
      expect(Math.max(...inside)).toBe(0);
      expect(at([-2.5, 0, -2.5])).toBeGreaterThan(90000);
    }
  });

  test('a roof that overhangs by less than a texel lets nothing in', async () => {
    const walls = [
      '-1 0 -1, 1 0 -1, 1 2 -1, -1 2 -1',
      '1 0 1, -1 0 1, -1 2 1, 1 2 1',
      '-1 0 1, -1 0 -1, -1 2 -1, -1 2 1',
      '1 0 -1, 1 0 1, 1 2 1, 1 2 -1',
    ];
    const roof = level([-1.003, 1.003], 2, [-1.003, 1.003], 'id="roof"', true);
    const result = await bakeBody(
      `<bake texel-size="0.1"/>${DAYLIGHT}${GROUND}${roof}${walls.map((points) => `<quad points="${points}"/>`).join('')}`,
    );
    expect(sampler(result)([0, 0, 0])).toBe(0);
    const [at, across] = [sampler(result, 'roof'), steps(-0.999, 0.999, 41)];
    expect(Math.max(...across.flatMap((x) => across.map((z) => at([x, 2, z], [0, -1, 0]))))).toBe(0);
    expect(at([1.002, 2, 0], [0, -1, 0])).toBeGreaterThan(1000);
  });

  test.each([0.1, 0.02])('a wall %d m thick on a continuous floor keeps the next room dark', async (thickness) => {
    const result = await bakeBody(
      `<bake texel-size="0.025"/><room id="rooms" min="-2 0 0" max="2 2 2"/><box min="0 0 0" max="${thickness} 2 2"/>
       <point-light position="-0.5 1 1" intensity="100"/>`,
    );
    const lit = meanLux(tilesOf(result, 'rooms').filter(({ center }) => center[0] < 0));
    const at = sampler(result);
    for (const z of steps(0.001, 1.999, 30)) expect(at([thickness + 0.01, 0, z])).toBeLessThan(0.001 * lit);
  });
});

describe('contact', () => {
  test.each([
    ['standing', '<box min="-0.5 0 -0.5" max="0.5 0.6 0.5" rotate="0 @ 0" material="black"/>'],
    ['sunk', '<box min="-0.5 -0.2 -0.5" max="0.5 0.6 0.5" rotate="0 @ 0" material="black"/>'],
    [
      'two-sided',
      '<material id="m" color="0" two-sided="true"/><box min="-0.5 0 -0.5" max="0.5 0.6 0.5" rotate="0 @ 0" material="m"/>',
    ],
    [
      'under another',
      '<group rotate="0 @ 0"><box min="-0.5 0 -0.5" max="0.5 0.2 0.5" material="black"/><box min="-0.5 0.2 -0.5" max="0.5 0.6 0.5" material="black"/></group>',
    ],
    ['lying flat', `<group rotate="0 @ 0">${level([-0.5, 0.5], 0.002, [-0.5, 0.5], 'material="black"')}</group>`],
  ])('a box %s has no dark halo', async (_, box) => {
    for (const degrees of [0, 25]) {
      const light = '<sun direction="0 -1 0" irradiance="100"/>';
      const at = sampler(
        await bakeBody(`<bake texel-size="0.05"/>${BLACK}${GROUND}${light}${box.replace('@', degrees)}`),
        'ground',
      );
      const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
      for (const z of steps(-0.5, 0.5, 21))
        expect(at([0.501 * cos + z * sin, 0, z * cos - 0.501 * sin])).toBeGreaterThan(99);
    }
  });

  test('a pane that lies against a two-sided solid does not make a room of its inside', async () => {
    const result = await bakeBody(`<bake texel-size="0.1"/><sky radiance="1"/>
      <material id="wall" two-sided="true"/><material id="glass" transmission="0.9"/>
      <box material="wall" min="0 0 0" max="3 0.6 0.2"/><box material="glass" min="0 0.6 0.05" max="3 2 0.15"/>`);
    expect(result.surfaces[0].meshes.map(({ back }) => back)).toEqual([false]);
  });

  test('a box in the corner of a room, flush with its walls, leaves no dark line', async () => {
    const at = sampler(
      await bakeBody(`<bake texel-size="0.03"/><room min="0 0 0" max="3 2 3"/><box min="0 0 0" max="0.4 0.4 3"/>
        <box min="2 0 0" max="3 2 1"/><point-light position="1.2 1.5 2" intensity="100"/>`),
    );
    for (const z of steps(0.2, 2.8, 14)) {
      expect(at([0, 0.401, z], [1, 0, 0])).toBeGreaterThan(0.85 * at([0, 0.46, z], [1, 0, 0]));
      expect(at([0.401, 0, z])).toBeGreaterThan(0.85 * at([0.46, 0, z]));
    }
    for (const x of steps(2.1, 2.9, 9))
      expect(at([x, 2, 1.001], [0, -1, 0])).toBeGreaterThan(0.85 * at([x, 2, 1.06], [0, -1, 0]));
  });

  test('the hidden ends of floor slabs with no underside take the light of the room, and not of a sun below', async () => {
    const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((i) => `v ${2 * (i & 1)} ${i & 2 ? 0 : -0.15} ${i & 4}`);
    const slab = [...corners, 'f 1 5 7 3', 'f 2 4 8 6', 'f 3 7 8 4', 'f 1 3 4 2', 'f 5 6 8 7'].join('\n');
    const result = await bakeBody(
      `<bake texel-size="0.05"/><mesh id="left" src="slab.obj"/><mesh src="slab.obj" translate="2 0 0"/>
       <point-light position="2 2 2" intensity="40"/><sun direction="-0.5 1 0" irradiance="5000"/>`,
      {},
      { 'slab.obj': slab },
    );
    const at = sampler(result, 'left');
    for (const z of steps(0.5, 3.5, 13))
      expect(relativeGap(at([2, -0.01, z], [1, 0, 0]), at([1.99, 0, z]))).toBeLessThan(0.1);
  });

  test.each([0.001, 0.03])('a sheet %d m above a floor takes none of the darkness under it', async (gap) => {
    const poster = level([-0.25, 0.25], gap, [-0.25, 0.25], 'id="poster"');
    const result = await bakeBody(`<bake texel-size="0.02"/><sky radiance="1"/>${level([-1, 1], 0, [-1, 1])}${poster}`);
    const at = sampler(result, 'poster');
    for (const x of steps(-0.25, 0.25, 26)) expect(at([x, gap, x / 2])).toBeCloseTo(Math.PI, 2);
  });

  test('ground that sees mostly backs, under a canopy, is not taken for buried', async () => {
    const canopy = level([-1.5, 1.5], 0.5, [-1.5, 1.5]);
    const result = await bakeBody(
      `<sky radiance="100"/>${BLACK}${level([-3, 3], 0, [-3, 3], 'id="ground" material="black"')}${canopy}`,
    );
    const side = 3 / Math.hypot(1, 3);
    const covered = (4 / Math.PI) * side * Math.atan(side);
    expect(relativeGap(sampler(result, 'ground')([0, 0, 0]), Math.PI * 100 * (1 - covered))).toBeLessThan(0.05);
  });
});

describe('seams', () => {
  test('the two sides of each cut in a smooth cylinder agree', async () => {
    const result = await bakeBody(
      `<bake texel-size="0.02"/>${GROUND}<cylinder id="post" center="0 0.6 0" radius="0.3" height="1.2"/>
       <point-light position="2 1.5 1" intensity="100"/><sky radiance="2"/>`,
    );
    const edges = new Map();
    for (const triangle of trianglesOf(result, 'post')) {
      for (const [from, to] of Math.abs(triangle.normal[1]) < 0.1
        ? [
            [0, 1],
            [1, 2],
            [2, 0],
          ]
        : []) {
        const ends = [from, to].sort((a, b) => triangle.corners[a][1] - triangle.corners[b][1]);
        const weightsAt = (share) =>
          [0, 1, 2].map((corner) => (corner === ends[0] ? 1 - share : corner === ends[1] ? share : 0));
        const key = ends.map((corner) => triangle.corners[corner].map((x) => x.toFixed(4))).join();
        const side = {
          uv: triangle.uvs[ends[0]].join(),
          values: steps(0.05, 0.95, 25).map((share) => lookUp(result, triangle, weightsAt(share))),
        };
        edges.set(key, [...(edges.get(key) ?? []), side]);
      }
    }
    const cuts = [...edges.values()].filter(([a, b]) => b && a.uv !== b.uv);
    expect(cuts.length).toBeGreaterThan(2);
    for (const [a, b] of cuts)
      expect(Math.max(...a.values.map((lux, i) => relativeGap(lux, b.values[i])))).toBeLessThan(0.01);
  });

  test('a floor of separate meshes has no step at its joints', async () => {
    const result = await bakeBody(
      `<bake texel-size="0.04"/>${level([0, 1.03], 0, [0, 2], 'id="a"')}${level([1.03, 2], 0, [0, 0.77], 'id="b"')}
       ${level([1.03, 2], 0, [0.77, 2], 'id="c" texel-scale="1.7"')}<quad points="0 0 0, 2 0 0, 2 2 0, 0 2 0"/>
       <spot-light position="0.6 1 1" direction="0 0 -1" intensity="300" outer-angle="40"/><point-light position="0.7 0.5 1.2" intensity="3"/>`,
    );
    const [a, b, c] = ['a', 'b', 'c'].map((id) => sampler(result, id));
    for (const z of steps(0.1, 1.9, 37))
      expect(relativeGap(a([1.03, 0, z]), (z < 0.77 ? b : c)([1.03, 0, z]))).toBeLessThan(0.01);
  });
});

describe('a coarse sphere with smooth normals', () => {
  const [columns, rows] = [10, 6];
  const points = steps(0, Math.PI, rows + 1).flatMap((polar) =>
    steps(0, 2 * Math.PI, columns + 1).map((turn) =>
      [Math.sin(polar) * Math.cos(turn), Math.cos(polar), -Math.sin(polar) * Math.sin(turn)]
        .map((x) => x.toFixed(6))
        .join(' '),
    ),
  );
  const faces = Array.from({ length: rows * columns }, (_, i) => {
    const first = i + Math.floor(i / columns) + 1;
    return `f ${[first, first + columns + 1, first + columns + 2, first + 1].map((k) => `${k}//${k}`).join(' ')}`;
  });
  const files = { 'ball.obj': [...points.map((p) => `v ${p}\nvn ${p}`), ...faces].join('\n') };
  const BALL = `<bake texel-size="0.02"/>${BLACK}<mesh id="ball" src="ball.obj" material="black"/><sun direction="-1 -0.3 -0.2" irradiance="1"/>`;
  const INSIDE = [
    [0.6, 0.2, 0.2],
    [0.2, 0.6, 0.2],
    [0.2, 0.2, 0.6],
    [0.9, 0.05, 0.05],
    [0.05, 0.05, 0.9],
  ];

  test('has a smooth terminator', async () => {
    const result = await bakeBody(BALL, {}, files);
    for (const triangle of trianglesOf(result, 'ball')) {
      for (const weights of INSIDE) {
        const [x, y, z] = triangle.corners.map((corner, i) => scale(corner, weights[i])).reduce(add);
        const cosine = Math.max(0, (x + 0.3 * y + 0.2 * z) / Math.hypot(1, 0.3, 0.2) / Math.hypot(x, y, z));
        expect(Math.abs(lookUp(result, triangle, weights) - cosine)).toBeLessThan(0.03);
      }
    }
  });

  test('gets no light from behind a wall that cuts it', async () => {
    const result = await bakeBody(
      `${BALL}<material id="wall" color="0" two-sided="true"/><quad material="wall" texel-scale="0.1" points="0.1 -9 -9, 0.1 9 -9, 0.1 9 9, 0.1 -9 9"/>`,
      {},
      files,
    );
    for (const triangle of trianglesOf(result, 'ball')) {
      for (const weights of INSIDE) {
        const [x] = triangle.corners.map((corner, i) => scale(corner, weights[i])).reduce(add);
        if (x < 0.09) expect(lookUp(result, triangle, weights)).toBeLessThan(1e-3);
      }
    }
  });
});

describe('faces that coincide', () => {
  const turned = (body) => `<bake texel-size="0.03"/><group rotate="17 40 5">${body}</group>`;

  test('back to back, each has its own light, and reflects it', async () => {
    const result = await bakeBody(
      turned(`${level([-1, 1], 0, [-1, 1], 'id="up"')}${level([-1, 1], 0, [-1, 1], 'id="down"', true)}
        <sun direction="0 -1 0" irradiance="100"/><sun direction="0 1 0" irradiance="30"/>
        ${sensors([
          ['0 0.01 0', '0 -1 0'],
          ['0 -0.01 0', '0 1 0'],
        ])}`),
    );
    expect(['up', 'down'].map((id) => meanLux(tilesOf(result, id)))).toEqual([
      expect.closeTo(100, 1),
      expect.closeTo(30, 1),
    ]);
    expect(readings(result)).toEqual([expect.closeTo(80, 0), expect.closeTo(24, 0)]);
  });

  test('a floor and a lamp given twice are both lit, and add no energy', async () => {
    const lamp = level([0.8, 1.2], 1.9, [0.8, 1.2], 'material="glow"', true);
    const room = `<material id="glow" color="0" emission="100"/><room id="room" min="0 0 0" max="2 2 2"/>${lamp}`;
    const once = await bakeBody(turned(room));
    const twice = await bakeBody(turned(room + lamp + level([0, 2], 0, [0, 2], 'id="again"')));
    expect(relativeGap(meanLux(tilesOf(twice, 'room')), meanLux(tilesOf(once, 'room')))).toBeLessThan(0.005);
    expect(relativeGap(meanLux(tilesOf(twice, 'again')), meanLux(tilesOf(once, 'room')))).toBeLessThan(0.3);
  });
});

describe('a room whose faces point outward', () => {
  const hall = (material) =>
    `<material id="m" color="0.5" ${material}/><box id="hall" material="m" min="0 0 0" max="4 4 4"/>
     ${level([1.9, 2.1], 1, [1.9, 2.1], 'id="table"')}<point-light position="2 2 2" intensity="795.77"/>`;

  test('is lit inside if it is two-sided', async () => {
    const result = await bakeBody(hall('two-sided="true"'));
    expect(relativeGap(2 * meanLux(tilesOf(result, 'hall')), 208.34)).toBeLessThan(0.01);
    expect(result.warnings).toEqual([]);
  });

  test('otherwise earns a warning with its name and the cure, and what stands in it is still lit', async () => {
    const result = await bakeBody(hall(''));
    expect(result.warnings[0]).toMatch(/"hall" point away.*two-sided="true"/);
    expect(meanLux(tilesOf(result, 'table'))).toBeGreaterThan(700);
  });
});

describe('transforms and scale', () => {
  const PLACES = [
    [0.3, 0, 0.4],
    [1.5, 0, 1.6],
    [1.8, 0, 0.3],
  ];
  const STUDY = `<material id="glow" color="0" emission="100"/>${level([0, 2], 0, [0, 2], 'id="floor"')}
    <quad points="0 0 0, 2 0 0, 2 2 0, 0 2 0"/><box min="0.7 0 0.7" max="1.1 0.5 1.2"/>${level([0.2, 0.6], 1.5, [0.8, 1.4], 'material="glow"', true)}`;
  const measure = async (transform, move, body = STUDY) => {
    const at = sampler(await bakeBody(`<sky radiance="1"/><group ${transform}>${body}</group>`), 'floor');
    return PLACES.map((place) => at(move(place)));
  };

  test.each([
    ['mirrored', 'scale="-1 1 1"', ([x, y, z]) => [-x, y, z]],
    ['1 mm across', 'scale="0.0005"', (point) => scale(point, 0.0005)],
    ['1,000 times too large', 'scale="1000"', (point) => scale(point, 1000)],
    ['500 km from the origin', 'translate="500000 0 -500000"', (point) => add(point, [5e5, 0, -5e5])],
  ])('a scene that is %s has the same light', async (_, transform, move) => {
    const [natural, moved] = [await measure('', (point) => point), await measure(transform, move)];
    for (const [i, lux] of natural.entries()) expect(relativeGap(moved[i], lux)).toBeLessThan(0.02);
  });

  test('a stretched emitter shines as one modelled that way', async () => {
    const body = (lamp) =>
      `${BLACK}<material id="glow" color="0" emission="100"/>${level([0, 2], 0, [0, 2], 'id="floor" material="black"')}${lamp}`;
    const stretched = await measure(
      '',
      (p) => p,
      body(level([0.1, 0.2], 0.5, [0.1, 0.3], 'material="glow" scale="3 2 -1" translate="0 0 1"', true)),
    );
    const modelled = await measure('', (p) => p, body(level([0.3, 0.6], 1, [0.7, 0.9], 'material="glow"', true)));
    for (const [i, lux] of modelled.entries()) expect(relativeGap(stretched[i], lux)).toBeLessThan(0.005);
  });

  test('a 1 km plane at 1 cm texels is refused, with its name and a size that fits', async () => {
    const plane = `<sky radiance="1"/>${level([0, 1000], 0, [0, 1000], 'id="plain"')}`;
    const [message] = await problemsOf(bakeBody(plane, { texelSize: 0.01 }), 'LimitError');
    expect(message).toMatch(/"plain" alone needs .* texel size of 0\.\d+ or more/);
  });
});

test('non-manifold edges, slivers and triangles with no area bake, and every triangle gets light', async () => {
  const junk = `v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 0 -1 0.2\nv 2 0 0\nv 5 1 0\nv 6 1 0\nv 5.5 1.00001 0\nv 3 3 3\nv 3.0001 3 3\nv 3 3.0001 3
    f 1 2 3\nf 2 1 4\nf 1 2 5\nf 2 1 5\nf 1 2 6\nf 1 1 1\nf 7 8 9\nf 10 11 12\n`;
  const result = await bakeBody('<sky radiance="1"/><mesh src="junk.obj"/>', {}, { 'junk.obj': junk });
  expect(isSound(result)).toBe(true);
  const values = [...trianglesOf(result)].map((triangle) => lookUp(result, triangle, [0.3, 0.3, 0.4]));
  expect(values).toHaveLength(6);
  expect(Math.min(...values)).toBeGreaterThan(1);
});

test('a needle that runs off toward infinity is refused', async () => {
  const needle = { 'needle.obj': 'v 0 0 0\nv 2 0 0\nv 2 -1e15 0\nf 1 2 3\n' };
  expect((await problemsOf(bakeBody('<mesh src="needle.obj"/>', {}, needle), 'LimitError'))[0]).toMatch(/stray vertex/);
});

describe('darkness', () => {
  const ROOM = '<room min="0 0 0" max="2 2 2"/>';
  test.each([
    ['no light', ROOM, /no light/],
    ['a closed room in the sun', ROOM + DAYLIGHT, /almost all black.*cannot get in/],
    [
      'a lamp inside a box',
      `${ROOM}<box id="crate" min="0.8 0.8 0.8" max="1.2 1.2 1.2"/><point-light position="1 1 1" intensity="9"/>`,
      /"crate".*almost all black.*inside/s,
    ],
    [
      'a spot that points away',
      `${GROUND}<spot-light position="0 1 0" direction="0 1 0" intensity="9"/>`,
      /almost all black.*point away/,
    ],
  ])('%s gives a warning that names the cause', async (_, body, cause) => {
    const result = await bakeBody(body);
    expect(result.warnings.join('\n')).toMatch(cause);
    expect(result.solve.converged && isSound(result)).toBe(true);
  });

  test('a closed room of pure white has finite light', async () => {
    const body =
      '<material id="m" color="1"/><room id="room" material="m" min="0 0 0" max="4 4 4"/><point-light position="2 2 2" intensity="795.77"/>';
    expect(relativeGap(meanLux(tilesOf(await bakeBody(body), 'room')), 10417)).toBeLessThan(0.01);
  });
});

test('the sun comes in through a window that an MTL file makes clear', async () => {
  const house = {
    'house.obj': 'mtllib house.mtl\nv -1 1 -1\nv 1 1 -1\nv 1 1 1\nv -1 1 1\nusemtl glass\nf 4 3 2 1\n',
    'house.mtl': 'newmtl glass\nKd 0 0 0\nd 0.2\n',
  };
  const result = await bakeBody(
    `${GROUND}<mesh src="house.obj"/><sun direction="0 -1 0" irradiance="100"/>`,
    {},
    house,
  );
  expect(sampler(result, 'ground')([0, 0, 0])).toBeCloseTo(80, 0);
});
