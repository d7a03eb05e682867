import type { Bake } from '../../model/bake.js';
import {
  add,
  boundsOf,
  cross,
  dot,
  normalize,
  scale,
  subtract,
  type Vector,
  vectorAt,
  Y_AXIS,
} from '../../model/geometry/vector.js';
import { CAMERA_DEFAULTS, type Camera } from '../../model/scene.js';
import { heading, isFloor, justAbove, pickByArea, type Shot, type Sight, varietyOf } from './sight.js';
import { viewOf } from './view.js';

/** Azimuths and elevations to choose from, in degrees, and how welcome each is. A model's front is +Z. */
const AZIMUTHS = [
  [30, 1],
  [-30, 0.9],
  [120, 0.7],
  [-120, 0.7],
];
const ELEVATIONS = [
  [22, 1],
  [58, 0.7],
];
/** In pixels: the picture that a view is judged by. */
const GLANCE = { width: 32, height: 24 };
/** Points on its floors, of which a view should show many. */
const FLOOR_SAMPLES = 100;
/** At most about this many vertices are framed. */
const FRAMED_POINTS = 20_000;
/** Things that lie well beyond all but this share of the scene's area are strays, which need not be in the picture. */
const STRAY_AREA = 0.005;
const STRAY_MARGIN = 0.25;

/** The view of the whole that shows the most: from above for rooms without a roof, and else from the front. */
export async function chooseOutside(bake: Bake, tiles: number[], look: Sight): Promise<Shot> {
  const points = withoutStrays(listPoints(bake), bake, tiles);
  const floors = pickByArea(
    tiles.filter((tile) => isFloor(bake, tile)),
    (tile) => bake.tiles.area[tile],
    FLOOR_SAMPLES,
  ).map((tile) => justAbove(bake, tile));
  const shots = [];
  for (const [elevation, liking] of ELEVATIONS) {
    for (const [azimuth, welcome] of AZIMUTHS) {
      const camera = frameFrom(heading(azimuth, elevation), points);
      const { corner, stepX, stepY, width, height } = viewOf({ ...camera, ...GLANCE }, bake.origin);
      const through = (pixel: number): Vector =>
        normalize(add(corner, add(scale(stepX, (pixel % width) + 0.5), scale(stepY, Math.floor(pixel / width) + 0.5))));
      const glimpses = await look(
        Array.from({ length: width * height }, (_, pixel) => [camera.position, through(pixel)]),
      );
      const seen = glimpses.filter(({ distance, isBack }) => distance < Infinity && !isBack);
      const variety = varietyOf(seen);
      const fromFloors = await look(floors.map((floor) => [floor, normalize(subtract(camera.position, floor))]));
      const floorShown = 0.1 + fromFloors.filter(({ distance }) => distance === Infinity).length / FLOOR_SAMPLES;
      shots.push({ camera, variety, score: liking * welcome * variety * floorShown * seen.length ** 0.25 });
    }
  }
  return shots.reduce((best, shot) => (shot.score > best.score ? shot : best));
}

/** Vertices in world space, of dynamic surfaces too. */
export function listPoints({ surfaces, dynamic = [], origin }: Bake): Vector[] {
  const lists = [
    ...surfaces.flatMap(({ meshes }) => meshes.map(({ positions }) => ({ positions, offset: origin }))),
    ...dynamic.map(({ mesh: { positions } }) => ({ positions, offset: [0, 0, 0] as Vector })),
  ];
  const step = Math.ceil(lists.reduce((sum, { positions }) => sum + positions.length / 3, 0) / FRAMED_POINTS);
  const points: Vector[] = [];
  for (const { positions, offset } of lists) {
    // A few vertices may be the corners of a floor, so all of them count.
    const stride = positions.length <= 3 * 8 ? 1 : step;
    for (let i = 0; 3 * i < positions.length; i += stride) points.push(add(vectorAt(positions, i), offset));
  }
  return points;
}

function withoutStrays(points: Vector[], { tiles, settings }: Bake, surveyed: number[]): Vector[] {
  const spare = STRAY_AREA * surveyed.reduce((sum, tile) => sum + tiles.area[tile], 0);
  const ends = [0, 1, 2].map((axis) => {
    const order = surveyed.toSorted((a, b) => tiles.center[3 * a + axis] - tiles.center[3 * b + axis]);
    return [order, order.toReversed()].map((list) => {
      let [at, passed] = [0, 0];
      while (at < list.length - 1 && passed + tiles.area[list[at]] < spare) passed += tiles.area[list[at++]];
      return tiles.center[3 * list[at] + axis];
    });
  });
  const margin = settings.tileSize + STRAY_MARGIN * Math.max(...ends.map(([low, high]) => high - low));
  const kept = points.filter((point) =>
    ends.every(([low, high], axis) => point[axis] > low - margin && point[axis] < high + margin),
  );
  return kept.length >= 3 ? kept : points;
}

/** The nearest camera in that direction that sees all the points, with a margin. */
export function frameFrom(direction: Vector, points: Vector[]): Camera {
  const back = normalize(direction);
  const right = normalize(cross(Y_AXIS, back));
  const up = cross(back, right);
  const { min, max } = boundsOf(points);
  const center = scale(add(min, max), 0.5);
  const slope = 0.92 * Math.tan((CAMERA_DEFAULTS.fov * Math.PI) / 360);
  // Each pair of opposite sides of the picture, pushed up against the points, meets along a line.
  const fit = (across: Vector, spread: number): { shift: Vector; distance: number } => {
    const [low, high] = [-1, 1].map((sign) => {
      const outward = add(scale(across, sign), scale(back, spread));
      return points.reduce((most, point) => Math.max(most, dot(subtract(point, center), outward)), -Infinity);
    });
    return { shift: scale(across, (high - low) / 2), distance: (high + low) / (2 * spread) };
  };
  const [wide, tall] = [fit(right, (slope * CAMERA_DEFAULTS.width) / CAMERA_DEFAULTS.height), fit(up, slope)];
  const distance = Math.max(wide.distance, tall.distance);
  const position = add(add(center, scale(back, distance)), add(wide.shift, tall.shift));
  // Perspective leaves the slack uneven, so the camera tilts to the middle of what it sees.
  const rises = points.map((point) => subtract(point, position)).map((to) => dot(to, up) / -dot(to, back));
  const middle = (rises.reduce((a, b) => Math.min(a, b)) + rises.reduce((a, b) => Math.max(a, b))) / 2;
  const lookAt = add(position, scale(subtract(scale(up, middle || 0), back), distance));
  return { ...CAMERA_DEFAULTS, up: Y_AXIS, lookAt, position };
}
