// What a fitting holds, such as a bulb, a socket or a lining, is measured with it.
import type { Data } from '../../compute/boundary.js';
import type { Geometry } from '../../compute/rays/bvh.js';
import { boundsOf, length, subtract, type Vector, vectorAt } from '../../model/geometry/vector.js';
import type { Body } from './bodies.js';
import { type Facet, sphereOf } from './facets.js';

/** Contents end within this many of the fitting's radii from its centre, which is short of its web. */
const REACH = 1.3;
/** Each run slows the shafts toward it. */
const MAX_RUNS = 16;

function isOpaque({ triangles, materials }: Geometry, triangle: number): boolean {
  return !triangles.holes[triangle] && !materials.transmission[triangles.material[triangle]];
}

export function cornersOf({ triangles, vertices }: Geometry, runs: Body[]): Vector[] {
  return runs.flatMap(([first, end]) =>
    Array.from(triangles.indices.subarray(3 * first, 3 * end), (vertex) => vectorAt(vertices.positions, vertex, 4)),
  );
}

function runsOf(triangles: number[]): Body[] {
  const runs: Body[] = [];
  for (const triangle of triangles.sort((a, b) => a - b)) {
    const last = runs.at(-1);
    if (last?.[1] === triangle) last[1]++;
    else runs.push([triangle, triangle + 1]);
  }
  return runs;
}

/** The opaque triangles of the small components whose middles lie within a fitting's bounds, less its own. */
export function findContents(scene: Geometry & Pick<Data, 'components'>, facets: Facet[], [first, end]: Body): Body[] {
  const { components } = scene;
  const { boxes } = components;
  const { min, max } = boundsOf(facets.flatMap(({ corners }) => corners));
  const { center, radius } = sphereOf(facets);
  const reach = REACH * radius;
  const isWithin = (component: number, k: number): boolean => {
    const [low, high] = [boxes[8 * component + k], boxes[8 * component + 4 + k]];
    return low + high > 2 * min[k] && low + high < 2 * max[k] && high - low < 2 * reach;
  };
  const isHeld = (triangle: number): boolean => (triangle < first || triangle >= end) && isOpaque(scene, triangle);
  const held: number[][] = [];
  for (let component = 0; component < components.count; component++) {
    if (!(isWithin(component, 0) && isWithin(component, 1) && isWithin(component, 2))) continue;
    const members = [...components.members.subarray(components.first[component], components.first[component + 1])];
    if (cornersOf(scene, runsOf(members)).every((corner) => length(subtract(corner, center)) < reach))
      held.push(members.filter(isHeld));
  }
  return runsOf(held.flat()).slice(0, MAX_RUNS);
}
