import { BALLS, FACETS, LINEAR, POINTS, RODS, SHADOWLESS, SPOTS, SUNS } from '../../compute/boundary.js';
import type { Geometry } from '../../compute/rays/bvh.js';
import type { Triangles } from '../../compute/rays/triangles.js';
import {
  add,
  cross,
  length,
  scale,
  subtract,
  tangentsOf,
  type UnitVector,
  type Vector,
  X_AXIS,
  Y_AXIS,
  Z_AXIS,
} from '../../model/geometry/vector.js';
import { type Ball, findBall } from './balls.js';
import { type Body, bodyOf, isConvex } from './bodies.js';
import type { Emitter } from './emitters.js';
import { type Facet, liftOf, meanOf } from './facets.js';
import { type Fitting, findFitting } from './fittings.js';
import type { Lamp } from './layers.js';
import { joinPanels } from './panels.js';
import { coneOf, depthOf, type Profiles, RADIANS } from './profiles.js';
import { findRod, type Rod } from './rods.js';

/** A lamp, a facet, a ball or a rod, as the tree of lights takes it. `clusters` in `tables.kernel.ts` says what these mean. */
export interface Member {
  kinds: number;
  center: Vector;
  /** The same for all that belong to one emitter, which the tree keeps together. */
  anchor: Vector;
  /** Points whose hull holds it, and the axes along which a box fits those best. */
  hull: Vector[];
  frame: readonly Vector[];
  axis: Vector;
  /** In radians from the axis: to the rim of a cone, or 0 for a facet's normal. */
  spread: number;
  power: Vector;
  /** In m²; 0 for a lamp or a ball. */
  area: number;
  /** Where a lamp's light ends, in metres. */
  range?: number;
  shape: number[];
  /** The convex emitter that it is part of. */
  body?: Body;
  /** Or the one that shades itself. */
  fitting?: Fitting;
}

type Whole = Pick<Member, 'body' | 'fitting'>;
type Given = Pick<Member, 'kinds' | 'center' | 'hull' | 'frame' | 'power' | 'shape'> &
  Partial<Omit<Member, keyof Whole>>;

/** Members that all have the same fields in the same order are several times quicker to tabulate. */
function memberOf(given: Given, { body, fitting }: Whole = {}): Member {
  const { kinds, center, hull, frame, power, shape, range } = given;
  const { anchor = center, axis = Y_AXIS, spread = Math.PI, area = 0 } = given;
  return { kinds, center, anchor, hull, frame, axis, spread, power, area, range, shape, body, fitting };
}

const WORLD_FRAME: readonly UnitVector[] = [X_AXIS, Y_AXIS, Z_AXIS];
/** How far off a sun stands, in radii of the scene. */
const SUN_DISTANCE = 1024;

function boxCorners(center: Vector, [a, b, c]: Vector[]): Vector[] {
  return [a, b, c].reduce(
    (points, half) => points.flatMap((point) => [add(point, half), subtract(point, half)]),
    [center],
  );
}

function cubeCorners(center: Vector, half: number): Vector[] {
  const halves = WORLD_FRAME.map((axis) => scale(axis, half));
  return boxCorners(center, halves);
}

