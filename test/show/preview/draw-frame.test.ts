import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { ThreadPool, withWorkers } from '../../../dist/compute/node/thread-pool.js';
import { sharedCopy } from '../../../dist/compute/shared.js';
import { DRAW_BANDS, drawBands } from '../../../dist/show/preview/draw-bands.js';
import { drawFrame } from '../../../dist/show/preview/draw-frame.js';
import { fixtureBake, fixtureCamera, fixtureIrradiance, ROOM } from '../../support/bake-fixture.ts';

const workers = new ThreadPool({ threads: 2 });
afterAll(() => workers.close());

/** A white surface under this light shows 1 cd/m². */
const unitLight = () => [Math.PI, Math.PI, Math.PI];
/** It sees x and y from -1 to 1 at z = 0. */
const SQUARE_ON = fixtureCamera([0, 0, 1], [0, 0, 0], { fov: 90, width: 32, height: 32 });
const AXES = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];
const sky = (radiance, rest) => ({ kind: 'sky', radiance, model: 'uniform', axes: AXES, ...rest });
const wall = (id, z, material, rest) => ({ id, corner: [-1, -1, z], u: [2, 0, 0], v: [0, 2, 0], material, ...rest });
const WHITE = { color: [1, 1, 1] };

async function draw(options, camera = SQUARE_ON, look = {}) {
  const bake = fixtureBake({ irradiance: unitLight, exposure: 0, ...options });
  const frame = await drawFrame(bake, camera, { surfaces: 'materials', flat: false, linear: true, ...look }, workers);
  return {
    ...frame,
    at: (x, y) => [...frame.pixels.subarray((y * frame.width + x) * 3, (y * frame.width + x) * 3 + 3)],
  };
}

const near = (values, digits = 4) => values.map((value) => expect.closeTo(value, digits));

function textureOf(width, height, texel, rest) {
  const bytes = Array.from({ length: width * height }, (_, i) => texel(i % width, Math.floor(i / width))).flat();
  const image = { name: 'test', width, height, pixels: sharedCopy(Uint8Array, bytes) };
  return { image, uvSet: 0, transform: [1, 0, 0, 1, 0, 0], wrapU: 'repeat', wrapV: 'repeat', ...rest };
}

describe('visibility', () => {
  test('the nearest surface shows, in either order, and backs are not drawn', async () => {
    const turnedAway = { id: 'away', corner: [1, -1, 0.5], u: [-2, 0, 0], v: [0, 2, 0] };
    const quads = [wall('near', 0, { color: [1, 0, 0] }), wall('far', -0.1, { color: [0, 1, 0] }), turnedAway];
    for (const order of [quads, quads.toReversed()]) {
      expect((await draw({ quads: order })).at(16, 16)).toEqual(near([1, 0, 0]));
    }
  });

  test('a lamp flush with its wall shows everywhere, though the wall comes first', async () => {
    const lamp = wall('lamp', 0, { color: [0, 0, 0], emission: [5, 5, 5] });
    const frame = await draw(
      { quads: [wall('wall', 0, WHITE), lamp] },
      { ...SQUARE_ON, position: [0.3, 0.1, 0.5], fov: 30 },
    );
    expect(new Set(frame.pixels)).toEqual(new Set([5]));
  });

  test('a closed room has no gaps from any view inside it, though its walls pass behind the eye (seed 7)', async () => {
    const quads = [...ROOM.slice(0, 5), { id: 'front', corner: [1, 0, 1], u: [-2, 0, 0], v: [0, 2, 0] }];
    const tenths = fc.integer({ min: -9, max: 9 }).map((value) => value / 10);
    const property = fc.asyncProperty(fc.tuple(tenths, tenths, tenths), tenths, tenths, async ([x, y, z], dx, dy) => {
      const camera = fixtureCamera([x, y + 1, z], [x + dx, y + 1 + dy, z - 0.5], { fov: 140, width: 48, height: 37 });
      expect(new Set((await draw({ quads }, camera)).coverage)).toEqual(new Set([255]));
    });
    await fc.assert(property, { seed: 7, numRuns: 40 });
  });

  test('interpolation follows perspective on a floor that runs under the eye', async () => {
    const floor = { ...ROOM[0], material: WHITE };
    const camera = fixtureCamera([0, 0.2, 0.5], [0, 0.2, -1], { fov: 90, width: 32, height: 32 });
    const frame = await draw({ quads: [floor], irradiance: fixtureIrradiance }, camera);
    for (const [x, y] of [
      [10, 20],
      [20, 24],
      [3, 31],
    ]) {
      const depth = 0.2 / ((y + 0.5) / 16 - 1);
      const point = [((x + 0.5) / 16 - 1) * depth, 0, 0.5 - depth];
      expect(frame.at(x, y)).toEqual(
        near(
          fixtureIrradiance(point).map((lux) => lux / Math.PI),
          2,
        ),
      );
    }
  });

  test('edges are anti-aliased: linear light adds up to the area', async () => {
    const tilted = { id: 'tilted', corner: [-0.4, -0.7, 0], u: [1.1, 0.3, 0], v: [-0.3, 1.1, 0], material: WHITE };
    const { pixels } = await draw({ quads: [tilted] });
    expect(pixels.reduce((sum, value) => sum + value) / 3 / 16 ** 2).toBeCloseTo(1.3, 2);
    expect(pixels.filter((value) => value > 0.1 && value < 0.9).length).toBeGreaterThan(100);
  });

  test('the edge of a very bright lamp stays smooth on a display', async () => {
    const lamp = {
      id: 'lamp',
      corner: [-2, -2, 0],
      u: [2 + 1 / 32, 0, 0],
      v: [0, 4, 0],
      material: { emission: [1e5, 1e5, 1e5] },
    };
    expect((await draw({ quads: [lamp] }, SQUARE_ON, { linear: false })).at(16, 9)[0]).toBeCloseTo(127.5, -0.5);
  });

  test('another thread finishes a picture that the first is slow at', async () => {
    const bake = fixtureBake({ exposure: -7 });
    const [camera] = bake.cameras;
    const look = { surfaces: 'materials', flat: false };
    let release;
    const run = async (task, job) => {
      if (task !== DRAW_BANDS) return workers.run(task, job);
      if (release) return workers.run(task, job).finally(release);
      // The first takes one band, and stalls until another has drawn the rest.
      const helped = new Promise((resolve) => {
        release = resolve;
      });
      await setImmediate();
      const wanted = drawBands({ ...job, nextBand: Int32Array.of(job.nextBand[0]++), endBand: 1 });
      await helped;
      return wanted;
    };
    const frame = await drawFrame(bake, camera, look, { limit: 2, threads: 2, run });
    expect(frame.pixels).toEqual((await drawFrame(bake, camera, look, workers)).pixels);
    expect(frame.coverage[60 * 160 + 80]).toBeGreaterThan(0);
  });

  test('the picture is the same for any number of threads', async () => {
    const bake = fixtureBake({ exposure: -7 });
    const [one, three] = await Promise.all(
      [1, 3].map((threads) =>
        withWorkers({ threads }, (own) =>
          drawFrame(bake, bake.cameras[0], { surfaces: 'materials', flat: false }, own),
        ),
      ),
    );
    expect(Buffer.compare(one.pixels, three.pixels)).toBe(0);
  });
});

