// What lies around a point in the air: whether it is indoors, and how far its walls are.
import { reserve, Vectors } from '../../compute/arrays.kernel';
import { hitDistance, hitFace } from '../../compute/rays/hit.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { nearestHit } from '../../compute/rays/traverse.kernel';
import { golden, hash } from '../../compute/sampling.kernel';
import { addScaled, dot, PI, scale, vector, withW } from '../../compute/vector.kernel';
import { charts } from '../atlas/tables.kernel';
import { planeOf } from '../atlas/texel.kernel';

/** For each point. */
declare namespace spaces {
  const points: Vectors;
  /** The corners of its walls, floor and ceiling. The fourth lanes are its distance to the nearest surface, and its kind. */
  const lows: Vectors;
  const highs: Vectors;
}

/** The kinds of a space. @shared */
export const IN_SOLID = 0;
const OUTDOORS = 1;
/** @shared */
export const INDOORS = 2;

const RAYS = 96;
/** Of the faces that look one way, this share are nearer than the wall. Furniture is, and what a door shows is not. */
const WALL_RANK: f32 = 0.7;
/** A face looks along an axis within the angle of this cosine. */
const FACING: f32 = 0.6;

// For each ray that has met something: the span to that, and its normal.
const spans = reserve<v128>(RAYS);
const facings = reserve<v128>(RAYS);
const reaches = reserve<f32>(RAYS);

function reachAlong(axis: v128, hits: i32): f32 {
  let count = 0;
  for (let hit = 0; hit < hits; hit++) {
    const reach = dot(spans[hit], axis);
    if (!(reach > 0 && dot(facings[hit], axis) < -FACING)) continue;
    let place = count++;
    for (; place > 0 && reaches[place - 1] > reach; place--) reaches[place] = reaches[place - 1];
    reaches[place] = reach;
  }
  return count > 0 ? reaches[(WALL_RANK * (count as f32)) as i32] : triangles.radius;
}

function cornerToward(point: v128, sign: f32, hits: i32): v128 {
  const x = reachAlong(vector(sign, 0, 0), hits);
  return addScaled(point, vector(x, reachAlong(vector(0, sign, 0), hits), reachAlong(vector(0, 0, sign), hits)), sign);
}

/** @job For each point. */
export function surveySpace(index: i32): void {
  const point = spaces.points[index];
  let hits = 0;
  let backs = 0;
  let clearance: f32 = Infinity;
  for (let ray = 0; ray < RAYS; ray++) {
    const y: f32 = 1 - (2 * (ray as f32) + 1) / (RAYS as f32);
    const turn: f32 = -2 * PI * golden(ray, 0);
    const direction = addScaled(vector(0, y, 0), vector(Mathf.cos(turn), 0, Mathf.sin(turn)), sqrt<f32>(1 - y * y));
    if (!nearestHit(point, direction, Infinity, hash(RAYS * index + ray) | 1)) continue;
    if (charts.ofFace[hitFace()] < 0) backs++;
    clearance = min(clearance, hitDistance);
    spans[hits] = scale(direction, hitDistance);
    facings[hits++] = planeOf(hitFace());
  }
  const kind = 4 * backs > RAYS ? IN_SOLID : 4 * hits < 3 * RAYS ? OUTDOORS : INDOORS;
  spaces.lows[index] = withW(cornerToward(point, -1, hits), clearance);
  spaces.highs[index] = withW(cornerToward(point, 1, hits), kind as f32);
}
