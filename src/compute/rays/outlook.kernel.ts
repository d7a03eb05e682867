// Rays that leave one small piece of surface all come down the hierarchy the same way. An outlook does that once for
// them: it lists the boxes in front of the surface, and packs them by distance into shells, which are nodes of the
// thread's own. A ray takes the shells from the nearest outward, and so never sees those beyond its hit.

import { Ints, reserve } from '../arrays.kernel';
import { allX, allY, allZ, dot, dotFour, dots, splat, sub, upper, withW, wOf, xOf, yOf, zOf } from '../vector.kernel';
import { clearChild, copyChild, ownNode } from './focus.kernel';
import {
  LEAF_CORNER,
  laneBits,
  leafAt,
  NODE_AXIS,
  NODE_CHILDREN,
  NODE_HIGH,
  NODE_SLABS,
  NODE_WIDTH,
  SHELLS,
} from './node.kernel';
import { NO_KEY, SLOT_BITS, setFrame, stepTo } from './steps.kernel';
import { bvh } from './tables.kernel';

/** Among the thread's own nodes. The outlook's children are the shells. */
const OUTLOOK = 1;
const FIRST_SHELL = 2;
const MAX_BOXES = SHELLS * NODE_WIDTH;
/** A key is the bits of a box's squared distance, with the last of them replaced by its number. */
const NUMBER_BITS = 63;

// The corners of the box that rays start in, and the plane that they start above.
let nearLow: v128 = splat(0);
let nearHigh: v128 = splat(0);
let ground: v128 = splat(0);
/** For each box: its place in `bvh.nodes`, and its key. */
const places = reserve<i32>(MAX_BOXES);
const keys = reserve<i32>(MAX_BOXES + 4);
let boxCount: i32 = 0;
/** The places of the boxes that touch the rays' own, and are still to be opened. */
const touching = reserve<i32>(MAX_BOXES);
let touchingCount: i32 = 0;
const distances = reserve<i32>(NODE_WIDTH);
/** As a ray's frame would hold them once it has gone to the first. */
const shellKeys = reserve<i32>(NODE_WIDTH);
let shellCount: i32 = 0;

function gapAlong(planes: usize, low: v128, high: v128): v128 {
  return upper(splat(0), upper(sub(v128.load(planes), high), sub(low, v128.load(planes, NODE_HIGH))));
}

/** Stores the squared distances of four boxes, and tells which of them rise above the plane. @inline */
function measureBoxes(boxes: usize, result: usize): v128 {
  const x = gapAlong(boxes, allX(nearLow), allX(nearHigh));
  const y = gapAlong(boxes + NODE_AXIS, allY(nearLow), allY(nearHigh));
  const z = gapAlong(boxes + 2 * NODE_AXIS, allZ(nearLow), allZ(nearHigh));
  v128.store(result, dots(x, y, z, x, y, z));
  const top = dotFour(
    ground,
    v128.load(boxes + select(NODE_HIGH, 0, xOf(ground) > 0)),
    v128.load(boxes + select(NODE_HIGH, 0, yOf(ground) > 0), NODE_AXIS),
    v128.load(boxes + select(NODE_HIGH, 0, zOf(ground) > 0), 2 * NODE_AXIS),
  );
  return f32x4.gt(top, splat(wOf(ground)));
}

function risesAbove(leaf: usize, plane: v128): bool {
  let above = i32x4.splat(0);
  for (let corner = leaf; corner < leaf + 3 * LEAF_CORNER; corner += LEAF_CORNER) {
    const heights = dotFour(plane, v128.load(corner), v128.load(corner, 16), v128.load(corner, 32));
    above = v128.or(above, f32x4.gt(heights, splat(wOf(plane))));
  }
  return v128.any_true(above);
}

/** @inline */
function listBox(place: i32, distance: i32): void {
  places[boxCount] = place;
  keys[boxCount] = (distance & ~NUMBER_BITS) | boxCount;
  boxCount++;
}

function openNode(reference: i32): void {
  const node = bvh.nodes.address(reference);
  let shown = laneBits(measureBoxes(node, distances.slot(0)), measureBoxes(node + 16, distances.slot(4)));
  for (; shown; shown &= shown - 1) {
    const slot = (ctz(shown) >> 3) as i32;
    if (distances[slot] > 0) listBox(reference + 4 * slot, distances[slot]);
    else touching[touchingCount++] = reference + 4 * slot;
  }
}

