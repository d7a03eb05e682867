import type { Geometry } from '../../compute/rays/bvh.js';
import type { Flanks } from './barriers.js';
import { Claims } from './claims.js';
import { growCharts } from './grow-charts.js';
import { createSheet, type Island, type Sheet } from './sheet.js';
import { keepLayout } from './supplied-uvs.js';
import { nextEdge } from './topology.js';
import { spanOf, type Unit } from './units.js';

/** What unwrapping finds for each triangle of the scene. */
export interface Unwrapping {
  /** Each corner's place in its chart, in texels. Supplied lightmap UVs come in here too. */
  uvs: Float32Array;
  /** The triangles, chart by chart. */
  order: Int32Array;
  /** Bit k is set if edge k lies on the border of its chart. */
  borders: Uint8Array;
  /** Whether it lies near a barrier. */
  flanked: Uint8Array;
}

export interface UnwrapInput {
  geometry: Geometry;
  unwrapping: Unwrapping;
  units: Unit[];
  /** For each triangle, in metres. */
  texelSizes: Float32Array;
  flanks: Flanks;
  maxSize: number;
  smallCrease: number;
}

export interface UnwrapOutput {
  /** Five numbers a chart: its start and end in `order`, its width and height, and its texel size. */
  rows: Float64Array;
  /** Surfaces whose supplied layout was dropped, and why. */
  rejected: { surface: number; reason: string }[];
}

function markBorders({ opposite, uvs }: Sheet, islands: Island[], borders: Uint8Array): void {
  const islandOf = new Int32Array(borders.length);
  islands.forEach(({ triangles }, island) => {
    for (let i = 0; i < triangles.length; i++) islandOf[triangles[i]] = island;
  });
  const meet = (a: number, b: number): boolean => uvs[2 * a] === uvs[2 * b] && uvs[2 * a + 1] === uvs[2 * b + 1];
  for (let edge = 0; edge < opposite.length; edge++) {
    const triangle = (edge / 3) | 0;
    const other = opposite[edge];
    const joined = other >= 0 && islandOf[(other / 3) | 0] === islandOf[triangle];
    if (!joined || !meet(edge, nextEdge(other)) || !meet(nextEdge(edge), other)) borders[triangle] |= 1 << (edge % 3);
  }
}

/** Gives each triangle of the units its place in a chart. It runs on a worker. */
export function unwrapUnits({ geometry, unwrapping, units, texelSizes, flanks, ...limits }: UnwrapInput): UnwrapOutput {
  const rows: number[] = [];
  const rejected: UnwrapOutput['rejected'] = [];
  const claims = new Claims(flanks);
  const unwrap = (unit: Unit): void => {
    const { firstSurface, endSurface, supplied } = unit;
    const span = spanOf(unit, geometry);
    const { firstTriangle: start, endTriangle: end } = span;
    if (start === end) return;
    const uvs = unwrapping.uvs.subarray(6 * start, 6 * end);
    const sheet = createSheet(geometry, span, { texelSizes: texelSizes.subarray(start, end), ...limits, uvs });
    claims.firstTriangle = start;
    const kept = supplied ? keepLayout(sheet, claims) : undefined;
    if (typeof kept === 'string') {
      rejected.push({ surface: firstSurface, reason: kept });
      for (let surface = firstSurface; surface < endSurface; surface++) {
        unwrap({ firstSurface: surface, endSurface: surface + 1, supplied: false });
      }
      return;
    }
    const taken = new Uint8Array(sheet.count);
    for (const triangle of kept?.triangles ?? []) taken[triangle] = 1;
    const islands = [...(kept ? [kept] : []), ...growCharts(sheet, claims, taken)];
    markBorders(sheet, islands, unwrapping.borders.subarray(start, end));
    let at = start;
    for (const { triangles, width, height, texelSize: size } of islands) {
      rows.push(at, at + triangles.length, width, height, size);
      for (let i = 0; i < triangles.length; i++) unwrapping.order[at++] = start + triangles[i];
    }
  };
  units.forEach(unwrap);
  return { rows: new Float64Array(rows), rejected };
}

export const UNWRAP_UNITS = { url: import.meta.url, run: unwrapUnits };
