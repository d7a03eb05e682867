// Finds the cells that may share their rays: near each other, on one smooth surface, and with nothing in between.
// They may be of different charts and meshes, which is why joints between those do not show.
import { isClear } from '../atlas/links';
import { isSensor } from '../atlas/texel';
import { Ints } from '../core/arrays';
import { neighbours, patches, texels, thread, tree } from '../core/data';
import { add, dot, length, normalize, splat, sub, wOf, xOf, yOf, zOf } from '../core/vector';
import { itemAt, setBox } from '../trace/build';
import { NODE_CHILDREN, NODE_HIGH } from '../trace/node';

/** The angle, in radians, at which two flat cells stop sharing. Curved cells allow more. */
const CREASE: f32 = 0.12;

function reachOf(cell: i32): f32 {
  return wOf(patches.centers[cell]) * neighbours.reach;
}

/** Job, for each cell. */
export function boundCell(cell: i32): void {
  const reach = splat(reachOf(cell));
  setBox(cell, sub(patches.centers[cell], reach), add(patches.centers[cell], reach));
}

/** 1 at the centre, falling smoothly to 0 where the squared distance reaches 1. */
export function bell(squared: f32): f32 {
  const rest = max<f32>(0, 1 - squared);
  return rest * rest;
}

/** How much two cells' distance lets them share, from 0 to 1. */
export function closeness(cell: i32, other: i32): f32 {
  const span = sub(patches.centers[other], patches.centers[cell]);
  const reach = reachOf(cell) + reachOf(other);
  return bell(dot(span, span) / (reach * reach));
}

/** How much two cells lie on one smooth surface, from 0 to 1. */
function affinity(cell: i32, other: i32): f32 {
  const normal = patches.normals[cell];
  const otherNormal = patches.normals[other];
  const turn = length(sub(normal, otherNormal)) / min<f32>(0.9, CREASE + 3 * (wOf(normal) + wOf(otherNormal)));
  const span = sub(patches.centers[other], patches.centers[cell]);
  const step =
    dot(span, normalize(add(normal, otherNormal))) /
    (0.15 * (wOf(patches.centers[cell]) + wOf(patches.centers[other])));
  return bell(turn * turn) * bell(step * step);
}

function consider(cell: i32, other: i32): void {
  const near = closeness(cell, other);
  if (other === cell || !(near > 0.002)) return;
  const alike = affinity(cell, other);
  const a = patches.anchors[cell];
  const b = patches.anchors[other];
  if (!(alike > 0.02) || isSensor(b)) return;
  const first = cell * neighbours.capacity;
  let slot = neighbours.counts[cell];
  if (slot === neighbours.capacity) {
    let weakest = near * alike;
    for (let i = 1; i < neighbours.capacity; i++) {
      const strength = closeness(cell, neighbours.cells[first + i]) * neighbours.affinities[first + i];
      if (strength < weakest) slot = i;
      weakest = min(weakest, strength);
    }
    if (slot === neighbours.capacity) return;
  }
  const together = texels.regions[a] === texels.regions[b];
  if (!together && !isClear(texels.origins[a], texels.faces[a], texels.origins[b], texels.faces[b])) return;
  neighbours.cells[first + slot] = other;
  neighbours.affinities[first + slot] = alike;
  neighbours.counts[cell] = max(neighbours.counts[cell], slot + 1);
}

function overlapping(node: usize, offset: i32, center: f32, reach: f32): v128 {
  const starts = f32x4.le(v128.load(node + offset), splat(center + reach));
  return v128.and(starts, f32x4.ge(v128.load(node + offset, NODE_HIGH), splat(center - reach)));
}

/** Job, for each cell. A cell is its own first neighbour. */
export function findNeighbours(cell: i32): void {
  neighbours.cells[cell * neighbours.capacity] = cell;
  neighbours.affinities[cell * neighbours.capacity] = 1;
  neighbours.counts[cell] = 1;
  if (isSensor(patches.anchors[cell])) return;
  const center = patches.centers[cell];
  const reach = reachOf(cell);
  const pending = changetype<Ints>(thread.work);
  pending[0] = 0;
  for (let count = 1; count > 0; ) {
    const reference = pending[--count];
    if (reference < 0) {
      for (let at = tree.leafRanges[2 * ~reference]; at < tree.leafRanges[2 * ~reference + 1]; at++)
        consider(cell, itemAt(at));
      continue;
    }
    const node = tree.nodes.address(reference);
    const flat = v128.and(overlapping(node, 0, xOf(center), reach), overlapping(node, 16, yOf(center), reach));
    for (let hits = i32x4.bitmask(v128.and(flat, overlapping(node, 32, zOf(center), reach))); hits; hits &= hits - 1) {
      pending[count++] = load<i32>(node + ctz(hits) * 4, NODE_CHILDREN);
    }
  }
}
