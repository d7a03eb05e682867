// Shadow rays that start close together, four to a packet. Within a shaft they are tested against its list alone.

import { reserve } from '../arrays.kernel';
import { add, cross, dot, dotFour, mul, scale, splat, sub } from '../vector.kernel';
import { passedHue } from './hit.kernel';
import { LEAF_BYTES, LEAF_CORNER, LEAF_TRIANGLES, laneOf, SEE_THROUGH } from './node.kernel';
import { AT_BACK, AT_END, AT_FRONT, AT_START, doubts, occluders } from './shaft.kernel';
import { bvh } from './tables.kernel';
import { transmittanceAlong } from './traverse.kernel';

export const MAX_PACKETS = 32;
/** In `Packet.passed`: the ray must go through the hierarchy. */
const UNKNOWN: f32 = 2;

@unmanaged
export class Packet {
  /** Where the rays start, from a point near them all. */
  x: v128;
  y: v128;
  z: v128;
  /** From there to where they end. */
  spanX: v128;
  spanY: v128;
  spanZ: v128;
  /** Going in, 1 for a ray that is wanted and otherwise 0. Coming out, the share of its light that gets through. */
  passed: v128;
  /** What multiplies that share in each channel. */
  red: v128;
  green: v128;
  blue: v128;
  /** The start crossed with the span. */
  momentX: v128;
  momentY: v128;
  momentZ: v128;
  /** Whether each ray, as far as is known, meets the triangle in hand. */
  met: v128;
}

const packets = reserve<u8>(MAX_PACKETS * offsetof<Packet>());

export function packetAt(index: i32): Packet {
  return changetype<Packet>(packets.slot(index * offsetof<Packet>()));
}

export function storeLanes(address: usize, value: v128): void {
  v128.store32_lane(address, value, 0);
  v128.store32_lane(address + 16, value, 1);
  v128.store32_lane(address + 32, value, 2);
}

/** Plücker's test. The two triangles of an edge get the same numbers with opposite signs, so no ray slips between. */
function keepInside(a: v128, b: v128, origin: v128, count: i32): void {
  const edge = sub(b, a);
  const moment = cross(sub(scale(add(a, b), 0.5), origin), edge);
  // V8 keeps the sums above out of a loop only if it is sure to run.
  let i = 0;
  do {
    const packet = packetAt(i);
    const turn = dotFour(edge, packet.momentX, packet.momentY, packet.momentZ);
    const side = add(turn, dotFour(moment, packet.spanX, packet.spanY, packet.spanZ));
    packet.met = v128.and(packet.met, f32x4.ge(side, splat(0)));
  } while (++i < count);
}

function keepCrossing(a: v128, b: v128, c: v128, origin: v128, count: i32): void {
  const normal = cross(sub(a, c), sub(b, c));
  const height = splat(dot(normal, sub(origin, c)));
  let i = 0;
  do {
    const packet = packetAt(i);
    const start = add(height, dotFour(normal, packet.x, packet.y, packet.z));
    const end = add(start, dotFour(normal, packet.spanX, packet.spanY, packet.spanZ));
    packet.met = v128.and(packet.met, i32x4.lt_s(v128.xor(start, end), splat(0)));
  } while (++i < count);
}

/** Stops the rays that go in at one side of a leaf's triangle. Only what the shaft left in doubt is tested. */
function testTriangle(lane: usize, doubt: i32, front: bool, origin: v128, count: i32): void {
  const a = laneOf(lane);
  const b = laneOf(lane + LEAF_CORNER);
  const c = laneOf(lane + 2 * LEAF_CORNER);
  if (doubt & 1) keepInside(front ? a : c, front ? c : a, origin, count);
  if (doubt & 2) keepInside(front ? b : a, front ? a : b, origin, count);
  if (doubt & 4) keepInside(front ? c : b, front ? b : c, origin, count);
  if (doubt & (AT_START | AT_END)) keepCrossing(a, b, c, origin, count);
  const left = splat(load<i32>(lane, LEAF_TRIANGLES) & SEE_THROUGH ? UNKNOWN : 0);
  for (let i = 0; i < count; i++) {
    const packet = packetAt(i);
    packet.passed = v128.bitselect(left, packet.passed, packet.met);
    packet.met = f32x4.ne(packet.passed, splat(0));
  }
}

/**
 * Traces `count` packets, whose starts are measured from `origin`, against the occluders from `start` to `end`.
 * With no list, `end` is -1, and they meet the whole scene.
 */
export function tracePackets(origin: v128, count: i32, start: i32, end: i32): void {
  for (let i = 0; i < count && start < end; i++) {
    const packet = packetAt(i);
    packet.met = f32x4.ne(packet.passed, splat(0));
    packet.momentX = sub(mul(packet.y, packet.spanZ), mul(packet.z, packet.spanY));
    packet.momentY = sub(mul(packet.z, packet.spanX), mul(packet.x, packet.spanZ));
    packet.momentZ = sub(mul(packet.x, packet.spanY), mul(packet.y, packet.spanX));
  }
  for (let at = start; at < end; at++) {
    const leaf = bvh.leaves.address(occluders[at] * LEAF_BYTES);
    for (let lane = 0; lane < 16; lane += 4) {
      const doubt = load<i32>(doubts.address(at) + lane);
      if (doubt & AT_FRONT) testTriangle(leaf + lane, doubt, true, origin, count);
      if (doubt & AT_BACK) testTriangle(leaf + lane, doubt, false, origin, count);
    }
  }
  for (let i = 0; i < count; i++) {
    const packet = packetAt(i);
    packet.red = packet.green = packet.blue = splat(1);
    const pending = f32x4.eq(packet.passed, splat(end < 0 ? 1 : UNKNOWN));
    if (!v128.any_true(pending)) continue;
    for (let lanes = i32x4.bitmask(pending); lanes; lanes &= lanes - 1) {
      const lane = changetype<usize>(packet) + 4 * ctz(lanes);
      const passed = transmittanceAlong(add(origin, laneOf(lane)), laneOf(lane + offsetof<Packet>('spanX')));
      store<f32>(lane + offsetof<Packet>('passed'), passed);
      storeLanes(lane + offsetof<Packet>('red'), passedHue);
    }
  }
}
