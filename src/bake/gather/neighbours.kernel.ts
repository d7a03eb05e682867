// Finds the cells that may share their rays: near each other, on one smooth surface, and with nothing in between.
// They may be of different charts and meshes, which is why joints between those do not show.

import { Ints, reserve, Vectors } from '../../compute/arrays.kernel';
import { itemAt, setBox } from '../../compute/rays/build.kernel';
import { firstChild, laneBits, meetsBox } from '../../compute/rays/node.kernel';
import { pointAt } from '../../compute/rays/surface.kernel';
import { tree, triangles } from '../../compute/rays/tables.kernel';
import {
  add,
  addScaled,
  bell,
  cross,
  dot,
  length,
  normalize,
  scale,
  splat,
  sub,
  tangentOf,
  withW,
  wOf,
  xOf,
} from '../../compute/vector.kernel';
import { isClear } from '../atlas/links.kernel';
import { charts, patches, texels } from '../atlas/tables.kernel';
import { chartAxis, isSensor, planeOf } from '../atlas/texel.kernel';
import { darknessOf } from './needs.kernel';
import { guidance, guide, NEIGHBOURS, neighbours, plan, shapes } from './tables.kernel';

/** The surface itself at each cell's anchor. The anchor's origin may lie well over that, on a sliver or under a decal. */
declare namespace ground {
  const points: Vectors;
  const planes: Vectors;
}

declare namespace sight {
  /** For each cell, a bit for each of its neighbours that it cannot see. The first bit means nothing. */
  const hidden: Ints;
}

/** Two cells are near when their distance is below this times the sum of their sizes. */
const REACH: f32 = 1.08;
/** The angle, in radians, at which two flat cells stop sharing. Curved cells allow more, up to the most. */
const CREASE: f32 = 0.16;
const MAX_TURN: f32 = 0.9;
/** The greatest step between two curved cells, as a share of their sizes. */
const STEP: f32 = 0.15;
/** Cells share half as much once the tiles show one to be this many times brighter, so that it spills no halo. */
const CONTRAST: f32 = 6;
/** In texels. */
const HEADROOM: f32 = 0.7;

/** Nodes of the tree that are still to be visited. */
const pending = reserve<i32>(512);
/** The low and high corners of the reach of the cell in hand. */
const box = reserve<v128>(2);

/** From a cell's centre to the corner of a box that holds its reach. */
function reachOf(cell: i32): v128 {
  const across = shapes.across[cell];
  const down = shapes.down[cell];
  const flat = addScaled(scale(f32x4.abs(across), wOf(across) * wOf(across)), f32x4.abs(down), wOf(down) * wOf(down));
  return scale(add(flat, splat(STEP * thicknessOf(cell))), REACH);
}

function thicknessOf(cell: i32): f32 {
  return min(wOf(shapes.across[cell]), wOf(shapes.down[cell]));
}

/** One of a cell's axes: its direction over its length, and its length, which is that of a bar of the same spread. */
function measureAxis(cell: i32, direction: v128, texelSize: f32): v128 {
  let spread: f32 = 0;
  for (let at = patches.first[cell]; at < patches.first[cell + 1]; at++) {
    const along = dot(sub(texels.origins[patches.members[at]], patches.centers[cell]), direction);
    spread += along * along * texels.weights[patches.members[at]];
  }
  const size = sqrt((spread * 12) / patches.weights[cell] + texelSize * texelSize);
  return withW(scale(direction, 1 / size), size);
}

/**
 * @job For each cell. One ray from a far brighter tile can swell its tile's solution, so that counts only as far as the
 * tile's own rays and the paths bear it out.
 */
export function foretellLevel(cell: i32): void {
  const tile = guide.ofTexel[patches.anchors[cell]];
  const level: f32 = tile < 0 ? 0 : min(guidance.gathered[tile], 2 * xOf(plan.survey[tile]) + guidance.carried[tile]);
  shapes.levels[cell] = level + darknessOf(tile);
}

/** @job For each cell. A sensor's is a point. */
export function shapeCell(cell: i32): void {
  const anchor = patches.anchors[cell];
  const normal = patches.normals[cell];
  const size = isSensor(anchor) ? triangles.radius * 1e-6 : charts.texelSize[charts.ofFace[texels.faces[anchor]]];
  let down = isSensor(anchor) ? splat(0) : normalize(cross(normal, chartAxis(texels.faces[anchor] >> 1, 0)));
  if (length(down) < 0.5) down = tangentOf(normal);
  shapes.across[cell] = measureAxis(cell, cross(down, normal), size);
  shapes.down[cell] = measureAxis(cell, down, size);
  if (!isSensor(anchor)) {
    ground.points[cell] = pointAt(texels.faces[anchor] >> 1, texels.u[anchor], texels.v[anchor]);
    ground.planes[cell] = planeOf(texels.faces[anchor]);
  }
  setBox(cell, cell, sub(patches.centers[cell], reachOf(cell)), add(patches.centers[cell], reachOf(cell)));
}

/** A cell's size along a span, as a share of that span. */
function extentAlong(cell: i32, span: v128): f32 {
  const across = dot(span, shapes.across[cell]);
  const down = dot(span, shapes.down[cell]);
  return 1 / sqrt<f32>(across * across + down * down + 1e-12);
}

