// A zone is the part of space whose texels are of one size or finer. The dictionary holds its cubic cells.
import { Floats, Ints } from '../../compute/arrays.kernel';
import { cornerOf, pointAt } from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import {
  add,
  dot,
  largest,
  length,
  lower,
  mix,
  splat,
  sub,
  upper,
  vector,
  withW,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { enter, GRID_SHIFT, keyOfCell, lookUp } from './dictionary.kernel';
import { corners, cornersEnd, cornersMiddle, largestAxis, splitPolygon, startPlan } from './plans.kernel';
import { density, plans, spots } from './tables.kernel';

/** From the coarsest, each within the one before it. */
declare namespace zones {
  const count: i32;
  /** In metres: `finest` times powers of two, so that their cells nest. */
  const texelSizes: Floats;
  const finest: f32;
  /** What tells each one's cells from the others in the dictionary. */
  const tags: Ints;
}

/** The zone that is being filled, and whether with the spots that are indoors or those that call for its texels. */
declare namespace filling {
  const level: i32;
  const indoors: i32;
}

declare namespace sizing {
  /** For each surface. */
  const texelScales: Floats;
  const statedSizes: Floats;
  /** The most texels that an edge may span. */
  const maxEdge: f32;
}

/** Texels along a side of a zone's cells. @shared */
export const CELL_TEXELS: f32 = 32;

function sideOf(level: i32): f32 {
  return CELL_TEXELS * zones.texelSizes[level];
}

function cellAt(level: i32, point: v128): v128 {
  return f32x4.floor(f32x4.div(sub(point, splat(GRID_SHIFT * CELL_TEXELS * zones.finest)), splat(sideOf(level))));
}

function holds(level: i32, cell: v128): bool {
  return lookUp(keyOfCell(cell, zones.tags[level])) >= 0;
}

/** @job For each spot: takes in a cell's width around it too, so that no zone ends where the next finer one does. */
export function addToZone(spot: i32): void {
  const level = filling.level;
  const needs = spots.needs[spot];
  if (filling.indoors ? yOf(needs) === 0 : xOf(needs) >= 2 * zones.texelSizes[level]) return;
  const center = spots.positions[spot];
  const reach = splat(min(wOf(center), 4 * sideOf(level)) + sideOf(level));
  const low = cellAt(level, sub(center, reach));
  const size = sub(cellAt(level, add(center, reach)), low);
  for (let x: f32 = 0; x <= xOf(size); x++) {
    for (let y: f32 = 0; y <= yOf(size); y++)
      for (let z: f32 = 0; z <= zOf(size); z++) enter(keyOfCell(add(low, vector(x, y, z)), zones.tags[level]), 0);
  }
}

// Of the last `surveyCells`: the box of those that the zone holds.
let firstHeld: v128 = splat(0);
let lastHeld: v128 = splat(0);

/** The share of a box of cells that a zone holds. */
function surveyCells(level: i32, low: v128, high: v128): f32 {
  const size = sub(high, low);
  let held = 0;
  let all = 0;
  firstHeld = high;
  lastHeld = low;
  for (let x: f32 = 0; x <= xOf(size); x++) {
    for (let y: f32 = 0; y <= yOf(size); y++) {
      for (let z: f32 = 0; z <= zOf(size); z++, all++) {
        const cell = add(low, vector(x, y, z));
        if (!holds(level, cell)) continue;
        held++;
        firstHeld = lower(firstHeld, cell);
        lastHeld = upper(lastHeld, cell);
      }
    }
  }
  return (held as f32) / (all as f32);
}

/** The thickest layer of the surveyed cells that are all outside comes off first. With none, the longest side is halved. */
function peelingPlane(level: i32, low: v128, high: v128): v128 {
  let gains = sub(high, low);
  let borders = f32x4.ceil(mix(low, high, 0.5));
  const before = sub(firstHeld, low);
  const after = sub(high, lastHeld);
  if (largest(upper(before, after)) > 0) {
    gains = upper(before, after);
    borders = v128.bitselect(firstHeld, add(lastHeld, splat(1)), f32x4.ge(before, after));
  }
  const normal = largestAxis(gains);
  return withW(normal, dot(borders, normal) * sideOf(level) + GRID_SHIFT * CELL_TEXELS * zones.finest);
}

function planPolygon(place: i32, start: i32, end: i32, coarsest: i32): void {
  let least = splat(Infinity);
  let most = splat(-Infinity);
  for (let corner = start; corner < end; corner++) {
    least = lower(least, corners[corner]);
    most = upper(most, corners[corner]);
  }
  for (let level = coarsest; level < zones.count; level++) {
    // A small polygon goes where its middle does.
    const small = largest(sub(most, least)) < sideOf(level) / 2;
    const inset = splat(zones.texelSizes[level]);
    const low = cellAt(level, small ? mix(least, most, 0.5) : add(least, inset));
    const high = small ? low : upper(low, cellAt(level, sub(most, inset)));
    const share = surveyCells(level, low, high);
    if (share === 1) continue;
    const below = share > 0 ? splitPolygon(place, start, end, peelingPlane(level, low, high), plans.tolerance) : 0;
    const middle = cornersMiddle;
    if (!below || middle === start || middle === cornersEnd) return;
    planPolygon(below, middle, cornersEnd, level);
    planPolygon(below + 1, start, middle, level);
    return;
  }
}

/** @job For each triangle: if it is large, plans cuts along the borders of the zones. */
export function planAtZones(triangle: i32): void {
  startPlan(triangle);
  planPolygon(triangle, 0, 3, 0);
}

/** @job For each triangle: its texels are those of the finest zone that holds its middle and lets it fit an atlas. */
export function sizeTexels(triangle: i32): void {
  const texelScale = sizing.texelScales[triangles.surface[triangle]];
  density.texelSizes[triangle] = sizing.statedSizes[triangles.surface[triangle]];
  for (let level = 0; level < zones.count; level++) {
    if (!holds(level, cellAt(level, pointAt(triangle, 1.0 / 3, 1.0 / 3)))) return;
    const size = zones.texelSizes[level] / texelScale;
    for (let edge = 0; edge < 3; edge++)
      if (length(sub(cornerOf(triangle, edge), cornerOf(triangle, (edge + 1) % 3))) > sizing.maxEdge * size) return;
    density.texelSizes[triangle] = size;
  }
}
