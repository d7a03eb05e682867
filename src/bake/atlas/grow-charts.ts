import type { Claims } from './claims.js';
import { FINE, SMALL } from './creases.js';
import { flattenChart, removeOverlaps } from './flatten-chart.js';
import { scratchInts } from './scratch.js';
import { edgeLength, type Island, type Sheet } from './sheet.js';
import { cosineBetween, nextEdge } from './topology.js';

/** A chart's faces lie within this of its first: just short of 45°, where so many models have faces. */
const CONE = Math.cos((44 * Math.PI) / 180);
/** The same among small faces, once even creases of a radian between them go without a seam. */
const WIDE_CONE = Math.cos((64 * Math.PI) / 180);
/** Faces and shading normals that agree this well count as the same. */
const SAME = 0.9995;

const next = new Int32Array(257);
const float = new Float32Array(1);
const floatBits = new Uint32Array(float.buffer);

function exponentOf(area: number): number {
  float[0] = area;
  return floatBits[0] >>> 23;
}

/** Triangles from the largest to the smallest, to within a factor of two, so that walls seed charts before bevels. */
export function seedOrder({ areas, count }: Sheet): Int32Array {
  next.fill(0);
  for (let i = 0; i < count; i++) next[256 - exponentOf(areas[i])]++;
  for (let i = 1; i < next.length; i++) next[i] += next[i - 1];
  const order = scratchInts(count);
  for (let i = 0; i < count; i++) order[next[255 - exponentOf(areas[i])]++] = i;
  return order;
}

function isSmall({ areas, texelSizes }: Sheet, triangle: number): boolean {
  return areas[triangle] < SMALL * texelSizes[triangle] ** 2;
}

/** Whether light is smooth enough across an edge for one chart to hold both sides. */
function continues(sheet: Sheet, edge: number, other: number): boolean {
  const { planes, normals, indices, areas } = sheet;
  const a = (edge / 3) | 0;
  const b = (other / 3) | 0;
  if (cosineBetween(planes, a, b) > SAME) return true;
  if (cosineBetween(normals, indices[edge], indices[nextEdge(other)]) > SAME) return true;
  const turn = Math.sqrt(2 - 2 * cosineBetween(planes, a, b));
  const least = isSmall(sheet, a) && isSmall(sheet, b) ? sheet.smallCrease : FINE;
  return 2 * Math.min(areas[a], areas[b]) * turn < least * sheet.texelSizes[a] * edgeLength(sheet, edge);
}

/**
 * Cuts the triangles of a sheet that are not yet `taken` into nearly flat charts, each grown outward from a seed
 * triangle, and fills `sheet.uvs`.
 */
export function growCharts(sheet: Sheet, claims: Claims, taken: Uint8Array): Island[] {
  const { opposite, planes, texelSizes } = sheet;
  const queue = scratchInts(sheet.count);
  const islands: Island[] = [];
  let used = 0;
  for (let seeds = seedOrder(sheet); seeds.length > 0; seeds = seeds.filter((seed) => !taken[seed])) {
    for (let i = 0; i < seeds.length; i++) {
      const seed = seeds[i];
      if (taken[seed]) continue;
      taken[seed] = 1;
      claims.startChart();
      claims.claim(seed);
      queue[used] = seed;
      const cone = sheet.smallCrease > 1 && isSmall(sheet, seed) ? WIDE_CONE : CONE;
      let end = used + 1;
      for (let at = used; at < end; at++) {
        for (let edge = 3 * queue[at], last = edge + 3; edge < last; edge++) {
          const neighbour = (opposite[edge] / 3) | 0;
          if (opposite[edge] < 0 || taken[neighbour] || cosineBetween(planes, seed, neighbour) < cone) continue;
          if (texelSizes[neighbour] !== texelSizes[seed] || !continues(sheet, edge, opposite[edge])) continue;
          if (!claims.claim(neighbour)) continue;
          taken[neighbour] = 1;
          queue[end++] = neighbour;
        }
      }
      const grown = queue.subarray(used, end);
      const kept = removeOverlaps(sheet, grown);
      for (let at = kept; at < grown.length; at++) taken[grown[at]] = 0;
      for (const island of flattenChart(sheet, kept < grown.length ? grown.subarray(0, kept) : grown))
        islands.push(island);
      used += kept;
    }
  }
  return islands;
}