/** How much two cells lie on one smooth surface, from 0 to 1. */
function affinity(cell: i32, other: i32): f32 {
  const normal = patches.normals[cell];
  const otherNormal = patches.normals[other];
  const angle = length(sub(normal, otherNormal));
  const bend = wOf(normal) + wOf(otherNormal);
  const turn = angle / min(MAX_TURN, CREASE + 3 * bend);
  // Flat cells must lie in one plane: a poster is not the wall behind it. Shading normals may lean from that plane.
  const plane = ground.planes[cell];
  const otherPlane = ground.planes[other];
  const span = sub(ground.points[other], ground.points[cell]);
  const fold = length(sub(plane, otherPlane)) + bend + 1e-4;
  const allowed = min(STEP * (thicknessOf(cell) + thicknessOf(other)), length(span) * fold);
  const step = dot(span, normalize(add(plane, otherPlane))) / (allowed + triangles.radius * 4e-6);
  return bell(turn * turn) * bell(step * step);
}

/** Whether nothing stands between two texels, nor hangs low over the way, as a door does. */
function shareSpace(a: i32, b: i32): bool {
  const faceA = texels.faces[a];
  const faceB = texels.faces[b];
  const lift = HEADROOM * min(charts.texelSize[charts.ofFace[faceA]], charts.texelSize[charts.ofFace[faceB]]);
  return (
    (texels.regions[a] === texels.regions[b] || isClear(texels.origins[a], faceA, texels.origins[b], faceB)) &&
    isClear(
      addScaled(texels.origins[a], planeOf(faceA), lift),
      faceA,
      addScaled(texels.origins[b], planeOf(faceB), lift),
      faceB,
    )
  );
}

function consider(cell: i32, other: i32): void {
  if (other === cell || dot(patches.normals[cell], patches.normals[other]) < 1 - (MAX_TURN * MAX_TURN) / 2) return;
  const span = sub(patches.centers[other], patches.centers[cell]);
  const reach = (extentAlong(cell, span) + extentAlong(other, span)) * REACH;
  if (reach < 1.02) return;
  const alike: f32 = isSensor(patches.anchors[other]) ? 0 : affinity(cell, other);
  if (!(alike > 0.02)) return;
  const contrast =
    max(shapes.levels[cell], shapes.levels[other]) / min(shapes.levels[cell], shapes.levels[other]) / CONTRAST;
  const kinship: f32 = alike / (contrast * contrast + 1);
  const weight = kinship * (bell(1 / (reach * reach)) + 1e-3) * min<f32>(1, patches.areas[other] / patches.areas[cell]);
  const first = cell * NEIGHBOURS;
  let slot = neighbours.counts[cell];
  if (slot === NEIGHBOURS) {
    slot = 1;
    for (let i = 2; i < NEIGHBOURS; i++) if (neighbours.weights[first + i] < neighbours.weights[first + slot]) slot = i;
    if (neighbours.weights[first + slot] >= weight) return;
  }
  neighbours.cells[first + slot] = other;
  neighbours.affinities[first + slot] = kinship;
  neighbours.weights[first + slot] = weight;
  neighbours.counts[cell] = max(neighbours.counts[cell], slot + 1);
}

/** @job For each cell: the cells that weigh most with it, in sight or not. A cell is its own first neighbour. */
export function listNeighbours(cell: i32): void {
  neighbours.cells[cell * NEIGHBOURS] = cell;
  neighbours.affinities[cell * NEIGHBOURS] = 1;
  neighbours.weights[cell * NEIGHBOURS] = 1;
  neighbours.counts[cell] = 1;
  if (isSensor(patches.anchors[cell])) return;
  const reach = reachOf(cell);
  box[0] = sub(patches.centers[cell], reach);
  box[1] = add(patches.centers[cell], reach);
  pending[0] = 0;
  for (let count = 1; count > 0; ) {
    const reference = pending[--count];
    if (reference < 0) {
      for (let at = tree.leafRanges[2 * ~reference]; at < tree.leafRanges[2 * ~reference + 1]; at++)
        consider(cell, itemAt(at));
      continue;
    }
    const node = tree.nodes.address(reference);
    let hits = laneBits(meetsBox(node, box.address(0)), meetsBox(node + 16, box.address(0)));
    for (; hits; hits &= hits - 1) pending[count++] = firstChild(node, hits);
  }
}

/** Where a cell lists another, or 0 if it does not. */
function slotOf(cell: i32, other: i32): i32 {
  let slot = neighbours.counts[cell] - 1;
  while (slot > 0 && neighbours.cells[cell * NEIGHBOURS + slot] !== other) slot--;
  return slot;
}

/** @job For each cell: marks the neighbours that are out of its sight. Of two that list each other, the first looks for both. */
export function sightNeighbours(cell: i32): void {
  for (let slot = 1; slot < neighbours.counts[cell]; slot++) {
    const other = neighbours.cells[cell * NEIGHBOURS + slot];
    if ((other < cell && slotOf(other, cell) > 0) || shareSpace(patches.anchors[cell], patches.anchors[other]))
      continue;
    atomic.or<i32>(sight.hidden.slot(cell), 1 << slot);
    atomic.or<i32>(sight.hidden.slot(other), 1 << slotOf(other, cell));
  }
}

/** @job For each cell. */
export function dropHiddenNeighbours(cell: i32): void {
  const first = cell * NEIGHBOURS;
  let count = 1;
  for (let slot = 1; slot < neighbours.counts[cell]; slot++) {
    if (sight.hidden[cell] & (1 << slot)) continue;
    neighbours.cells[first + count] = neighbours.cells[first + slot];
    neighbours.affinities[first + count] = neighbours.affinities[first + slot];
    neighbours.weights[first + count++] = neighbours.weights[first + slot];
  }
  neighbours.counts[cell] = count;
}
