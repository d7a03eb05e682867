// Bakes scenes written in place, and reads the result as an engine would.
import { add, cross, dot, length, normalize, scale, subtract, vectorAt } from '../../dist/geometry/vector.js';
import { bake } from '../../dist/index.js';
import { writeFiles } from './scene-files.js';

export const BLACK = '<material id="black" color="0"/>';

export function bakeBody(body, options, files) {
  return bake(writeFiles({ 'scene.xml': `<scene>${body}</scene>`, ...files }), options);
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

export function* trianglesOf(result, id) {
  for (const surface of result.surfaces.filter((one) => id === undefined || one.id === id)) {
    for (const mesh of surface.meshes) {
      for (let i = 0; i < mesh.indices.length; i += 3) {
        const ids = [...mesh.indices.subarray(i, i + 3)];
        const corners = ids.map((vertex) => add(vectorAt(mesh.positions, vertex), result.origin));
        const uvs = ids.map((vertex) => [...mesh.lightmapUvs.subarray(2 * vertex, 2 * vertex + 2)]);
        const span = cross(subtract(corners[1], corners[0]), subtract(corners[2], corners[0]));
        yield { atlas: mesh.atlas, corners, uvs, span, normal: normalize(span) };
      }
    }
  }
}

/** A bilinear lookup of one channel, at the point of a triangle with these weights. */
export function lookUp(result, { atlas, uvs }, weights, channel = 1) {
  const { width, height } = result.atlases[atlas];
  const [x, y] = [width, height].map(
    (size, axis) =>
      size *
        dot(
          weights,
          uvs.map((uv) => uv[axis]),
        ) -
      0.5,
  );
  let lux = 0;
  for (const column of [Math.floor(x), Math.floor(x) + 1]) {
    for (const row of [Math.floor(y), Math.floor(y) + 1]) {
      const share = (1 - Math.abs(x - column)) * (1 - Math.abs(y - row));
      lux += share * result.lighting.atlases[atlas][3 * (row * width + column) + channel];
    }
  }
  return lux;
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

/** `count` numbers from `low` to `high`, both included. */
export function steps(low, high, count) {
  return Array.from({ length: count }, (_, i) => low + ((high - low) * i) / (count - 1));
}

export function relativeGap(a, b) {
  return Math.abs(a - b) / Math.max(Math.abs(a), Math.abs(b), Number.MIN_VALUE);
}

export function isSound({ lighting }) {
  return [...lighting.atlases, lighting.tiles, lighting.sensors].every((values) =>
    values.every((lux) => lux >= 0 && lux < Infinity),
  );
}

/** The mean relative difference between two bakes' tiles, which must be the same tiles. */
export function tileDifference(a, b) {
  const floor = (0.01 * a.lighting.tiles.reduce((sum, lux) => sum + lux, 0)) / a.lighting.tiles.length;
  const gaps = a.lighting.tiles.map(
    (lux, i) => Math.abs(lux - b.lighting.tiles[i]) / (Math.max(lux, b.lighting.tiles[i]) + floor),
  );
  return gaps.reduce((sum, gap) => sum + gap, 0) / gaps.length;
}
