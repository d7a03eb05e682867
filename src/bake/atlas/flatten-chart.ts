import { add, dot, normalize, scale, tangentsOf, type UnitVector, type Vector } from '../../model/geometry/vector.js';
import { coverCells, uvArea } from './overlap.js';
import { areaOf, type Island, moveUvs, type Sheet, uvBounds } from './sheet.js';
import { nextEdge } from './topology.js';

/** A chart that fills less of its rectangle than this is cut in two, if that saves room. */
const SPARSE_FILL = 0.4;
const SPARSE_TEXELS = 1024;
/** The most cells in the grid that finds overlaps. */
const OVERLAP_CELLS = 2 ** 22;

function planeOf({ planes }: Sheet, triangle: number): Vector {
  return [planes[4 * triangle], planes[4 * triangle + 1], planes[4 * triangle + 2]];
}

/** The least cosine between `direction` and the triangles' normals. */
function leastCosine({ planes }: Sheet, triangles: Int32Array, direction: Vector): number {
  let least = 1;
  for (let i = 0; i < triangles.length; i++) {
    const at = 4 * triangles[i];
    least = Math.min(least, planes[at] * direction[0] + planes[at + 1] * direction[1] + planes[at + 2] * direction[2]);
  }
  return least;
}

/** Writes the triangles' corners to `sheet.uvs`, in texels along two axes from the first corner. */
function project(sheet: Sheet, triangles: Int32Array, u: Vector, v: Vector): void {
  const { positions, indices, uvs } = sheet;
  const texelSize = sheet.texelSizes[triangles[0]];
  const origin = 4 * indices[3 * triangles[0]];
  for (let i = 0; i < triangles.length; i++) {
    for (let corner = 3 * triangles[i], end = corner + 3; corner < end; corner++) {
      const at = 4 * indices[corner];
      const x = positions[at] - positions[origin];
      const y = positions[at + 1] - positions[origin + 1];
      const z = positions[at + 2] - positions[origin + 2];
      uvs[2 * corner] = (x * u[0] + y * u[1] + z * u[2]) / texelSize;
      uvs[2 * corner + 1] = (x * v[0] + y * v[1] + z * v[2]) / texelSize;
    }
  }
}

/**
 * Moves triangles that lie over an earlier one, as on a spiral ramp, to the end of the list, and returns how many
 * are left before them.
 */
export function removeOverlaps(sheet: Sheet, triangles: Int32Array): number {
  const normal = planeOf(sheet, triangles[0]) as UnitVector;
  if (triangles.length < 4 || leastCosine(sheet, triangles, normal) > 1 - 1e-6) return triangles.length;
  project(sheet, triangles, ...tangentsOf(normal));
  const [left, right, top, bottom] = uvBounds(sheet.uvs, triangles);
  const zoom = Math.min(1, Math.sqrt(OVERLAP_CELLS / ((right - left) * (bottom - top))));
  moveUvs(sheet.uvs, triangles, [zoom, -left * zoom, zoom, -top * zoom]);
  const width = Math.ceil((right - left) * zoom) + 1;
  const depths = new Float32Array(width * (Math.ceil((bottom - top) * zoom) + 1)).fill(Number.NaN);
  const { positions: p, indices } = sheet;
  const depthOf = (corner: number): number =>
    p[4 * indices[corner]] * normal[0] +
    p[4 * indices[corner] + 1] * normal[1] +
    p[4 * indices[corner] + 2] * normal[2];
  const removed: number[] = [];
  let kept = 0;
  let triangle = 0;
  let overlaps = false;
  const visit = (cell: number, u: number, v: number): void => {
    const depth = (1 - u - v) * depthOf(3 * triangle) + u * depthOf(3 * triangle + 1) + v * depthOf(3 * triangle + 2);
    if (Math.abs(depths[cell] - depth) > sheet.texelSizes[triangle] / 2) overlaps = true;
    else depths[cell] = depth;
  };
  for (let i = 0; i < triangles.length; i++) {
    triangle = triangles[i];
    overlaps = false;
    coverCells(sheet.uvs, 6 * triangle, width, visit);
    if (overlaps) removed.push(triangle);
    else triangles[kept++] = triangle;
  }
  triangles.set(removed, kept);
  return kept;
}

/** The direction to look at the triangles from: their mean normal, unless that would squash one of them. */
function viewNormal(sheet: Sheet, triangles: Int32Array): UnitVector {
  const first = planeOf(sheet, triangles[0]) as UnitVector;
  const spread = leastCosine(sheet, triangles, first);
  const sum: [number, number, number] = [0, 0, 0];
  for (let i = 0; i < triangles.length; i++) {
    for (let axis = 0; axis < 3; axis++) sum[axis] += sheet.planes[4 * triangles[i] + axis] * sheet.areas[triangles[i]];
  }
  const mean = normalize(sum);
  return leastCosine(sheet, triangles, mean) > Math.min(0.6, spread) ? mean : first;
}

/** Turns of the axes to try on a curved chart, as cosines and sines. */
const SLANTS = [1, 2, 3].map((eighths) => [Math.cos((eighths * Math.PI) / 8), Math.sin((eighths * Math.PI) / 8)]);

/** The tightest rectangle so far: the cosine and sine of its long side, and its area. */
const best = new Float64Array(3);