export function lampMember(lamp: Lamp, { origin, radius }: Triangles, { ofLamp }: Profiles): Member {
  const power = lamp.kind === 'sun' ? lamp.irradiance : lamp.intensity;
  const shadows = lamp.shadows ? 0 : SHADOWLESS;
  if (lamp.kind === 'sun') {
    const [distance, half] = [SUN_DISTANCE * (radius || 1), (lamp.angle * RADIANS) / 2];
    const [center, depth] = [scale(lamp.direction, -distance), (1 - Math.cos(half)) / 2];
    const frame = [...tangentsOf(lamp.direction), lamp.direction];
    const halves = frame.map((axis, k) =>
      scale(axis, distance * (k < 2 ? Math.sin(Math.min(half, Math.PI / 2)) : depth)),
    );
    const hull = boxCorners(scale(center, 1 - depth), halves);
    return memberOf({ kinds: SUNS | shadows, center, hull, frame, power, shape: [Math.cos(half)] });
  }
  const center = subtract(lamp.position, origin);
  const hull = lamp.radius > 0 ? cubeCorners(center, lamp.radius) : [center];
  const placed = { center, hull, frame: WORLD_FRAME, power, range: lamp.range };
  const ways = shadows | (lamp.falloff === 'linear' ? LINEAR : 0);
  const cone = coneOf(lamp);
  if (!cone) return memberOf({ kinds: POINTS | ways, shape: [lamp.radius], ...placed });
  // As squared chords, between unit vectors.
  const outer = 2 * depthOf(cone.outerAngle) + (cone.outerAngle === 180 && ofLamp.has(lamp) ? 1e-3 : 0);
  const fade = 1 / Math.max(outer - 2 * depthOf(cone.innerAngle), 1e-4 * outer, 1e-12);
  const shape = [lamp.radius, outer, fade, ofLamp.get(lamp)?.profile ?? 0];
  return memberOf({ kinds: SPOTS | ways, axis: cone.direction, spread: cone.outerAngle * RADIANS, shape, ...placed });
}

function rodMember({ center, along, halfLength, radius, area, radiance }: Rod, lift: number): Given {
  const frame = [along, ...tangentsOf(along)];
  const halves = frame.map((axis, k) => scale(axis, k ? radius + lift : halfLength));
  return {
    kinds: RODS,
    center,
    hull: boxCorners(center, halves),
    frame,
    axis: along,
    power: scale(radiance, area / Math.PI),
    area,
    shape: [...subtract(center, halves[0]), radius + lift, ...along, 2 * halfLength],
  };
}

function ballMember({ center, radius, area, radiance }: Ball, lift: number): Given {
  const hull = cubeCorners(center, radius + lift);
  const shape = [radius + lift, Math.sqrt(area / (4 * Math.PI))];
  return { kinds: POINTS | BALLS, center, hull, frame: WORLD_FRAME, power: scale(radiance, area / 4), shape };
}

export function emitterMembers({ facets }: Emitter, geometry: Geometry): Member[] {
  const { triangles } = geometry;
  const lift = facets.reduce((most, facet) => Math.max(most, liftOf(triangles, facet.triangle)), 0);
  const asPartsOf = (whole: Whole, members: Given[]): Member[] => members.map((given) => memberOf(given, whole));
  const asBody = (members: Given[]): Member[] => asPartsOf({ body: bodyOf(facets) }, members);
  const ball = findBall(facets);
  if (ball) return asBody([ballMember(ball, lift)]);
  const rod = findRod(facets);
  if (rod) return asBody([rodMember(rod, lift), ...facetMembers(rod.ends, rod.center, triangles)]);
  const joined = joinPanels(facets);
  const members = facetMembers(joined, meanOf(facets, 'center'), triangles);
  return isConvex(joined, lift) ? asBody(members) : asPartsOf({ fitting: findFitting(facets, geometry) }, members);
}

function facetMembers(facets: Facet[], anchor: Vector, triangles: Triangles): Given[] {
  return facets.map((facet) => {
    const { corners, center, normal, area, radiance } = facet;
    const lift = scale(normal, liftOf(triangles, facet.triangle));
    const hull = corners.map((corner) => add(corner, lift));
    // In half of a rectangle, the middle edge is a side.
    const edge = corners
      .map((corner, k) => subtract(corners[(k + 1) % 3], corner))
      .sort((a, b) => length(a) - length(b))[1];
    const along = scale(edge, 1 / length(edge));
    return {
      kinds: FACETS,
      center: add(center, lift),
      anchor,
      hull,
      frame: [along, cross(normal, along), normal],
      axis: normal,
      spread: 0,
      power: scale(radiance, area),
      area,
      shape: [...hull[0], area, ...hull[1], 0, ...hull[2]],
    };
  });
}
