import type { Task, Workers } from '../../compute/workers.js';
import type { Bake } from '../../model/bake.js';
import {
  add,
  type Bounds,
  boundsOf,
  cross,
  dot,
  length,
  normalize,
  ORIGIN,
  scale,
  subtract,
  type Vector,
  vectorAt,
  X_AXIS,
  Y_AXIS,
  Z_AXIS,
} from '../../model/geometry/vector.js';
import { CAMERA_DEFAULTS, type Camera } from '../../model/scene.js';
import { type PreviewScene, paintsOf, previewSceneOf } from './preview-scene.js';
import { bandCount, Rasterizer } from './rasterizer.js';
import { viewOf } from './view.js';

/** Tiles that are read to tell the scene's shape. */
const SURVEYED_TILES = 20_000;
/** Below this length of the mean normal, the lit surfaces close on themselves. An open box has 0.2; a quad, 1. */
const CLOSED = 0.08;
/** Furniture tilts a room's mean normal. Above this cosine to an axis, the view is along the axis. */
const SQUARE = 0.95;
/** In degrees: a room needs a wider lens than an object. */
const INSIDE_FOV = 65;

/** A useful view of a scene that has no camera: from inside a closed room, or else from the side that is open. */
export async function chooseCamera(bake: Bake, workers: Workers): Promise<Camera> {
  const local = boundsOf(bake.surfaces.flatMap(({ meshes }) => meshes.map(({ positions }) => positions)));
  const whole = { min: add(local.min, bake.origin), max: add(local.max, bake.origin) };
  const { meanNormal, inwardness, bounds } = surveyLitTiles(bake);
  if (length(meanNormal) >= CLOSED) return frameFrom(facing(meanNormal), whole);
  if (inwardness < 0.3) return frameFrom([0.55, 0.45, 1], whole);

  const scene = await previewSceneOf(bake, workers);
  const cameras = camerasInside(bounds);
  const scores = await Promise.all(cameras.map((camera) => workers.run(SCORE_VIEW, { scene, camera })));
  return cameras[scores.indexOf(Math.max(...scores))];
}

/** The shape of what is lit, or of everything in a dark scene. `inwardness` is 1 for a room and -1 for a solid. */
function surveyLitTiles({ tiles, lighting }: Bake): { meanNormal: Vector; inwardness: number; bounds: Bounds } {
  const count = Math.min(tiles.count, SURVEYED_TILES);
  const all = Array.from({ length: count }, (_, i) => Math.floor((i * tiles.count) / count));
  const lit = all.filter((tile) => length(vectorAt(lighting.tiles, tile)) > 0);
  const surveyed = lit.length ? lit : all;
  const bounds = boundsOf(surveyed.map((tile) => vectorAt(tiles.center, tile)));
  const center = centerOf(bounds);
  let [area, inward, either, normals] = [0, 0, 0, ORIGIN];
  for (const tile of surveyed) {
    const span = scale(vectorAt(tiles.normal, tile), tiles.area[tile]);
    const volume = dot(span, subtract(center, vectorAt(tiles.center, tile)));
    area += tiles.area[tile];
    inward += volume;
    either += Math.abs(volume);
    normals = add(normals, span);
  }
  return { meanNormal: scale(normals, 1 / (area || 1)), inwardness: inward / (either || 1), bounds };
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

/** The nearest camera in that direction from the box's centre that sees all of it, with a margin. */
function frameFrom(direction: Vector, bounds: Bounds): Camera {
  const back = normalize(direction);
  const right = normalize(cross(Y_AXIS, back));
  const up = cross(back, right);
  const lookAt = centerOf(bounds);
  const slope = 0.94 * Math.tan((CAMERA_DEFAULTS.fov * Math.PI) / 360);
  const aspect = CAMERA_DEFAULTS.width / CAMERA_DEFAULTS.height;
  const distances = Array.from({ length: 8 }, (_, bits) => {
    const corner = subtract(pointIn(bounds, [bits & 1, (bits >> 1) & 1, bits >> 2]), lookAt);
    return dot(corner, back) + Math.max(Math.abs(dot(corner, up)), Math.abs(dot(corner, right)) / aspect) / slope;
  });
  return { ...CAMERA_DEFAULTS, up: Y_AXIS, lookAt, position: add(lookAt, scale(back, Math.max(...distances))) };
}

/** From each corner of a room and the middle of each wall, a little above half its height. */
function camerasInside(bounds: Bounds): Camera[] {
  const places = [0.95, 0.5, 0.05];
  return places
    .flatMap((z) => places.filter((x) => x !== 0.5 || z !== 0.5).map((x) => pointIn(bounds, [x, 0.6, z])))
    .map((position) => ({
      ...CAMERA_DEFAULTS,
      fov: INSIDE_FOV,
      up: Y_AXIS,
      position,
      lookAt: pointIn(bounds, [0.5, 0.45, 0.5]),
    }));
}

/** Higher for a view that is filled with fronts, none of them close. From inside a wall, backs hide everything. */
export function scoreView({ scene, camera }: { scene: PreviewScene; camera: Camera }): number {
  const view = viewOf({ ...camera, width: 32, height: 24 }, scene.origin);
  const turned = scene.meshes.map(({ mesh, material }) => ({
    material,
    mesh: { ...mesh, indices: mesh.indices.toReversed() },
  }));
  const fronts = new Rasterizer(paintsOf(scene), view);
  const backs = new Rasterizer(paintsOf({ ...scene, meshes: turned }), view);
  let score = 0;
  for (let band = 0; band < bandCount(view); band++) {
    fronts.drawBand(band);
    backs.drawBand(band);
    fronts.nearness.forEach((nearness, i) => {
      // A two-sided face has a front and a back at the same depth.
      if (nearness > 0.99 * backs.nearness[i]) score += nearness ** -0.5;
    });
  }
  // Rounded, so that views which mirror each other tie, and the first wins.
  return Number(score.toPrecision(3));
}

const SCORE_VIEW: Task<Parameters<typeof scoreView>[0], number> = { url: import.meta.url, run: scoreView };

function pointIn({ min, max }: Bounds, [x, y, z]: Vector): Vector {
  return [min[0] + x * (max[0] - min[0]), min[1] + y * (max[1] - min[1]), min[2] + z * (max[2] - min[2])];
}

function centerOf(bounds: Bounds): Vector {
  return pointIn(bounds, [0.5, 0.5, 0.5]);
}
