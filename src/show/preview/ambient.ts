import type { Bake } from '../../model/bake.js';
import type { Mesh } from '../../model/geometry/mesh.js';
import {
  add,
  boundsOf,
  dot,
  length,
  ORIGIN,
  scale,
  subtract,
  type Vector,
  vectorAt,
} from '../../model/geometry/vector.js';

const SURVEYED_TILES = 4000;

/** A guess at the light on a mesh that was not baked: for each way that it faces, that of nearby tiles which face so. */
export function estimateAmbient({ tiles, lighting }: Bake, mesh: Mesh): (position: Vector, normal: Vector) => Vector {
  const { min, max } = boundsOf([mesh.positions]);
  const [center, size] = [scale(add(min, max), 0.5), length(subtract(max, min))];
  const sums = Array.from({ length: 6 }, () => ({ light: ORIGIN, weight: 0 }));
  for (let tile = 0; tile < tiles.count; tile += Math.ceil(tiles.count / SURVEYED_TILES)) {
    const nearness = tiles.area[tile] / (size + length(subtract(vectorAt(tiles.center, tile), center))) ** 4;
    sums.forEach((sum, side) => {
      const weight = nearness * (1.1 + (side & 1 ? -1 : 1) * tiles.normal[3 * tile + (side >> 1)]) ** 4;
      sum.light = add(sum.light, scale(vectorAt(lighting.tiles, tile), weight));
      sum.weight += weight;
    });
  }
  const sides = sums.map(({ light, weight }) => scale(light, 1 / (weight || 1)));
  return (_, normal) =>
    normal.map((part, axis) => scale(sides[2 * axis + Number(part < 0)], part ** 2 / dot(normal, normal))).reduce(add);
}
