import { IN_SOLID, INDOORS, jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { allocateRays, cast } from '../../compute/rays/rays.js';
import {
  add,
  type Bounds,
  eachAxis,
  length,
  normalize,
  scale,
  subtract,
  type Vector,
  vectorAt,
  Y_AXIS,
} from '../../model/geometry/vector.js';
import type { SampledScene } from '../atlas/texels.js';
import type { Finished } from './scenery.js';

/** What lies around a point. All is measured from the scene's origin. */
export interface Space {
  position: Vector;
  /** Its walls, floor and ceiling, if it is indoors. */
  box?: Bounds;
  /** The distance to the nearest surface. */
  clearance: number;
}

const SAMPLES = 256;
/** In metres, unless the whole scene is small. A narrower space is a gap, not a room. */
const LEAST_ROOM = 0.8;
/** The share of a scene's surface that must lie in the open for it to have a probe there. */
const LEAST_OUTDOORS = 0.02;

/** The space around each point, or nothing for one within a solid. */
export function surveySpaces(kernel: Kernel, sampled: SampledScene, list: Vector[]): Promise<(Space | undefined)[]> {
  return kernel.arena.scope(async () => {
    const [points, lows, highs] = [0, 1, 2].map(() => kernel.arena.vectors(list.length));
    for (const [i, point] of list.entries()) points.set(point, 4 * i);
    await jobs.surveySpace(kernel, list.length, { ...sampled, spaces: { points, lows, highs } });
    return list.map((position, i) => {
      const [clearance, kind] = [lows[4 * i + 3], highs[4 * i + 3]];
      const box = kind === INDOORS ? { min: vectorAt(lows, i, 4), max: vectorAt(highs, i, 4) } : undefined;
      return kind === IN_SOLID ? undefined : { position, box, clearance };
    });
  });
}

/** Each point moved toward its goal, by no more than a share of the way to what stands before it. */
function advance(
  kernel: Kernel,
  sampled: SampledScene,
  moves: [from: Vector, to: Vector][],
  share: number,
): Promise<Vector[]> {
  return kernel.arena.scope(async () => {
    const rays = allocateRays(kernel.arena, moves.length);
    const spans = moves.map(([from, to]) => subtract(to, from));
    const directions = spans.map((span) => (length(span) > 0 ? normalize(span) : Y_AXIS));
    for (const [i, [from]] of moves.entries()) {
      rays.origins.set(from, 4 * i);
      rays.directions.set([...directions[i], Infinity], 4 * i);
    }
    await cast(kernel, sampled, 'castRays', rays);
    return moves.map(([from], i) =>
      add(from, scale(directions[i], Math.min(length(spans[i]), share * rays.results[i]))),
    );
  });
}

export function centerOf({ min, max }: Bounds): Vector {
  return scale(add(min, max), 0.5);
}

export function volumeOf({ min, max }: Bounds): number {
  return subtract(max, min).reduce((product, side) => product * Math.max(0, side), 1);
}

function areAlike(a: Bounds, b: Bounds): boolean {
  const shared = volumeOf({
    min: eachAxis((k) => Math.max(a.min[k], b.min[k])),
    max: eachAxis((k) => Math.min(a.max[k], b.max[k])),
  });
  return shared > 0.7 * Math.max(volumeOf(a), volumeOf(b));
}

/**
 * A scene's rooms, those with the most surface first, after the open air if it has any. Points step off the surfaces
 * and walk to the middle of what they see. The box that most of them agree on is a room, and so on for the rest.
 */
export async function findRooms(kernel: Kernel, { sampled, tiles }: Finished): Promise<Space[]> {
  const { origins, normals } = sampled.texels;
  const size = 2 * sampled.triangles.radius;
  const count = Math.min(SAMPLES, tiles.count);
  const starts = Array.from({ length: count }, (_, i): [Vector, Vector] => {
    const texel = tiles.anchors[Math.floor(((i + 0.5) * tiles.count) / count)];
    const from = eachAxis((k) => origins[4 * texel + k]);
    return [from, eachAxis((k) => from[k] + normals[4 * texel + k] * Math.min(2 * LEAST_ROOM, size / 8))];
  });
  const survey = async (points: Vector[]): Promise<Space[]> =>
    (await surveySpaces(kernel, sampled, points)).filter((space) => space !== undefined);
  const first = await survey(await advance(kernel, sampled, starts, 0.5));
  const inward = first.flatMap(({ position, box }): [Vector, Vector][] => (box ? [[position, centerOf(box)]] : []));
  let indoors = (await survey(await advance(kernel, sampled, inward, 0.7))).filter(
    (space): space is Required<Space> =>
      space.box !== undefined && Math.min(...subtract(space.box.max, space.box.min)) > Math.min(LEAST_ROOM, size / 8),
  );

  const rooms: Space[] = [];
  const best = <T>(list: T[], score: (item: T) => number): T => {
    const scores = list.map(score);
    return list[scores.indexOf(Math.max(...scores))];
  };
  while (indoors.length > 0) {
    const alike = (room: Required<Space>): Required<Space>[] => indoors.filter(({ box }) => areAlike(box, room.box));
    const votes = alike(best(indoors, (room) => alike(room).length));
    if (votes.length < 2 && rooms.length > 0) break;
    const median = (pick: (box: Bounds) => Vector): Vector =>
      eachAxis((k) => votes.map(({ box }) => pick(box)[k]).sort((a, b) => a - b)[votes.length >> 1]);
    const box = { min: median(({ min }) => min), max: median(({ max }) => max) };
    rooms.push({
      ...best(votes, ({ position, clearance }) => clearance - length(subtract(position, centerOf(box))) / 2),
      box,
    });
    indoors = indoors.filter(
      (space) => !votes.includes(space) && space.position.some((at, k) => at < box.min[k] || at > box.max[k]),
    );
  }
  const outdoors = first.filter(({ box }) => !box);
  if (outdoors.length === 0 || (rooms.length > 0 && outdoors.length < LEAST_OUTDOORS * count)) return rooms;
  const middle = scale(outdoors.map(({ position }) => position).reduce(add), 1 / outdoors.length);
  return [
    best(outdoors, ({ position, clearance }) => Math.min(clearance, size) - length(subtract(position, middle)) / 4),
    ...rooms,
  ];
}
