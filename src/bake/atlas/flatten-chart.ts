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
function leastCosine({ planes }: Sheet, triangles: Int32Array, [x, y, z]: Vector): number {
  let least = 1;
  for (let i = 0; i < triangles.length; i++) {
    const at = 4 * triangles[i];
    least = Math.min(least, planes[at] * x + planes[at + 1] * y + planes[at + 2] * z);
  }
  return least;
}

/** Writes the triangles' corners to `sheet.uvs`, in texels along two axes from the first corner. */
function project(sheet: Sheet, triangles: Int32Array, [ux, uy, uz]: Vector, [vx, vy, vz]: Vector): void {
  const { positions, indices, uvs } = sheet;
  const texelSize = sheet.texelSizes[triangles[0]];
  const origin = 4 * indices[3 * triangles[0]];
  for (let i = 0; i < triangles.length; i++) {
    for (let corner = 3 * triangles[i], end = corner + 3; corner < end; corner++) {
      const at = 4 * indices[corner];
      const x = positions[at] - positions[origin];
      const y = positions[at + 1] - positions[origin + 1];
      const z = positions[at + 2] - positions[origin + 2];
      uvs[2 * corner] = (x * ux + y * uy + z * uz) / texelSize;
      uvs[2 * corner + 1] = (x * vx + y * vy + z * vz) / texelSize;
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
  const sum: [number, number, number] = [0, 0, 0];
  for (let i = 0; i < triangles.length; i++) {
    for (let axis = 0; axis < 3; axis++) sum[axis] += sheet.planes[4 * triangles[i] + axis] * sheet.areas[triangles[i]];
  }
  const mean = normalize(sum);
  const first = planeOf(sheet, triangles[0]) as UnitVector;
  return leastCosine(sheet, triangles, mean) > Math.min(0.6, leastCosine(sheet, triangles, first)) ? mean : first;
}

/** Angles that may give the projected triangles a tight rectangle: along the sides of the first and largest. */
function candidateAngles({ uvs }: Sheet, [first]: Int32Array, curved: boolean): number[] {
  const angles = [0, 1, 2].map((corner) => {
    const [from, to] = [2 * (3 * first + corner), 2 * nextEdge(3 * first + corner)];
    return Math.atan2(uvs[to + 1] - uvs[from + 1], uvs[to] - uvs[from]);
  });
  return [0, ...angles, ...(curved ? [Math.PI / 8, Math.PI / 4, (3 * Math.PI) / 8] : [])];
}

/** The sides of the rectangle around the projected triangles, turned by `angle`. */
function extents({ uvs }: Sheet, triangles: Int32Array, angle: number): [number, number] {
  const cos = Math.cos(angle);
  const sin = Math.sin(angle);
  let left = Infinity;
  let right = -Infinity;
  let top = Infinity;
  let bottom = -Infinity;
  for (let i = 0; i < triangles.length; i++) {
    for (let at = 6 * triangles[i], end = at + 6; at < end; at += 2) {
      const u = uvs[at] * cos + uvs[at + 1] * sin;
      const v = uvs[at + 1] * cos - uvs[at] * sin;
      if (u < left) left = u;
      if (u > right) right = u;
      if (v < top) top = v;
      if (v > bottom) bottom = v;
    }
  }
  return [right - left, bottom - top];
}

/** Projects the triangles into their tightest rectangle, with its long side along u. */
function orient(sheet: Sheet, triangles: Int32Array): void {
  const normal = viewNormal(sheet, triangles);
  const [tangent, bitangent] = tangentsOf(normal);
  project(sheet, triangles, tangent, bitangent);
  let best = { angle: 0, area: Infinity };
  for (const angle of candidateAngles(sheet, triangles, dot(normal, planeOf(sheet, triangles[0])) < 1 - 1e-6)) {
    const [width, height] = extents(sheet, triangles, angle);
    const area = (width + 1) * (height + 1);
    if (area < 0.999 * best.area) best = { angle: width < height ? angle + Math.PI / 2 : angle, area };
  }
  const [cos, sin] = [Math.cos(best.angle), Math.sin(best.angle)];
  project(
    sheet,
    triangles,
    add(scale(tangent, cos), scale(bitangent, sin)),
    add(scale(bitangent, cos), scale(tangent, -sin)),
  );
}

/**
 * Texels across an extent, and the scale and shift that fit it to them. The chart's bounds run through the centres
 * of its outer texels, so bilinear filtering needs nothing beyond them. A hairline gets a single row.
 */
function fitAxis(low: number, high: number, stretch: number): [size: number, scale: number, shift: number] {
  const extent = Math.max(high - low, 1e-20);
  const wanted = extent * stretch;
  const steps = wanted < 0.5 ? 0 : Math.ceil(wanted - Math.min(0.3, 0.05 * wanted));
  const factor = (steps || 0.5) / extent;
  return [steps + 1, factor, (steps ? 0.5 : 0.25) - low * factor];
}

function layOut(sheet: Sheet, triangles: Int32Array): Island {
  orient(sheet, triangles);
  const texelSize = sheet.texelSizes[triangles[0]];
  let projected = 0;
  for (let i = 0; i < triangles.length; i++) projected += uvArea(sheet.uvs, 6 * triangles[i]);
  // Projection shrinks a curved chart. This restores its mean density.
  const stretch = Math.min(1.3, Math.sqrt(areaOf(sheet, triangles) / projected) / texelSize);
  const [left, right, top, bottom] = uvBounds(sheet.uvs, triangles);
  const [width, scaleU, shiftU] = fitAxis(left, right, stretch);
  const [height, scaleV, shiftV] = fitAxis(top, bottom, stretch);
  moveUvs(sheet.uvs, triangles, [scaleU, shiftU, scaleV, shiftV]);
  return { triangles, width, height, texelSize };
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
