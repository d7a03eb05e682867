// What can be told of a whole block at once.

import { Bytes } from '../../compute/arrays.kernel';
import { focusOn } from '../../compute/rays/focus.kernel';
import { findOverlaps, nextOverlap } from '../../compute/rays/overlaps.kernel';
import { cornerOf, marginOf } from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import {
  add,
  cross,
  dot,
  dotFour,
  lower,
  scale,
  splat,
  sub,
  upper,
  vector,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { charts, texels } from './tables.kernel';
import { Block, chartAxis, chartPoint, columnOf, planeOf, rowOf } from './texel.kernel';

/** In texels: how far from their origins the rays go that look at a texel's surroundings. */
const NEARBY: f32 = 1.7;
/** A block among more triangles than this is not worth the search. */
const MAX_NEARBY = 64;
const COLUMNS = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);

// Of the last `focusOnBlock`: the box, and a face of the block or -1.
let low: v128 = splat(0);
let high: v128 = splat(0);
let someFace: i32 = -1;

/** Whether any byte of a rectangle of a chart's texels has one of these bits. The rectangle may reach off the chart. */
export function anyHas(bytes: Bytes, bits: u8, chart: i32, left: i32, top: i32, right: i32, bottom: i32): bool {
  const width = charts.width[chart];
  const end = min(right, width);
  let found = splat(0);
  for (let column = max(left, 0); column < end; column += 16) {
    const mask = v128.and(i8x16.lt_s(COLUMNS, i8x16.splat(min(16, end - column) as i8)), i8x16.splat(bits));
    for (let row = max(top, 0); row < min(bottom, charts.height[chart]); row++)
      found = v128.or(found, v128.and(v128.load(bytes.address(charts.firstTexel[chart] + row * width + column)), mask));
  }
  return v128.any_true(found);
}

/** The same for a block, and so many texels around it. */
export function anyInBlock(bytes: Bytes, bits: u8, block: Block, around: i32): bool {
  const left = columnOf(block.chart, block.first);
  const top = rowOf(block.chart, block.first);
  return anyHas(
    bytes,
    bits,
    block.chart,
    left - around,
    top - around,
    left + block.width + around,
    top + block.height + around,
  );
}

/** Focuses on a block's surroundings. False if no surface lies in it. */
export function focusOnBlock(block: Block): bool {
  let least = splat(Infinity);
  let most = splat(-Infinity);
  let face = -1;
  for (let y = 0; y < block.height; y++) {
    for (let texel = block.first + y * block.stride, end = texel + block.width; texel < end; texel++) {
      if (texels.faces[texel] < 0) continue;
      face = texels.faces[texel];
      least = lower(least, texels.origins[texel]);
      most = upper(most, texels.origins[texel]);
    }
  }
  someFace = face;
  if (face < 0) return false;
  const reach = splat(NEARBY * charts.texelSize[block.chart] + 4 * marginOf(face >> 1));
  low = sub(least, reach);
  high = add(most, reach);
  focusOn(low, high);
  return true;
}

// What lies around a block.
/** It is flat, with nothing else on it or within a texel over it, and nothing stands near its chart's border. */
export const BARE = 0;
/** The same, but something stands just beyond that border. */
export const WALLED = 1;
export const CLUTTERED = 2;

/** Of the block in focus, with the texels around it. */
export function surveyBlock(block: Block): i32 {
  const chart = block.chart;
  const own = someFace >> 1;
  const plane = planeOf(someFace);
  const point = cornerOf(own, 0);
  const margin = marginOf(own);
  const depth = charts.texelSize[chart] + 2 * margin;
  // From an offset to columns, rows and height, in the lanes of a product with these.
  const across = chartAxis(own, 0);
  const down = chartAxis(own, 1);
  const volume = dot(cross(across, down), plane);
  const toColumns = scale(cross(down, plane), 1 / volume);
  const toRows = scale(cross(plane, across), 1 / volume);
  const xs = vector(xOf(toColumns), xOf(toRows), xOf(plane));
  const ys = vector(yOf(toColumns), yOf(toRows), yOf(plane));
  const zs = vector(zOf(toColumns), zOf(toRows), zOf(plane));
  const start = vector(columnOf(chart, block.first) as f32, rowOf(chart, block.first) as f32, 0);
  const end = add(start, vector(block.width as f32, block.height as f32, 0));
  const chartEnd = vector(charts.width[chart] as f32, charts.height[chart] as f32, 0);
  // A chart ends at the middles of its outer texels, or within its only one; its neighbours start there.
  const rim = v128.bitselect(splat(0.51), splat(0.26), f32x4.gt(chartEnd, splat(1)));
  const first = sub(upper(sub(start, splat(1)), rim), chartPoint(own, 0, 0));
  const last = sub(lower(add(end, splat(1)), sub(chartEnd, rim)), chartPoint(own, 0, 0));
  findOverlaps(low, high, point, plane, -depth, depth);
  let verdict = BARE;
  for (let count = 0, triangle = nextOverlap(); triangle >= 0; triangle = nextOverlap()) {
    if (++count > MAX_NEARBY) return CLUTTERED;
    const a = dotFour(sub(cornerOf(triangle, 0), point), xs, ys, zs);
    const b = dotFour(sub(cornerOf(triangle, 1), point), xs, ys, zs);
    const c = dotFour(sub(cornerOf(triangle, 2), point), xs, ys, zs);
    const least = lower(a, lower(b, c));
    const most = upper(a, upper(b, c));
    const gaps = upper(sub(least, last), sub(first, most));
    const gap = max(xOf(gaps), yOf(gaps));
    const rises = zOf(most) > margin / 2;
    if (gap > 0) verdict |= (rises && gap < 1.1) as i32;
    else if (rises) return CLUTTERED;
    else if (charts.ofFace[2 * triangle + (someFace & 1)] === chart) {
      if (zOf(least) < -margin / 2 || triangles.surface[triangle] !== triangles.surface[own]) return CLUTTERED;
    } else if (zOf(most) > -3 * margin && abs(dot(triangles.planes[triangle], plane)) > 0.99) return CLUTTERED;
  }
  return verdict;
}
