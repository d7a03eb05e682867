import { PNG } from 'pngjs';
import { afterAll, describe, expect, test } from 'vitest';
import { ThreadPool } from '../../../dist/compute/node/thread-pool.js';
import { OptionError } from '../../../dist/model/errors.js';
import { decodeExr } from '../../../dist/read/images/exr.js';
import { fitLuxScale, luxTicks } from '../../../dist/show/preview/false-color.js';
import { encodePreview, renderPreview, withViewpoint } from '../../../dist/show/preview/render-preview.js';
import { fixtureBake, fixtureCamera, fixtureIrradiance, ROOM } from '../../support/bake-fixture.ts';

const workers = new ThreadPool({ threads: 2 });
afterAll(() => workers.close());

const picture = async (bake, options) => PNG.sync.read(Buffer.from(await encodePreview(bake, options, workers)));
const exposureOf = async (options) => (await withViewpoint(fixtureBake(options), workers)).exposure;
const cameraFor = async (quads) => (await withViewpoint(fixtureBake({ quads, cameras: [] }), workers)).cameras[0];
const CLOSED_ROOM = [...ROOM, { id: 'front', corner: [1, 0, 1], u: [-2, 0, 0], v: [0, 2, 0] }];

describe('automatic exposure', () => {
  test('follows the light, stop for stop', async () => {
    const brighter = (point) => fixtureIrradiance(point).map((lux) => lux * 1024);
    expect(await exposureOf({ irradiance: brighter })).toBeCloseTo((await exposureOf({})) - 10, 5);
  });

  test('is not moved by a lamp or a sky in view', async () => {
    const quads = ROOM.with(5, { ...ROOM[5], material: { emission: [1e7, 1e7, 1e7] } });
    const lights = [{ kind: 'sky', model: 'uniform', radiance: [1e5, 1e5, 1e5] }];
    expect(await exposureOf({ quads, lights })).toBe(await exposureOf({}));
  });

  test('shows a lone lamp, and is 0 in the dark', async () => {
    const irradiance = () => [0, 0, 0];
    expect(await exposureOf({ irradiance })).toBeLessThan(-8);
    expect(await exposureOf({ irradiance, quads: ROOM.slice(0, 5) })).toBe(0);
  });

  test('is kept once it is chosen', async () => {
    expect(await exposureOf({ exposure: 3 })).toBe(3);
  });
});

describe('the default camera', () => {
  test('stands inside a closed room', async () => {
    const [x, y, z] = (await cameraFor(CLOSED_ROOM)).position;
    expect(Math.max(Math.abs(x), Math.abs(y - 1), Math.abs(z))).toBeLessThan(1);
  });

  test('does not stand inside a wall', async () => {
    // A corridor, whose best views are along it: from the ends of the thick wall that divides it.
    const box = (size) =>
      CLOSED_ROOM.toSpliced(5, 1).map(({ id, ...quad }) => {
        const [corner, u, v] = [quad.corner, quad.u, quad.v].map((vector) =>
          vector.map((value, axis) => value * size[axis]),
        );
        return { id: `${id} ${size}`, corner, u, v };
      });
    const wall = box([0.1, 1, 4]).map((quad) => ({ ...quad, u: quad.v, v: quad.u }));
    expect(Math.abs((await cameraFor([...box([1, 1, 4]), ...wall])).position[0])).toBeGreaterThan(0.1);
  });

  test('stands outside a solid, and before the opening of a box', async () => {
    const solid = CLOSED_ROOM.toSpliced(5, 1).map((quad) => ({ ...quad, u: quad.v, v: quad.u }));
    expect(Math.hypot(...(await cameraFor(solid)).position)).toBeGreaterThan(3);
    expect((await cameraFor(ROOM)).position[2]).toBeGreaterThan(2);
  });

  test.each(CLOSED_ROOM)('sees the whole front of a lone $id', async (quad) => {
    const { data, width } = await picture(fixtureBake({ quads: [quad], cameras: [] }), { mode: 'light', width: 80 });
    const lit = Array.from({ length: data.length / 4 }, (_, i) => i).filter((i) => data[i * 4] > 0);
    expect(lit.length).toBeGreaterThan(500);
    expect(lit.filter((i) => i < width || i % width === 0 || i % width === width - 1)).toEqual([]);
  });
});

describe('renderPreview', () => {
  const cameras = [
    fixtureCamera([0, 1, 3], [0, 1, 0]),
    fixtureCamera([0, 1, 0], [0, 1, -1], { id: 'close', width: 40 }),
  ];
  const bake = fixtureBake({ cameras, exposure: -7 });

  test('writes linear light as EXR, whatever the exposure', async () => {
    const image = await decodeExr(
      await renderPreview(bake, { camera: 'close', format: 'exr', width: 1, height: 1, fov: 1 }),
    );
    const expected = fixtureIrradiance([0, 1, -1]).map((lux) => expect.closeTo((0.8 * lux) / Math.PI, 1));
    expect([...image.pixels]).toEqual(expected);
  });

  test('picks a camera by id or place, and keeps its shape', async () => {
    expect(await picture(bake, { camera: 'close', height: 60 })).toMatchObject({ width: 20, height: 60 });
    expect(await picture(bake, { camera: '2' })).toMatchObject({ width: 40, height: 120 });
  });

  test('looks straight down without being told which way is up', async () => {
    const { data } = await picture(bake, { position: [0, 1, 0], lookAt: [0, 0, 0] });
    expect(data[0]).toBeGreaterThan(100);
  });

  test('draws each mode differently, and false colour with a legend', async () => {
    const pictures = await Promise.all(['lit', 'light', 'tiles', 'false-color'].map((mode) => picture(bake, { mode })));
    expect(new Set(pictures.map(({ data }) => data.toString('base64'))).size).toBe(4);
    const legendRow = pictures[3].data.subarray(105 * 160 * 4, 106 * 160 * 4);
    expect(new Set(new Uint32Array(Uint8Array.from(legendRow).buffer)).size).toBeGreaterThan(100);
  });

  test.each([
    [{ camera: 'far' }, /no camera "far"; choose from: 1, close/],
    [{ width: 0 }, /whole numbers/],
    [{ fov: 180 }, /field of view/],
    [{ position: [0, 1, 0] }, /two different points/],
    [{ up: [0, 0, 1] }, /line of sight/],
    [{ mode: 'false-color', format: 'exr' }, /PNG/],
  ])('refuses %j', async (options, message) => {
    const error = await encodePreview(bake, options, workers).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(OptionError);
    expect(error.message).toMatch(message);
  });
});

test('a lux scale has round ends, and spans one decade to four', () => {
  expect(fitLuxScale(37, 830)).toEqual({ min: 20, max: 1000 });
  expect(fitLuxScale(400, 400)).toEqual({ min: 50, max: 500 });
  expect(luxTicks(fitLuxScale(1e-9, 90_000))).toEqual([10, 100, 1000, 10_000, 100_000]);
});
