import { expect, test } from 'vitest';
import { findAreasLit } from '../../../dist/bake/photons/bright-tiles.js';

/**
 * Which are bright of a sunlit slat, the underside that faces it from this far, and a room of 1 lux that both light.
 * Each slat sends half its light to the other, and half to the room's hundred tiles.
 */
function brightSlats(underside: number, distance: number): boolean[] {
  const room = Array.from({ length: 100 }, (_, i) => 2 + i);
  const size = 2 + room.length;
  const row = [0.5, ...room.map(() => 0.005)];
  const matrix = {
    size,
    starts: [0, row.length, ...room.map(() => 0)],
    ends: [row.length, 2 * row.length, ...room.map(() => 0)],
    columns: [1, ...room, 0, ...room],
    values: [...row, ...row],
  };
  const centers = Float32Array.from({ length: 4 * size }, (_, i) =>
    i < 4 ? 0 : i === 4 ? distance : 50 * Number(i > 7),
  );
  const radiosity = Float32Array.from([100, underside, ...room.map(() => 1)]);
  const light = { radiosity, peak: radiosity, irradiance: radiosity.map((value) => Math.max(0, value)) };
  const lit = findAreasLit(matrix, { weights: new Float32Array(size).fill(1), centers }, light);
  expect(lit.subarray(2).every((area) => area === 0)).toBe(true);
  return [lit[0] > 0, lit[1] > 0];
}

test('a tile that forms a gap with a bright one needs less contrast than one that stands alone', () => {
  expect(brightSlats(9, 0.1)).toEqual([true, true]);
  expect(brightSlats(9, 10)).toEqual([true, false]);
  expect(brightSlats(15, 10)).toEqual([true, true]);
});

test('a tile in a gap stays ordinary if it is hardly brighter than the room, or was solved to below zero', () => {
  expect(brightSlats(2, 0.1)).toEqual([true, false]);
  expect(brightSlats(-1e-9, 0.1)).toEqual([true, false]);
});
