// A bundle is packets of shadow rays that go down the hierarchy together, since they keep close all the way. Each box
// that their hull meets is tested against four rays at a time. Where few rays are left, and at leaves, each goes on alone.

import { reserve } from '../arrays.kernel';
import {
  add,
  allX,
  allY,
  allZ,
  dot,
  inverseOf,
  leastLane,
  lower,
  mul,
  splat,
  sub,
  upper,
  vector,
  xOf,
  yOf,
  zOf,
} from '../vector.kernel';
import { passedHue, tintShare } from './hit.kernel';
import { aimHull, meetsHull } from './hull.kernel';
import { aim, RAY_BYTES } from './intersect.kernel';
import {
  laneBits,
  laneOf,
  NODE_AXIS,
  NODE_CHILDREN,
  NODE_HIGH,
  NODE_SLABS,
  NODE_WIDTH,
  storeLanes,
} from './node.kernel';
import { MAX_PACKETS, Packet, packetAt } from './packets.kernel';
import { clearShelves, fetchPanes, shelvePanes } from './panes.kernel';
import { MAX_FRAMES } from './steps.kernel';
import { TINTS } from './surface.kernel';
import { bvh, materials } from './tables.kernel';
import { lastBlocker, passBelow } from './traverse.kernel';

/** So many rays are quicker alone. */
const FEW_RAYS = 6;
/** The `laneBits` of a whole packet. */
const ALL_FOUR = 0x01010101;

/** A packet's rays, as boxes are tested against them. */
@unmanaged
class Lines {
  x: v128;
  y: v128;
  z: v128;
  /** 1 over their spans. */
  inverseX: v128;
  inverseY: v128;
  inverseZ: v128;
  /** 1, or -1 for a ray that is done. */
  reach: v128;
  /** Whether each has its record yet. Many never come near a leaf. */
  aimed: v128;
}

const lines = reserve<u8>(MAX_PACKETS * offsetof<Lines>());
const records = reserve<u8>(4 * MAX_PACKETS * RAY_BYTES);
/** The low and high corners around the rays' starts, and then around their ends. */
const corners = reserve<v128>(4);
/** The boxes that wait: the place of each in `bvh.nodes`, and above that a bit for each packet that may meet it. */
const stack = reserve<u64>(MAX_FRAMES * NODE_WIDTH);
/** A bit for each packet that has a ray under way. */
let going: u32 = 0;
// Of the last box: the `laneBits` of each packet that was tested, and how many rays meet it.
const lanesMet = reserve<i32>(MAX_PACKETS);
let raysMet: i32 = 0;

/** @inline */
function linesAt(index: i32): Lines {
  return changetype<Lines>(lines.slot(index * offsetof<Lines>()));
}

/** Fills in the lines and the corners along one axis. */
function measureAlong(axis: i32, count: i32, center: f32): void {
  let low = splat(Infinity);
  let high = splat(-Infinity);
  let endLow = low;
  let endHigh = high;
  for (let i = 0; i < count; i++) {
    const from = changetype<usize>(packetAt(i)) + 16 * axis;
    const to = changetype<usize>(linesAt(i)) + 16 * axis;
    const start = add(v128.load(from), splat(center));
    const span = v128.load(from, offsetof<Packet>('spanX'));
    v128.store(to, start);
    v128.store(to, inverseOf(span), offsetof<Lines>('inverseX'));
    low = lower(low, start);
    high = upper(high, start);
    endLow = lower(endLow, add(start, span));
    endHigh = upper(endHigh, add(start, span));
  }
  const lane = corners.slot(0) + 4 * axis;
  store<f32>(lane, leastLane(low));
  store<f32>(lane, -leastLane(f32x4.neg(high)), 16);
  store<f32>(lane, leastLane(endLow), 32);
  store<f32>(lane, -leastLane(f32x4.neg(endHigh)), 48);
}

function beginBundle(count: i32, center: v128): void {
  measureAlong(0, count, xOf(center));
  measureAlong(1, count, yOf(center));
  measureAlong(2, count, zOf(center));
  aimHull(corners[0], corners[1], sub(corners[2], corners[0]), sub(corners[3], corners[1]));
  clearShelves();
  going = 0;
  for (let i = 0; i < count; i++) {
    const wanted = f32x4.ne(packetAt(i).passed, splat(0));
    linesAt(i).reach = v128.bitselect(splat(1), splat(-1), wanted);
    linesAt(i).aimed = splat(0);
    going |= (v128.any_true(wanted) as u32) << i;
  }
}

/** The `laneBits` of the lines that meet a box. As in `keysOf`, floats are compared as integers. @inline */
function meetLines(at: Lines, low: v128, high: v128): i32 {
  const ax = mul(sub(allX(low), at.x), at.inverseX);
  const bx = mul(sub(allX(high), at.x), at.inverseX);
  const ay = mul(sub(allY(low), at.y), at.inverseY);
  const by = mul(sub(allY(high), at.y), at.inverseY);
  const az = mul(sub(allZ(low), at.z), at.inverseZ);
  const bz = mul(sub(allZ(high), at.z), at.inverseZ);
  const entry = i32x4.max_s(i32x4.max_s(i32x4.min_s(ax, bx), i32x4.min_s(ay, by)), i32x4.min_s(az, bz));
  const exit = i32x4.min_s(i32x4.min_s(i32x4.max_s(ax, bx), i32x4.max_s(ay, by)), i32x4.max_s(az, bz));
  const met = i32x4.le_s(i32x4.max_s(entry, splat(0)), i32x4.min_s(exit, at.reach));
  return laneBits(met, met) as i32;
}