describe('shading', () => {
  const glowing = wall('wall', 0, { color: [0.2, 0.1, 0], emission: [0.1, 0.1, 0.1], flat: [0, 0.2, 0.4] });

  test('raw output is emission, diffuse and flat, where exposure leaves flat alone', async () => {
    const camera = { ...SQUARE_ON, toneMap: 'raw', exposure: 1 };
    const frame = await draw({ quads: [glowing], exposure: -9 }, camera, { linear: false });
    expect(frame.at(5, 5)).toEqual([153, 153, 153]);
  });

  test('light only ignores materials', async () => {
    expect((await draw({ quads: [glowing] }, SQUARE_ON, { surfaces: 'white' })).at(5, 5)).toEqual(near([1, 1, 1]));
  });

  test("flat shading shows each tile's own value", async () => {
    const frame = await draw({ quads: [wall('wall', 0, WHITE)], irradiance: fixtureIrradiance }, SQUARE_ON, {
      flat: true,
    });
    const topLeft = near(fixtureIrradiance([-0.5, 0.5, 0]).map((lux) => lux / Math.PI));
    expect([frame.at(1, 1), frame.at(14, 14)]).toEqual([topLeft, topLeft]);
    expect(frame.at(17, 14)).not.toEqual(topLeft);
  });

  test('panes of glass blend from back to front, over the sky', async () => {
    const pane = (z, color) => wall(`pane ${z}`, z, { color, transmission: 0.5 });
    const quads = [pane(-0.1, [0, 1, 0]), pane(0, [1, 0, 0])];
    expect((await draw({ quads, lights: [sky([0, 0, 8])] })).at(12, 16)).toEqual(near([0.5, 0.25, 2]));
    expect((await draw({ quads: [...quads, wall('wall', -0.05, { color: [0, 0, 1] })] })).at(12, 16)).toEqual(
      near([0.5, 0, 0.5]),
    );
  });

  test('glass tints what is behind it', async () => {
    const pane = wall('pane', 0, {
      color: [0, 0, 0],
      transmission: 0.5,
      tint: { color: [1, 0.5, 0], textured: false },
    });
    expect((await draw({ quads: [pane], lights: [sky([8, 8, 8])] })).at(12, 16)).toEqual(near([4, 2, 0]));
  });

  test('a mirror shows what is behind the camera, and the sky beside that', async () => {
    const mirror = wall('mirror', 0, { color: [0.1, 0.1, 0.1], mirror: { color: [0.8, 0.4, 0.2], textured: false } });
    const behind = {
      id: 'behind',
      corner: [0, -9, 2],
      u: [-9, 0, 0],
      v: [0, 18, 0],
      material: { color: [0.5, 0.5, 0.5] },
    };
    const frame = await draw({ quads: [mirror, behind], lights: [sky([5, 5, 5])] });
    expect([frame.at(15, 9), frame.at(16, 9)]).toEqual([near([0.5, 0.3, 0.2]), near([4.1, 2.1, 1.1])]);
  });

  test('a bed is dimmer through water, by the square of its index and by what the surface reflects', async () => {
    const water = wall('water', 0, { transmission: 1, ior: 1.5 });
    const frame = await draw({ quads: [water, wall('bed', -0.1, { color: [0.5, 0.5, 0.5] })], lights: [] });
    expect(frame.at(16, 16)).toEqual(near(Array(3).fill((0.5 * 0.96) / 1.5 ** 2), 3));
  });

  test('a translucent sheet glows with the light on its other side', async () => {
    const material = { color: [0.25, 0.25, 0.25], translucency: { color: [0.5, 0.25, 0], textured: false } };
    const other = { id: 'other', corner: [1, -1, 0], u: [-2, 0, 0], v: [0, 2, 0], material };
    expect((await draw({ quads: [wall('sheet', 0, material), other] })).at(12, 16)).toEqual(near([0.75, 0.5, 0.25]));
  });

  test('a texture is the right way up, and its alpha cuts holes', async () => {
    const texture = textureOf(4, 4, (x, y) => [y < 2 ? 255 : 0, 255, 0, x < 2 ? 255 : 0]);
    const frame = await draw({
      quads: [wall('leaf', 0, { ...WHITE, texture, alphaCutoff: 0.5 })],
      lights: [sky([0, 0, 3])],
    });
    expect([frame.at(8, 8), frame.at(8, 24), frame.at(24, 8)]).toEqual([
      near([1, 1, 0]),
      near([0, 1, 0]),
      near([0, 0, 3]),
    ]);
  });

  test('a fine pattern seen from afar is an even grey of the same mean light', async () => {
    const checks = (x, y) => ((x + y) % 2 ? [255, 255, 255, 255] : [0, 0, 0, 255]);
    const texture = textureOf(16, 16, checks, { transform: [13.7, 0, 0, 9.3, -20, 0] });
    const { pixels } = await draw({ quads: [wall('wall', 0, { ...WHITE, texture })] });
    expect(Math.max(...pixels.map((value) => Math.abs(value - 0.5)))).toBeLessThan(0.01);
  });

  test('vertex colours multiply the material', async () => {
    const colors = [0, 1, 1, 1, 1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1];
    const frame = await draw({ quads: [wall('wall', 0, { color: [1, 0.5, 0] }, { colors })] });
    expect(frame.at(7, 3)).toEqual(near([7.5 / 32, 0.5, 0]));
  });

  test('an overcast sky is black below the horizon, and an image lies as in three.js', async () => {
    const quads = [wall('behind', 5)];
    const overcast = await draw({ quads, lights: [sky([3, 3, 3], { model: 'overcast' })] });
    expect([overcast.at(16, 0)[0], overcast.at(16, 20)[0]]).toEqual(near([1 + 2 * Math.sin(Math.atan(31 / 32)), 0], 2));
    // Looking along -Z is a quarter of the way across, and +X lies at the middle.
    const image = { width: 8, height: 1, pixels: Float32Array.from({ length: 24 }, (_, i) => Math.floor(i / 3) + 0.5) };
    const mapped = await draw({ quads, lights: [sky([1, 1, 1], { image })] });
    expect(mapped.at(31, 16)[0]).toBeCloseTo(2 + (8 * Math.atan(31 / 32)) / (2 * Math.PI), 3);
  });

  const shiny = wall('shiny', 0, { color: [0, 0, 0], specular: [0.5, 0.25, 0], shininess: 10 });
  const lamp = {
    kind: 'point',
    position: [0, 0, 2],
    intensity: [8, 8, 8],
    radius: 0,
    falloff: 'square',
    shadows: true,
  };

  test('a highlight follows the Phong formula', async () => {
    const [x, y] = [20.5 / 16 - 1, 1 - 13.5 / 16];
    const distance = Math.hypot(x, y, 2);
    const alignment = (2 - x * x - y * y) / distance / Math.hypot(x, y, 1);
    const highlight = (8 / distance ** 2 / Math.PI) * alignment ** 10;
    expect((await draw({ quads: [shiny], lights: [lamp] })).at(20, 13)).toEqual(
      near([highlight / 2, highlight / 4, 0]),
    );
  });

  test('a highlight is shadowed, by a lamp or a sun, unless its light casts no shadows', async () => {
    // Behind the eye, it shades the left half of the wall.
    const screen = { id: 'screen', corner: [-3, -3, 1.5], u: [3, 0, 0], v: [0, 6, 0] };
    const sun = { kind: 'sun', direction: [0, 0, -1], irradiance: [2, 2, 2], angle: 0, shadows: true };
    for (const light of [lamp, sun]) {
      const shadowed = await draw({ quads: [shiny, screen], lights: [light] });
      const open = await draw({ quads: [shiny, screen], lights: [{ ...light, shadows: false }] });
      expect(open.at(13, 15)[0]).toBeGreaterThan(0.1);
      expect([shadowed.at(13, 15), shadowed.at(18, 15)]).toEqual([[0, 0, 0], open.at(18, 15)]);
    }
  });
});
