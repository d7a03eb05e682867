import { afterAll, expect, test } from 'vitest';
import { findAreasLit } from '../../../dist/bake/photons/bright-tiles.js';
import { loadKernel } from '../../../dist/compute/node/load-kernel.js';
import { ThreadPool } from '../../../dist/compute/node/thread-pool.js';

const workers = new ThreadPool({ threads: 1 });
afterAll(() => workers.close());

/** Form factors by which only contrast can make a tile bright. */
function withNoRooms({ arena }, matrix, patches, gaps = false) {
  const [spacious, within, inGap] = [0, 0, Number(gaps)].map((flag) => arena.array(Uint8Array, matrix.size).fill(flag));
  return {
    matrix,
    hits: { patches },
    rooms: { spacious, within, inGap },
    frontShares: arena.array(Float32Array, matrix.size),
  };
}

/**
 * Which are bright of a sunlit slat, the underside that faces it from this far, and a room of 1 lux that both light.
 * Each slat sends half its light to the other, and half to the room's hundred tiles.
 */
async function brightSlats(underside: number, distance: number, crevices = false) {
  const room = Array.from({ length: 100 }, (_, i) => 2 + i);
  const size = 2 + room.length;
  const row = [0.5, ...room.map(() => 0.005)];
  const kernel = await loadKernel(workers);
  const [ints, floats] = [Int32Array, Float32Array].map((type) => (values) => kernel.arena.copy(type, values));
  const matrix = {
    size,
    starts: ints([0, row.length, ...room.map(() => 0)]),
    ends: ints([row.length, 2 * row.length, ...room.map(() => 0)]),
    columns: ints([1, ...room, 0, ...room]),
    values: floats([...row, ...row]),
  };
  const centers = Float32Array.from({ length: 4 * size }, (_, i) =>
    i < 4 ? 0 : i === 4 ? distance : 50 * Number(i > 7),
  );
  const radiosity = floats([100, underside, ...room.map(() => 1)]);
  const light = { radiosity, peak: radiosity, irradiance: floats(radiosity.map((value) => Math.max(0, value))) };
  const lit = await findAreasLit(
    kernel,
    withNoRooms(kernel, matrix, { weights: floats(Array(size).fill(1)), centers }, crevices),
    light,
  );
  expect(room.some((tile) => lit.has(tile))).toBe(false);
  return [lit.has(0), lit.has(1)];
}

test('a tile that forms a gap with a bright one needs less contrast than one that stands alone', async () => {
  expect(await brightSlats(9, 0.1)).toEqual([true, true]);
  expect(await brightSlats(9, 10)).toEqual([true, false]);
  expect(await brightSlats(15, 10)).toEqual([true, true]);
});

test('a tile that lights only crevices stays ordinary, however dark they are', async () => {
  expect(await brightSlats(15, 10, true)).toEqual([false, false]);
});

test('a tile in a gap stays ordinary if it is hardly brighter than the room, or was solved to below zero', async () => {
  expect(await brightSlats(2, 0.1)).toEqual([true, false]);
  expect(await brightSlats(-1e-9, 0.1)).toEqual([true, false]);
});

test('the tiles of an even room are not bright against those that noise has solved to nearly nothing', async () => {
  const tiles = [...Array(20).keys()];
  const kernel = await loadKernel(workers);
  const [ints, floats] = [Int32Array, Float32Array].map((type) => (values) => kernel.arena.copy(type, values));
  // The first is small, and has happened to meet the three that came out dark.
  const links = tiles.map((tile) => (tile === 0 ? [1, 2, 3] : tiles.filter((other) => other > 0 && other !== tile)));
  const starts = tiles.map((tile) => links.slice(0, tile).flat().length);
  const matrix = {
    size: tiles.length,
    starts: ints(starts),
    ends: ints(tiles.map((tile) => starts[tile] + links[tile].length)),
    columns: ints(links.flat()),
    values: floats(links.flat().map(() => 1 / 18)),
  };
  const irradiance = floats(tiles.map((tile) => (tile >= 1 && tile <= 3 ? 0.01 : 100)));
  const patches = { weights: floats(tiles.map((tile) => (tile === 0 ? 1 / 6 : 1))), centers: new Float32Array(80) };
  const lit = await findAreasLit(kernel, withNoRooms(kernel, matrix, patches), {
    radiosity: irradiance,
    peak: irradiance,
    irradiance,
  });
  expect([...lit.keys()]).toEqual([]);
});