/** Tries the rectangle around the projected triangles that has a side along (x, y). */
function tryRectangle({ uvs }: Sheet, triangles: Int32Array, x: number, y: number): void {
  const cos = x / Math.sqrt(x * x + y * y);
  const sin = y / Math.sqrt(x * x + y * y);
  let left = Infinity;
  let right = -Infinity;
  let top = Infinity;
  let bottom = -Infinity;
  for (let i = 0; i < triangles.length; i++) {
    for (let at = 6 * triangles[i], end = at + 6; at < end; at += 2) {
      const u = uvs[at] * cos + uvs[at + 1] * sin;
      const v = uvs[at + 1] * cos - uvs[at] * sin;
      left = Math.min(left, u);
      right = Math.max(right, u);
      top = Math.min(top, v);
      bottom = Math.max(bottom, v);
    }
  }
  const area = (right - left + 1) * (bottom - top + 1);
  if (!(area < 0.999 * best[2])) return;
  const upright = right - left < bottom - top;
  best[0] = upright ? -sin : cos;
  best[1] = upright ? cos : sin;
  best[2] = area;
}

/** Projects the triangles into a tight rectangle, with its long side along u. The first is the largest, so its sides are tried. */
function orient(sheet: Sheet, triangles: Int32Array): void {
  const { uvs } = sheet;
  const normal = viewNormal(sheet, triangles);
  const axes = tangentsOf(normal);
  project(sheet, triangles, axes[0], axes[1]);
  best[2] = Infinity;
  tryRectangle(sheet, triangles, 1, 0);
  for (let from = 3 * triangles[0]; from < 3 * triangles[0] + 3; from++) {
    const to = nextEdge(from);
    tryRectangle(sheet, triangles, uvs[2 * to] - uvs[2 * from], uvs[2 * to + 1] - uvs[2 * from + 1]);
  }
  if (dot(normal, planeOf(sheet, triangles[0])) < 1 - 1e-6)
    for (const [cos, sin] of SLANTS) tryRectangle(sheet, triangles, cos, sin);
  const cos = best[0];
  const sin = best[1];
  if (cos === 1) return;
  const across = add(scale(axes[0], cos), scale(axes[1], sin));
  project(sheet, triangles, across, add(scale(axes[1], cos), scale(axes[0], -sin)));
}

/**
 * Texels across an extent, and the factor and shift that fit it to them. The chart's bounds run through the centres
 * of its outer texels, so bilinear filtering needs nothing beyond them. A hairline gets a single row.
 */
function fitAxis(low: number, high: number, stretch: number): { size: number; factor: number; shift: number } {
  const extent = Math.max(high - low, 1e-20);
  const wanted = extent * stretch;
  const steps = wanted < 0.5 ? 0 : Math.ceil(wanted - Math.min(0.3, 0.05 * wanted));
  const factor = (steps || 0.5) / extent;
  return { size: steps + 1, factor, shift: (steps ? 0.5 : 0.25) - low * factor };
}

function layOut(sheet: Sheet, triangles: Int32Array): Island {
  orient(sheet, triangles);
  const texelSize = sheet.texelSizes[triangles[0]];
  let projected = 0;
  for (let i = 0; i < triangles.length; i++) projected += uvArea(sheet.uvs, 6 * triangles[i]);
  // Projection shrinks a curved chart. This restores its mean density.
  const stretch = Math.min(1.3, Math.sqrt(areaOf(sheet, triangles) / projected) / texelSize);
  const bounds = uvBounds(sheet.uvs, triangles);
  const across = fitAxis(bounds[0], bounds[1], stretch);
  const down = fitAxis(bounds[2], bounds[3], stretch);
  moveUvs(sheet.uvs, triangles, [across.factor, across.shift, down.factor, down.shift]);
  return { triangles, width: across.size, height: down.size, texelSize };
}

/** Reorders an island's triangles into two runs, either side of the middle of its long side. */
function halve({ uvs }: Sheet, { triangles, width }: Island): Int32Array[] {
  const isLeft = (triangle: number): boolean =>
    uvs[6 * triangle] + uvs[6 * triangle + 2] + uvs[6 * triangle + 4] < 1.5 * width;
  const left = triangles.filter(isLeft);
  const right = triangles.filter((triangle) => !isLeft(triangle));
  triangles.set(left);
  triangles.set(right, left.length);
  const middle = left.length && right.length ? left.length : triangles.length >> 1;
  return [triangles.subarray(0, middle), triangles.subarray(middle)];
}

/** Lays nearly flat triangles out as one island, or as several if one would be too large or too empty. */
export function flattenChart(sheet: Sheet, triangles: Int32Array): Island[] {
  const whole = layOut(sheet, triangles);
  const room = whole.width * whole.height;
  const fits = Math.max(whole.width, whole.height) <= sheet.maxSize;
  const filled = areaOf(sheet, triangles) / whole.texelSize ** 2 + whole.width + whole.height;
  if (triangles.length === 1 || (fits && (room < SPARSE_TEXELS || filled > SPARSE_FILL * room))) return [whole];
  const original = triangles.slice();
  const parts = halve(sheet, whole).flatMap((half) => flattenChart(sheet, half));
  if (!fits || parts.reduce((sum, { width, height }) => sum + (width + 2) * (height + 2), 0) < 0.7 * room) return parts;
  triangles.set(original);
  return [layOut(sheet, triangles)];
}
