// A wave is many rays that walk the hierarchy together. Each waits in a queue for its next kind of step, and each queue
// is one loop. So the processor has no branch to guess, and one ray's cache misses overlap the next one's.

import { reserve } from '../arrays.kernel';
import { yOf } from '../vector.kernel';
import { acceptHits, acceptPlainHit, shortOf } from './hit.kernel';
import { aim, faceOf, HIT, hitOf, RAY_BYTES, REACH, takeRay, testLeaf } from './intersect.kernel';
import { leafAt, SHELLS } from './node.kernel';
import { firstShellFor, isShellWithin, shellAt } from './outlook.kernel';
import { clearShelves, fetchPanes, shelvePanes, tintWithin } from './panes.kernel';
import { childToward, pieces, pieceU, pieceV, placeOnPiece } from './pieces.kernel';
import { FRAME_BYTES, frameOf, referenceOf, stepBack, stepDown, stepTo, WAVE } from './steps.kernel';
import { bvh, materials } from './tables.kernel';

// After a ray's own record come its chance, and what its last leaf test gave.
const CHANCE = RAY_BYTES;
const STRUCK = RAY_BYTES + 4;
const SHELL = RAY_BYTES + 8;
const RECORD_BYTES = 3 * FRAME_BYTES;
/** The rays' frames of one depth lie side by side. */
const STRIDE = WAVE * FRAME_BYTES;

// The queues of steps. One number holds all their ends, and these are the places of each one's 16 bits in it.
const AT_NODES: u64 = 0;
const AT_LEAVES: u64 = 16;
const GOING_BACK: u64 = 32;
const GOING_OUT: u64 = 48;
const QUEUE_BYTES: u64 = 8 * WAVE;
const EMPTY: u64 = (QUEUE_BYTES << AT_LEAVES) | ((2 * QUEUE_BYTES) << GOING_BACK) | ((3 * QUEUE_BYTES) << GOING_OUT);

const records = reserve<u8>(WAVE * RECORD_BYTES);
const queues = reserve<u8>(4 * (QUEUE_BYTES as i32));
/** The steps whose leaves have been hit. */
const struck = reserve<u64>(WAVE);
// The rays whose triangles are in pieces: each one's number, point, and node or piece; and those that are still at nodes.
const listed = reserve<i32>(WAVE);
const points = reserve<v128>(WAVE);
const nodes = reserve<i32>(WAVE);
const descending = reserve<i32>(WAVE);

/** @inline */
function rayAt(index: i32): usize {
  return records.slot(index * RECORD_BYTES);
}

/** @inline */
function rayOf(step: u64): usize {
  return records.slot((frameOf(step) & (STRIDE - 1)) * (RECORD_BYTES / FRAME_BYTES));
}

/** @inline */
function endOf(ends: u64, queue: u64): i32 {
  return ((ends >> queue) & 0xffff) as i32;
}

/** @inline */
function emptied(ends: u64, queue: u64): u64 {
  return ends ^ ((ends ^ EMPTY) & ((0xffff as u64) << queue));
}

/** Puts a step in its queue, and gives the queues' new ends. @inline */
function enqueue(ends: u64, step: u64): u64 {
  const queue = 16 * ((step >> 63) + 2 * ((step >> 32 === 0) as u64) + ((step < (STRIDE as u64)) as u64));
  store<u64>(queues.slot(endOf(ends, queue)), step);
  return ends + ((8 as u64) << queue);
}

/** Makes a ray of the next wave, as `nearestHit` takes it. @inline */
export function putRay(index: i32, origin: v128, direction: v128, limit: f32, chance: u32): void {
  const ray = rayAt(index);
  aim(ray, origin, direction, limit);
  store<u32>(ray + CHANCE, chance);
  const shell = firstShellFor(origin, direction);
  store<i32>(ray + SHELL, shell + 1);
  store<u64>(queues.slot(8 * index), stepTo(shell < SHELLS ? shellAt(shell) : 0, index * FRAME_BYTES));
}

/** Moves each step of a queue to the one that it is now for. The loops that take steps overlap better without this. @inline */
function requeue(ends: u64, queue: u64): u64 {
  const end = endOf(ends, queue);
  ends = emptied(ends, queue);
  for (let at = endOf(EMPTY, queue); at < end; at += 8) ends = enqueue(ends, load<u64>(queues.address(at)));
  return ends;
}

function openNodes(ends: u64): u64 {
  for (let at = endOf(EMPTY, AT_NODES), end = endOf(ends, AT_NODES); at < end; at += 8) {
    const step = load<u64>(queues.address(at));
    store<u64>(queues.slot(at), stepDown(rayOf(step), step, STRIDE, false));
  }
  return requeue(ends, AT_NODES);
}