/** @inline */
function cornerAt(planes: usize): v128 {
  return vector(load<f32>(planes), load<f32>(planes, NODE_AXIS), load<f32>(planes, 2 * NODE_AXIS));
}

/** Those of some packets that meet a box. It sets `lanesMet` and `raysMet`. */
function meetBox(low: v128, high: v128, packets: u32): u32 {
  const lanes = lanesMet;
  let met: u32 = 0;
  let rays = 0;
  do {
    const i = ctz(packets) as i32;
    const bits = meetLines(linesAt(i), low, high);
    lanes[i] = bits;
    met |= ((bits !== 0) as u32) << i;
    rays += (bits * ALL_FOUR) >>> 24;
    packets &= packets - 1;
  } while (packets);
  raysMet = rays;
  return met;
}

/** Takes one ray through a node or a leaf, and tells whether that is the end of it. */
function stopsBelow(reference: i32, index: i32, lane: i32): bool {
  const packet = changetype<usize>(packetAt(index)) + 4 * lane;
  const line = changetype<usize>(linesAt(index)) + 4 * lane;
  if (load<f32>(line, offsetof<Lines>('reach')) < 0) return true;
  const ray = records.slot((4 * index + lane) * RAY_BYTES);
  if (!load<i32>(line, offsetof<Lines>('aimed'))) {
    store<i32>(line, 1, offsetof<Lines>('aimed'));
    const span = laneOf(packet + offsetof<Packet>('spanX'));
    const distance = sqrt(dot(span, span));
    aim(ray, laneOf(line), mul(span, splat(1 / distance)), distance);
  }
  fetchPanes(4 * index + lane);
  const share = passBelow(ray, reference) * load<f32>(packet, offsetof<Packet>('passed'));
  store<f32>(packet, share, offsetof<Packet>('passed'));
  shelvePanes(4 * index + lane);
  if (share > 0) return false;
  store<i32>(packet, lastBlocker, offsetof<Packet>('blockers'));
  store<f32>(line, -1, offsetof<Lines>('reach'));
  if (i32x4.all_true(f32x4.lt(linesAt(index).reach, splat(0)))) going &= ~(1 << index);
  return true;
}

/** Takes some packets to a box, and gives those that go on together into its node. */
function enterBox(box: usize, packets: u32): u32 {
  const reference = load<i32>(box, NODE_CHILDREN);
  const low = cornerAt(box);
  const high = cornerAt(box + NODE_HIGH);
  const isPlainNode = reference >= 0 && !load<i32>(bvh.nodes.address(reference), NODE_SLABS);
  // A packet's rays lie all over the bundle, so a box that all four meet is met by most.
  if (isPlainNode && meetLines(linesAt(ctz(packets)), low, high) === ALL_FOUR) return packets;
  let met = meetBox(low, high, packets);
  if (isPlainNode && raysMet > max(FEW_RAYS, popcnt(met) as i32)) return met;
  for (; met; met &= met - 1) {
    for (let lanes = lanesMet[ctz(met)]; lanes; lanes &= lanes - 1) stopsBelow(reference, ctz(met), ctz(lanes) >> 3);
  }
  return 0;
}

function descend(count: i32): void {
  // What stopped the last ray may be a whole wall.
  for (let ray = 0, misses = 0; lastBlocker >= 0 && misses < 2 && ray < 4 * count; ray++)
    misses = stopsBelow(~lastBlocker, ray >> 2, ray & 3) ? 0 : misses + 1;
  let top = 0;
  for (let node = 0, packets = going; going; ) {
    for (let met = packets ? meetsHull(bvh.nodes.address(node)) : 0; met; met &= met - 1)
      stack[top++] = ((packets as u64) << 32) | ((node + ((ctz(met) >> 1) as i32)) as u64);
    if (top === 0) return;
    const box = bvh.nodes.address(stack[--top] as i32);
    packets = ((stack[top] >> 32) as u32) & going;
    if (packets) packets = enterBox(box, packets);
    node = load<i32>(box, NODE_CHILDREN);
  }
}

function tintRay(ray: i32): void {
  const lane = changetype<usize>(packetAt(ray >> 2)) + 4 * (ray & 3);
  fetchPanes(ray);
  store<f32>(lane, tintShare(load<f32>(lane, offsetof<Packet>('passed')), Infinity), offsetof<Packet>('passed'));
  storeLanes(lane + offsetof<Packet>('red'), passedHue);
}

/** Traces packets whose starts are measured from `center`. */
export function traceBundle(count: i32, center: v128): void {
  beginBundle(count, center);
  descend(count);
  for (let ray = 0; materials.optics & TINTS && ray < 4 * count; ray++) tintRay(ray);
}
