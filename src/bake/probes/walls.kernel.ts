// What a light probe can see of each cell around it, as a few planes. A plane is exact for a wall of any thickness, at
// any angle and any spacing, which a map of depths is not.
import { reserve } from '../../compute/arrays.kernel';
import { hitBack, hitDistance, hitTriangle, SOLID } from '../../compute/rays/hit.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { nearestHit } from '../../compute/rays/traverse.kernel';
import {
  dot,
  largest,
  length,
  mul,
  normalize,
  scale,
  splat,
  sub,
  vector,
  withW,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { probes } from './tables.kernel';

// The model's `WALLS_A_CELL`, `NORMAL_UNIT` and `DISTANCE_UNIT`.
const WALLS = 4;
const NORMAL_UNIT: f32 = 127;
const DISTANCE_UNIT: f32 = 64;
/** Rays go to a lattice on the outside of the eight cells, with this many steps along each cell. */
const STEPS = 3;
const SIDE = 2 * STEPS + 1;
const MAX_RAYS = SIDE * SIDE * SIDE;
/** Seeing past a wall costs this many times as much as losing sight of free space, where other probes can serve. */
const LEAK_COST: f32 = 32;
/** Of a ray's length: the relief of a wall that its plane need not follow. */
const SLACK: f32 = 0.02;

// For each point of the lattice, with lengths in spacings.
/** From the probe to the point; and the share of that which is free. */
const spans = reserve<v128>(MAX_RAYS);
/** Of the face that is in the way, away from the probe. */
const normals = reserve<v128>(MAX_RAYS);

// The rays of one cell, and the share of each that its planes allow so far.
const rays = reserve<i32>(MAX_RAYS);
const allowed = reserve<f32>(MAX_RAYS);
let rayCount: i32 = 0;

/** A plane is a normal, and its distance from the probe. */
function shareWithin(plane: v128, ray: i32): f32 {
  const rise = dot(plane, spans[rays[ray]]);
  return rise * allowed[ray] > wOf(plane) ? wOf(plane) / rise : allowed[ray];
}

function costWith(plane: v128): f32 {
  let cost: f32 = 0;
  for (let ray = 0; ray < rayCount; ray++) {
    const excess = shareWithin(plane, ray) - wOf(spans[rays[ray]]);
    cost += max<f32>(0, max<f32>(-excess, LEAK_COST * (excess - SLACK)));
  }
  return cost;
}

/** The best plane through a hit, or zeros if none helps. It is that of the face, or with `square` one across the ray. */
function choosePlane(square: bool): v128 {
  let best = splat(0);
  let least = costWith(best) - SLACK;
  for (let ray = 0; ray < rayCount; ray++) {
    const span = spans[rays[ray]];
    if (!(allowed[ray] > wOf(span) + SLACK)) continue;
    const normal = square ? normalize(span) : normals[rays[ray]];
    const plane = withW(normal, dot(normal, span) * wOf(span));
    const cost = costWith(plane);
    if (!(cost < least)) continue;
    least = cost;
    best = plane;
  }
  return best;
}

function setWall(index: i32, normal: v128, distance: f32): void {
  const levels = f32x4.nearest(scale(normal, NORMAL_UNIT));
  probes.walls[4 * index] = xOf(levels) as i32 as u8;
  probes.walls[4 * index + 1] = yOf(levels) as i32 as u8;
  probes.walls[4 * index + 2] = zOf(levels) as i32 as u8;
  // Rounded outward, so that what touches a wall is still in sight.
  probes.walls[4 * index + 3] = min<f32>(127, ceil<f32>(distance * DISTANCE_UNIT)) as i32 as u8;
}

export function leaveOut(probe: i32): void {
  for (let cell = 0; cell < 8; cell++) setWall(WALLS * (8 * probe + cell), splat(0), -1);
}

/** A point of the lattice, from -1 to 1 on each axis. */
function latticeAt(index: i32): v128 {
  const steps = vector((index % SIDE) as f32, ((index / SIDE) % SIDE) as f32, (index / (SIDE * SIDE)) as f32);
  return f32x4.div(sub(steps, splat(STEPS as f32)), splat(STEPS as f32));
}

/** Sets a probe's walls, and returns the distance to the nearest thing that it saw: at most its spacing. */
export function findWalls(probe: i32, place: v128, steps: v128): f32 {
  const spacing = wOf(steps);
  const moved = sub(place, probes.points[probe]);
  let nearest = spacing;
  let blocked = false;
  for (let i = 0; i < MAX_RAYS; i++) {
    spans[i] = splat(-1);
    if (largest(f32x4.abs(latticeAt(i))) < 1) continue;
    const span = sub(mul(latticeAt(i), steps), moved);
    const reach = length(span);
    spans[i] = withW(scale(span, 1 / spacing), 1);
    if (!nearestHit(place, scale(span, 1 / reach), reach, SOLID)) continue;
    spans[i] = withW(spans[i], hitDistance / reach);
    normals[i] = scale(triangles.planes[hitTriangle], hitBack ? 1 : -1);
    nearest = min(nearest, hitDistance);
    blocked = true;
  }
  for (let cell = 0; blocked && cell < 8; cell++) {
    rayCount = 0;
    for (let i = 0; i < MAX_RAYS; i++) {
      if (wOf(spans[i]) < 0) continue;
      const at = latticeAt(i);
      const below = i32x4.bitmask(f32x4.lt(at, splat(0)));
      const above = i32x4.bitmask(f32x4.gt(at, splat(0)));
      if (((below & ~cell) | (above & cell)) & 7) continue;
      allowed[rayCount] = 1;
      rays[rayCount++] = i;
    }
    for (let wall = 0; wall < WALLS; wall++) {
      // Faces come first, since they are exact. What is left is the tip of a corner, or clutter.
      let plane = wall < WALLS - 1 ? choosePlane(false) : splat(0);
      if (dot(plane, plane) === 0) plane = choosePlane(true);
      if (dot(plane, plane) === 0) break;
      for (let ray = 0; ray < rayCount; ray++) allowed[ray] = shareWithin(plane, ray);
      setWall(WALLS * (8 * probe + cell) + wall, plane, wOf(plane) + dot(plane, moved) / spacing);
    }
  }
  return nearest;
}
