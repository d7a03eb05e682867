// Cuts each component into nearly flat charts, each grown outward from a seed triangle.
import { Ints } from '../../compute/arrays.kernel';
import { areaOf, vertexOf } from '../../compute/rays/surface.kernel';
import { triangles, vertices } from '../../compute/rays/tables.kernel';
import { dot, length, sub } from '../../compute/vector.kernel';
import { claim, FREE, orderSeeds } from './claims.kernel';
import { removeOverlaid } from './flatten.kernel';
import { keepLayout } from './supplied.kernel';
import { charts, components, density, edges, growth } from './tables.kernel';
import { bodyOf, nextEdge } from './topology.kernel';

/** A count of the triangles in flat-shaded components whose triangles are small on average. */
declare namespace faceting {
  const small: Ints;
}

/** A chart's faces lie within 44° of its first: just short of 45°, where so many models have faces. */
export const CONE: f32 = 0.71934;
/** Within 64° among small faces, once even creases of a radian between them go without a seam. */
const WIDE_CONE: f32 = 0.43837;
/** Faces and shading normals that agree this well count as the same. */
const SAME: f32 = 0.9995;
/** A crease is too fine to deserve a seam if its angle, times the narrower face's width in texels, is below this. */
const FINE: f32 = 0.1;
/** Past this many flat-shaded triangles of under `SMALL` texels each, wider creases between them go without, up to `WIDEST`. */
const MANY: f32 = 100_000;
const SMALL: f32 = 4;
const WIDEST: f32 = 2;

function texelsOf(triangle: i32): f32 {
  return areaOf(triangle) / (density.texelSizes[triangle] * density.texelSizes[triangle]);
}

/** @job For each component. */
export function countFacets(component: i32): void {
  const count = components.first[component + 1] - components.first[component];
  let texels: f32 = 0;
  for (let at = components.first[component]; at < components.first[component + 1]; at++) {
    const triangle = components.members[at];
    const turn = sub(vertices.normals[vertexOf(triangle, 0)], vertices.normals[vertexOf(triangle, 1)]);
    if (dot(turn, turn) > 2 - 2 * SAME) return;
    texels += texelsOf(triangle);
  }
  if (texels < SMALL * (count as f32)) atomic.add<i32>(faceting.small.slot(0), count);
}

/**
 * The least crease between two small faces that gets a seam. Each seam costs a border of texels,
 * and a field of faceted rocks would otherwise have a chart for every triangle.
 */
function smallCrease(): f32 {
  const excess = max<f32>(1, (faceting.small[0] as f32) / MANY);
  return min(WIDEST, FINE * excess * excess);
}

/** Whether light is smooth enough across an edge for one chart to hold both sides. */
function continues(edge: i32, other: i32): bool {
  const a = edge / 3;
  const b = other / 3;
  if (density.texelSizes[a] !== density.texelSizes[b] || triangles.surface[a] !== triangles.surface[b]) return false;
  const cosine = dot(triangles.planes[a], triangles.planes[b]);
  const from = triangles.indices[edge];
  if (cosine > SAME || dot(vertices.normals[from], vertices.normals[triangles.indices[nextEdge(other)]]) > SAME)
    return true;
  const least = max(texelsOf(a), texelsOf(b)) < SMALL ? smallCrease() : FINE;
  const span = length(sub(vertices.positions[triangles.indices[nextEdge(edge)]], vertices.positions[from]));
  return min(areaOf(a), areaOf(b)) * 2 * sqrt<f32>(2 - 2 * cosine) < least * density.texelSizes[a] * span;
}

/** @job For each triangle. */
export function joinEdges(triangle: i32): void {
  for (let corner = 0; corner < 3; corner++) {
    const other = edges.opposites[3 * triangle + corner];
    if (other >= 0 && continues(3 * triangle + corner, other)) growth.joins[triangle] |= 1 << (corner as u8);
  }
}

/** Lists a chart's triangles in `charts.order`, from `start`, and returns their end. */
function growChart(seed: i32, start: i32): i32 {
  const cone = smallCrease() > 1 && texelsOf(seed) < SMALL ? WIDE_CONE : CONE;
  claim(seed, seed);
  charts.order[start] = seed;
  let end = start + 1;
  for (let at = start; at < end; at++) {
    const triangle = charts.order[at];
    for (let joins = growth.joins[triangle] as i32; joins; joins &= joins - 1) {
      const other = edges.opposites[3 * triangle + ctz(joins)] / 3;
      if (growth.states[other] !== FREE || dot(triangles.planes[seed], triangles.planes[other]) < cone) continue;
      if (claim(seed, other)) charts.order[end++] = other;
    }
  }
  growth.ends[start] = removeOverlaid(start, end);
  return growth.ends[start];
}

function bodyOfComponent(component: i32): i32 {
  return bodyOf(components.members[components.first[component]]);
}

/** @job For each component: if it is the first of its body, grows all the charts of that. */
export function growCharts(component: i32): void {
  const body = bodyOfComponent(component);
  if (component > 0 && bodyOfComponent(component - 1) === body) return;
  let next = component + 1;
  while (next < components.count && bodyOfComponent(next) === body) next++;
  const start = components.first[component];
  const end = components.first[next];
  orderSeeds(start, end);
  // Triangles that were freed again, for lying over others, take a further round.
  for (let done = body < 0 ? keepLayout(start, end) : start; done < end; ) {
    for (let at = start; at < end; at++)
      if (growth.states[growth.seeds[at]] === FREE) done = growChart(growth.seeds[at], done);
  }
}
