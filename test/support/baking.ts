// Bakes scenes written in place, and reads the result as an engine would.

import { runBake } from '../../dist/api/run-bake.js';
import { layOut } from '../../dist/bake/layout.js';
import { computeBake } from '../../dist/bake/pipeline.js';
import { cross, dot, length, scale, subtract, vectorAt } from '../../dist/model/geometry/vector.js';
import { checkedKernel } from './checked-kernel.ts';
import { lookUp, trianglesOf } from './lightmaps.js';
import { writeFiles } from './scene-files.ts';
import { withWorkers } from './workers.ts';

export * from './lightmaps.js';

export const BLACK = '<material id="black" color="0"/>';

/** As `bake` does, but on the kernel that checks its bounds. Past `room` texels, it bakes in parts. */
export function bakeBody(body, { room, ...options } = {}, files = {}) {
  const file = writeFiles({ 'scene.xml': `<scene>${body}</scene>`, ...files });
  const bake = (workers) =>
    runBake(file, options, workers, async (scene, stages) => {
      const kernel = checkedKernel(workers);
      const cache = room ? { layout: await layOut(kernel, scene, stages, room) } : {};
      return computeBake(kernel, scene, options, stages, cache);
    });
  return withWorkers(options, bake, true);
}

/** A level rectangle at height `y` that faces up, or down with `down`. */
export function level([x0, x1], y, [z0, z1], attributes = '', down = false) {
  const corners = [`${x0} ${y} ${z0}`, `${x0} ${y} ${z1}`, `${x1} ${y} ${z1}`, `${x1} ${y} ${z0}`];
  return `<quad ${attributes} points="${(down ? corners.reverse() : corners).join(', ')}"/>`;
}

export function sensors(places) {
  return places
    .map(([position, normal], i) => `<sensor id="s${i}" position="${position}" normal="${normal}"/>`)
    .join('');
}

/** The green channel of each sensor. */
export function readings({ lighting }) {
  return [...lighting.sensors].filter((_, i) => i % 3 === 1);
}

export function tilesOf(result, id) {
  const { firstTile, tileCount } = result.surfaces.find((surface) => surface.id === id);
  return Array.from({ length: tileCount }, (_, i) => ({
    area: result.tiles.area[firstTile + i],
    center: vectorAt(result.tiles.center, firstTile + i),
    lux: result.lighting.tiles[3 * (firstTile + i) + 1],
  }));
}

export function meanLux(tiles) {
  return tiles.reduce((sum, { area, lux }) => sum + area * lux, 0) / tiles.reduce((sum, { area }) => sum + area, 0);
}

/** Returns a function that gives the lightmap's value at a point on a face that looks along `normal`. */
export function sampler(result, id) {
  const triangles = [...trianglesOf(result, id)];
  return (point, normal = [0, 1, 0], channel = 1) => {
    for (const triangle of triangles) {
      const [a, b, c] = triangle.corners.map((corner) => subtract(corner, point));
      const onPlane = Math.abs(dot(a, triangle.normal)) < 1e-4 * Math.sqrt(length(triangle.span));
      if (dot(triangle.normal, normal) < 0.9 || !onPlane) continue;
      const areas = [cross(b, c), cross(c, a), cross(a, b)].map((span) => dot(span, triangle.normal));
      const weights = scale(areas, 1 / length(triangle.span));
      if (weights.every((weight) => weight > -1e-6)) return lookUp(result, triangle, weights, channel);
    }
    throw new Error(`no surface at ${point}`);
  };
}

/** The corners of a triangle in texels, as six numbers. */
export function inTexels(result, { atlas, uvs }) {
  return Float32Array.from(
    uvs.flatMap(([u, v]) => [u * result.atlases[atlas].width, v * result.atlases[atlas].height]),
  );
}

export function texelSizeOf(result, triangle) {
  const [x0, y0, x1, y1, x2, y2] = inTexels(result, triangle);
  return Math.sqrt(length(triangle.span) / Math.abs((x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)));
}

/** `count` numbers from `low` to `high`, both included. */
export function steps(low, high, count) {
  return Array.from({ length: count }, (_, i) => low + ((high - low) * i) / (count - 1));
}

export function relativeGap(a, b) {
  return Math.abs(a - b) / Math.max(Math.abs(a), Math.abs(b), Number.MIN_VALUE);
}

/** The mean relative difference between two bakes' tiles, which must be the same tiles. */
export function tileDifference(a, b) {
  const floor = (0.01 * a.lighting.tiles.reduce((sum, lux) => sum + lux, 0)) / a.lighting.tiles.length;
  const gaps = a.lighting.tiles.map(
    (lux, i) => Math.abs(lux - b.lighting.tiles[i]) / (Math.max(lux, b.lighting.tiles[i]) + floor),
  );
  return gaps.reduce((sum, gap) => sum + gap, 0) / gaps.length;
}
