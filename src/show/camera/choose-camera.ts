import type { Workers } from '../../compute/workers.js';
import type { Bake } from '../../model/bake.js';
import {
  add,
  length,
  normalize,
  ORIGIN,
  scale,
  type Vector,
  vectorAt,
  X_AXIS,
  Y_AXIS,
  Z_AXIS,
} from '../../model/geometry/vector.js';
import type { Camera } from '../../model/scene.js';
import { chooseInside } from './inside.js';
import { chooseOutside, frameFrom, listPoints } from './outside.js';
import { createSight, thin } from './sight.js';

/** Tiles that are read to tell the scene's shape. */
const SURVEYED_TILES = 20_000;
/** With a mean normal this long, the lit surfaces have a front. Sideways, an open box has 0.2; a ceiling has 1. */
const OPEN_SIDE = 0.15;
const OPEN_BELOW = 0.5;
/** Furniture tilts a room's mean normal. Above this cosine to an axis, the view is along the axis. */
const SQUARE = 0.95;

/** A useful view of a scene that has no camera: before its open side, or inside its rooms, or else of the whole. */
export async function chooseCamera(bake: Bake, workers: Workers): Promise<Camera> {
  const { tiles, lighting } = bake;
  const all = thin([...Array(tiles.count).keys()], SURVEYED_TILES);
  const bright = all.filter((tile) => length(vectorAt(lighting.tiles, tile)) > 0);
  const lit = bright.length > 0 ? bright : all;
  const area = lit.reduce((sum, tile) => sum + tiles.area[tile], 0);
  const meanNormal = lit.reduce(
    (sum, tile) => add(sum, scale(vectorAt(tiles.normal, tile), tiles.area[tile] / area)),
    ORIGIN,
  );
  if (Math.hypot(meanNormal[0], meanNormal[2]) >= OPEN_SIDE || meanNormal[1] <= -OPEN_BELOW)
    return frameFrom(facing(meanNormal), listPoints(bake));

  const look = await createSight(bake, workers);
  const inside = await chooseInside(bake, lit, look);
  if (inside?.isBuilding) return inside.camera;
  const outside = await chooseOutside(bake, all, look);
  return (inside && inside.variety > outside.variety ? inside : outside).camera;
}

/** Walls are seen square on; floors and ceilings at a slant. */
function facing(meanNormal: Vector): Vector {
  const leaning = normalize(meanNormal);
  const axis = leaning.findIndex((part) => Math.abs(part) > SQUARE);
  const normal = axis < 0 ? leaning : scale([X_AXIS, Y_AXIS, Z_AXIS][axis], Math.sign(leaning[axis]));
  if (Math.abs(normal[1]) < 0.8) return normal;
  const side = Math.hypot(normal[0], normal[2]) > 0.1 ? normalize([normal[0], 0, normal[2]]) : normalize([0.5, 0, 1]);
  return add(side, [0, Math.sign(normal[1]) * 0.9, 0]);
}
