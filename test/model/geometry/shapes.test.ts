import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { meshArea } from '../../../dist/model/geometry/mesh.js';
import { createBox, createPolygon, createQuad } from '../../../dist/model/geometry/shapes.js';
import { CYLINDER, DISK, fitSegments, SPHERE, TUBE } from '../../../dist/model/geometry/shapes-curved.js';
import { chain, rotation, scaling, transformMesh, transformPoint } from '../../../dist/model/geometry/transform.js';
import { dot, normalize, vectorAt } from '../../../dist/model/geometry/vector.js';
import { faceNormal, near, volumeOf } from '../../support/scene-files.ts';

/** Whether every edge, by its ends' exact positions, is run along once in each direction. */
function isWatertight({ positions, indices }) {
  const key = (corner) => vectorAt(positions, indices[corner]).join();
  const edges = [...indices.keys()].map((i) => [key(i), key(i - (i % 3) + ((i + 1) % 3))]);
  const forward = new Set(edges.map((edge) => edge.join(' ')));
  return forward.size === edges.length && edges.every(([a, b]) => forward.has(`${b} ${a}`));
}

describe('curves', () => {
  test.each([
    ['sphere', SPHERE, 4 * Math.PI],
    ['disk', DISK, Math.PI],
    ['tube', TUBE, 2 * Math.PI],
    ['cylinder', CYLINDER, 4 * Math.PI],
  ])('a %s has its area, and as many triangles as it says', (_, curve, area) => {
    const mesh = curve.tessellate(64);
    expect(mesh.indices.length / 3).toBe(curve.countTriangles(64));
    expect(meshArea(mesh) / area).toBeGreaterThan(0.9975);
    expect(meshArea(mesh) / area).toBeLessThan(1);
    expect(mesh.uvSets[0].every((value) => value >= 0 && value <= 1)).toBe(true);
  });

  test.each([
    ['sphere', SPHERE],
    ['cylinder', CYLINDER],
  ])('a %s is watertight, and its normals agree with its faces', (_, curve) => {
    const mesh = curve.tessellate(24);
    expect(isWatertight(mesh)).toBe(true);
    expect(volumeOf(mesh)).toBeGreaterThan(3);
    const agreements = [...mesh.indices].map((vertex, i) =>
      dot(vectorAt(mesh.normals, vertex), faceNormal(mesh, Math.floor(i / 3))),
    );
    expect(Math.min(...agreements)).toBeGreaterThan(0.97);
  });

  test('finer texels give more segments, within bounds', () => {
    expect([10, 0.1, 0.01, 1e-9].map((texel) => fitSegments(1, texel))).toEqual([24, 60, 180, 256]);
  });
});

test('a box faces outward, and a room inward', () => {
  const bounds = { min: [1, 2, 3], max: [2, 4, 6] };
  expect(volumeOf(createBox(bounds, 'outward'))).toBeCloseTo(6);
  expect(volumeOf(createBox(bounds, 'inward'))).toBeCloseTo(-6);
  expect(isWatertight(createBox(bounds, 'inward'))).toBe(true);
});

test('a texture stands on the first edge of a quad or polygon', () => {
  const points = [0, 0, 0, 2, 0, 0, 2, 1, 0, 0, 1, 0];
  expect([...createQuad(points).uvSets[0]]).toEqual([0, 1, 1, 1, 1, 0, 0, 0]);
  expect([...createPolygon(points).uvSets[0]]).toEqual(near([0, 1, 1, 1, 1, 0, 0, 0]));
});

const direction = fc
  .tuple(...Array(3).fill(fc.integer({ min: -9, max: 9 })))
  .filter((v) => v.some(Boolean))
  .map(normalize);
const turn = fc.tuple(direction, fc.integer({ min: 0, max: 359 })).map(([axis, degrees]) => rotation(axis, degrees));

test('star-shaped polygons in any plane are covered once, by triangles that face their way', () => {
  const radii = fc.array(fc.integer({ min: 1, max: 20 }), { minLength: 4, maxLength: 12 });
  const property = fc.property(radii, turn, (radii, transform) => {
    const step = (2 * Math.PI) / radii.length;
    const points = radii.flatMap((r, i) =>
      transformPoint(transform, [r * Math.cos(i * step), r * Math.sin(i * step), 0]),
    );
    const mesh = createPolygon(points);
    const area = radii.reduce((sum, r, i) => sum + (r * radii.at(i - 1) * Math.sin(step)) / 2, 0);
    expect(meshArea(mesh)).toBeCloseTo(area, 6);
    // With the polygon moved 1 along its normal, the cone from the origin has a third of its signed area as volume.
    const lifted = { ...mesh, positions: mesh.positions.map((value, i) => value + transform[2][i % 3]) };
    expect(3 * volumeOf(lifted)).toBeCloseTo(area, 6);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('stretching and mirroring keep fronts outward, and normals square to the surface', () => {
  const factor = fc.constantFrom(-3, -1, -0.5, 0.5, 1, 3);
  const sphere = SPHERE.tessellate(24);
  const property = fc.property(fc.tuple(factor, factor, factor), turn, (factors, after) => {
    const mesh = transformMesh(chain(scaling(factors), after), sphere);
    expect(volumeOf(mesh) / volumeOf(sphere)).toBeCloseTo(Math.abs(factors[0] * factors[1] * factors[2]));
    const gradient = vectorAt(sphere.positions, 78).map((value, axis) => value / factors[axis]);
    expect(vectorAt(mesh.normals, 78)).toEqual(near(normalize(transformPoint(after, gradient))));
  });
  fc.assert(property, { seed: 2, numRuns: 30 });
});
