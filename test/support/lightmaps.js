// Reads a bake's lightmaps as an engine would. The benchmarks use this too, so it must not import vitest.
import { add, cross, dot, normalize, subtract, vectorAt } from '../../dist/model/geometry/vector.js';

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

export function isSound({ lighting }) {
  return [...lighting.atlases, lighting.tiles, lighting.sensors].every((values) =>
    values.every((lux) => lux >= 0 && lux < Infinity),
  );
}