function goBack(ends: u64): u64 {
  for (let at = endOf(EMPTY, GOING_BACK), end = endOf(ends, GOING_BACK); at < end; at += 8) {
    const step = load<u64>(queues.address(at));
    store<u64>(queues.slot(at), stepBack(rayOf(step), step, STRIDE));
  }
  return requeue(ends, GOING_BACK);
}

function goOut(ends: u64): u64 {
  let to = endOf(ends, AT_NODES);
  for (let at = endOf(EMPTY, GOING_OUT), end = endOf(ends, GOING_OUT); at < end; at += 8) {
    const step = load<u64>(queues.address(at));
    const ray = rayOf(step);
    const shell = load<i32>(ray + SHELL);
    store<i32>(ray + SHELL, shell + 1);
    store<u64>(queues.slot(to), stepTo(shellAt(shell), frameOf(step)));
    to += 8 * isShellWithin(shell, load<u32>(ray + REACH));
  }
  return emptied(emptied(ends, GOING_OUT), AT_NODES) + (to as u64);
}

/** Most hits need no more than this loop, which calls nothing. Gives how many steps are left in `struck`. */
function acceptPlain(count: i32): i32 {
  let left = 0;
  for (let i = 0; i < count; i++) {
    const step = struck[i];
    const ray = rayOf(step);
    takeRay(ray);
    const rest = acceptPlainHit(leafAt(~referenceOf(step)), load<i32>(ray + STRUCK));
    store<i32>(ray + STRUCK, rest);
    struck[left] = step;
    left += (rest !== 0) as i32;
  }
  return left;
}

function acceptAll(count: i32): void {
  for (let i = 0; i < count; i++) {
    const index = (frameOf(struck[i]) & (STRIDE - 1)) / FRAME_BYTES;
    const ray = rayAt(index);
    takeRay(ray);
    if (materials.porous) fetchPanes(index);
    acceptHits(leafAt(~referenceOf(struck[i])), load<i32>(ray + STRUCK), load<u32>(ray + CHANCE));
    if (materials.porous) shelvePanes(index);
  }
}

function testLeaves(ends: u64): u64 {
  const end = endOf(ends, AT_LEAVES);
  let count = 0;
  ends = emptied(ends, AT_LEAVES);
  for (let at = endOf(EMPTY, AT_LEAVES); at < end; at += 8) {
    const step = load<u64>(queues.address(at));
    struck[count] = step;
    const ray = rayOf(step);
    const hits = testLeaf(ray, leafAt(~referenceOf(step)), false);
    store<i32>(ray + STRUCK, hits);
    count += (hits !== 0) as i32;
    ends = enqueue(ends, stepTo(0, frameOf(step)));
  }
  acceptAll(acceptPlain(count));
  return ends;
}

/** Moves each hit on a triangle that is in pieces to its piece, as `settleHit` does. All go down their trees together. */
function settleHits(count: i32): void {
  for (let index = 0; index < count; index++) {
    const face = faceOf(waveHit(index));
    nodes[index] = pieces.roots[(face & ~(face >> 31)) >> 1] | (face >> 31);
  }
  let cut = 0;
  for (let index = 0; index < count; index++) {
    const node = nodes[index];
    nodes[cut] = node;
    listed[cut] = index;
    cut += (node >= 0) as i32;
  }
  for (let i = 0; i < cut; i++) {
    const hit = waveHit(listed[i]);
    takeRay(rayAt(listed[i]));
    points[i] = shortOf(faceOf(hit) >> 1, yOf(hit));
    descending[i] = i;
  }
  for (let left = cut; left > 0; ) {
    const end = left;
    left = 0;
    for (let at = 0; at < end; at++) {
      const i = descending[at];
      const child = childToward(nodes[i], points[i]);
      nodes[i] = child;
      descending[left] = i;
      left += (child >= 0) as i32;
    }
  }
  for (let i = 0; i < cut; i++) {
    const hit = waveHit(listed[i]);
    placeOnPiece(~nodes[i], points[i]);
    setWaveHit(listed[i], hitOf(2 * ~nodes[i] + (faceOf(hit) & 1), yOf(hit), pieceU, pieceV));
  }
}

/** Finds the nearest hits of the first so many rays. */
export function traceWave(count: i32): void {
  clearShelves();
  let ends = EMPTY + 8 * (count as u64);
  while (ends !== EMPTY) ends = goOut(goBack(testLeaves(openNodes(ends))));
  if (pieces.count > 0) settleHits(count);
}

/** As `hitOf` makes it. @inline */
export function waveHit(index: i32): v128 {
  return v128.load(rayAt(index) + HIT);
}

/** @inline */
export function setWaveHit(index: i32, hit: v128): void {
  v128.store(rayAt(index) + HIT, hit);
}

/** The colour of the panes that a ray has passed. */
export function waveTint(index: i32): v128 {
  fetchPanes(index);
  return tintWithin(faceOf(waveHit(index)) < 0 ? Infinity : yOf(waveHit(index)) - bvh.tieReach);
}
