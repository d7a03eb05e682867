import type { Claims } from './claims.js';
import { seedOrder } from './grow-charts.js';
import { coverCells, uvArea } from './overlap.js';
import { areaOf, type Island, moveUvs, type Sheet, uvBounds } from './sheet.js';

/** The share of a mesh that may have no area in the layout, or lie over another part, before the layout is dropped. */
const TOLERATED = 0.002;
/** The side of the grid that finds overlaps, for a mesh of many triangles. */
const CHECK_SIZE = 512;
/** However small the mesh, its islands need a few texels each. */
const MIN_SIZE = 16;

/** Scales the layout evenly so that its longer side spans `size` texels, and returns its width and height. */
function scaleTo({ uvs }: Sheet, triangles: Int32Array, size: number): [number, number] {
  const [left, right, top, bottom] = uvBounds(uvs, triangles);
  const factor = (size - 1) / Math.max(right - left, bottom - top);
  moveUvs(uvs, triangles, [factor, 0.5 - left * factor, factor, 0.5 - top * factor]);
  return [right - left, bottom - top].map((extent) => Math.ceil(extent * factor - 1e-3) + 1) as [number, number];
}

function overlapShare(sheet: Sheet, width: number, height: number): number {
  const users = new Uint8Array(width * height);
  let covered = 0;
  let repeated = 0;
  const visit = (cell: number): void => {
    covered++;
    repeated += users[cell];
    users[cell] = 1;
  };
  for (let triangle = 0; triangle < sheet.count; triangle++) coverCells(sheet.uvs, 6 * triangle, width, visit);
  return repeated / covered;
}

/**
 * Scales the layout in `sheet.uvs` to the sheet's coarsest texel size, as one island. It leaves out triangles that need
 * finer texels, or that lie across a barrier from larger ones. If the layout is not usable, says why instead.
 */
export function keepLayout(sheet: Sheet, claims: Claims): Island | string {
  const texelSize = sheet.texelSizes.reduce((a, b) => Math.max(a, b));
  const triangles = new Int32Array(sheet.count).map((_, triangle) => triangle);
  const area = areaOf(sheet, triangles);
  const flat = triangles.filter((triangle) => !(uvArea(sheet.uvs, 6 * triangle) > 0));
  if (areaOf(sheet, flat) > TOLERATED * area) return 'have no area';
  const checkSize = Math.min(CHECK_SIZE, 64 + 8 * Math.ceil(Math.sqrt(sheet.count)));
  const [checkWidth, checkHeight] = scaleTo(sheet, triangles, checkSize);
  const covered = triangles.reduce((sum, triangle) => sum + uvArea(sheet.uvs, 6 * triangle), 0);
  if (!(covered > 0.01 * checkWidth * checkHeight)) return 'have almost no area';
  if (overlapShare(sheet, checkWidth, checkHeight) > TOLERATED) return 'overlap';
  const checkTexel = Math.sqrt(area / covered);
  const wanted = Math.ceil(((checkSize - 1) * checkTexel) / texelSize) + 1;
  if (wanted > 1.1 * sheet.maxSize) return 'need more than one atlas at this texel size';
  const size = Math.min(sheet.maxSize, Math.max(MIN_SIZE, wanted));
  const [width, height] = scaleTo(sheet, triangles, size);
  claims.startChart();
  const kept = seedOrder(sheet).filter(
    (triangle) => sheet.texelSizes[triangle] === texelSize && claims.claim(triangle),
  );
  return { triangles: kept.sort(), width, height, texelSize: (checkTexel * (checkSize - 1)) / (size - 1) };
}