/** How many keys are less than this one. Counting is quicker than sorting, as it has no branch to guess. @inline */
function rankOf(key: i32): i32 {
  let less = i32x4.splat(0);
  for (let i = 0; i < boxCount; i += 4)
    less = i32x4.sub(less, i32x4.lt_s(v128.load(keys.address(i)), i32x4.splat(key)));
  less = i32x4.add(less, i32x4.shuffle(less, less, 2, 3, 0, 1));
  return i32x4.extract_lane(less, 0) + i32x4.extract_lane(less, 1);
}

function packShells(): void {
  shellCount = (boxCount + NODE_WIDTH - 1) / NODE_WIDTH;
  for (let shell = 0; shell < NODE_WIDTH; shell++) shellKeys[shell] = NO_KEY;
  v128.store(keys.slot(boxCount), i32x4.splat(i32.MAX_VALUE));
  for (let box = 0; box < shellCount * NODE_WIDTH; box++) {
    const rank = box < boxCount ? rankOf(keys[box]) : box;
    const shell = ownNode(FIRST_SHELL + (rank >> 3));
    const child = bvh.nodes.slot(shell + 4 * (rank & 7));
    if (box < boxCount) copyChild(bvh.nodes.address(places[box]), child);
    else clearChild(child);
    if (rank & 7 || rank === 0) continue;
    const distance: f32 = 0.9999 * sqrt(reinterpret<f32>(keys[box] & ~NUMBER_BITS));
    shellKeys[rank >> 3] = (reinterpret<i32>(distance) & ~SLOT_BITS) | (rank >> 3);
    store<i32>(bvh.nodes.slot(ownNode(OUTLOOK) + 4 * (rank >> 3)), shell, NODE_CHILDREN);
  }
}

/**
 * Speeds up the rays that start within a box and above a plane, and do not head down toward that, until `dropOutlook`.
 * The plane is a unit normal and its offset. It changes nothing that they find.
 */
export function lookOut(low: v128, high: v128, plane: v128): void {
  shellCount = boxCount = touchingCount = 0;
  if (load<i32>(bvh.nodes.address(0), NODE_SLABS)) return;
  nearLow = withW(low, 0);
  nearHigh = withW(high, Infinity);
  ground = plane;
  openNode(0);
  while (touchingCount > 0) {
    const place = touching[--touchingCount];
    const child = load<i32>(bvh.nodes.address(place), NODE_CHILDREN);
    if (child < 0) {
      if (risesAbove(leafAt(~child), plane)) listBox(place, 0);
    } else if (boxCount + touchingCount + NODE_WIDTH > MAX_BOXES || load<i32>(bvh.nodes.address(child), NODE_SLABS))
      listBox(place, 0);
    else openNode(child);
  }
  packShells();
}

/** An item that looks out must call this before it ends. */
export function dropOutlook(): void {
  shellCount = 0;
}

/** @inline */
function serves(origin: v128, direction: v128): bool {
  if (shellCount === 0) return false;
  const start = withW(origin, min(dot(direction, ground), dot(origin, ground) - wOf(ground)));
  return i32x4.all_true(v128.and(f32x4.le(nearLow, start), f32x4.le(start, nearHigh)));
}

/** The shell that a ray takes first: past the last, unless the outlook serves it. @inline */
export function firstShellFor(origin: v128, direction: v128): i32 {
  return serves(origin, direction) ? 0 : SHELLS;
}

/** @inline */
export function shellAt(shell: i32): i32 {
  return ownNode(FIRST_SHELL + shell);
}

/** Whether there is such a shell, and no further off than the bits of a distance: 1 or 0, with no branch. @inline */
export function isShellWithin(shell: i32, reach: u32): i32 {
  return ((shell < shellCount) as i32) & (((shellKeys[shell] as u32) <= (reach | SLOT_BITS)) as i32);
}

/** The first step of a ray whose frames begin at `frame`, if the outlook serves it; or else 0. @inline */
export function stepOut(origin: v128, direction: v128, frame: i32, stride: i32): u64 {
  if (!serves(origin, direction)) return 0;
  setFrame(frame, ownNode(OUTLOOK), v128.load(shellKeys.address(0)), v128.load(shellKeys.address(4)));
  return stepTo(ownNode(FIRST_SHELL), frame + stride);
}

/** Lists the shells within a ray's `limit`, the nearest last, and gives how many: none unless the outlook serves it. @inline */
export function listShells(origin: v128, direction: v128, limit: f32, list: Ints): i32 {
  if (!serves(origin, direction)) return 0;
  let count = 1;
  while (count < shellCount && shellKeys[count] <= (reinterpret<i32>(limit) | SLOT_BITS)) count++;
  for (let shell = 0; shell < count; shell++) list[count - 1 - shell] = ownNode(FIRST_SHELL + shell);
  return count;
}
