// Shadow rays that start close together, four to a packet. Within a shaft they are tested against its list alone.

import { reserve } from '../arrays.kernel';
import { add, allX, allY, allZ, dots, mul, scale, splat, sub, wOf } from '../vector.kernel';
import { passedHue } from './hit.kernel';
import { filterOfPane, forgetListedPanes, listedPanes, paneBitOf } from './listed-panes.kernel';
import { LEAF_TRIANGLES, laneOf, leafAt, SEE_THROUGH, storeLanes } from './node.kernel';
import {
  AT_END,
  AT_START,
  doubts,
  laneOfWay,
  near,
  OWN_PLANE,
  occluders,
  Sides,
  sidesOf,
  signOfWay,
  waysOf,
} from './shaft.kernel';
import { lastBlocker, transmittanceAlong } from './traverse.kernel';

export const MAX_PACKETS = 32;
/** In `Packet.passed`: the ray must go through the hierarchy. */
const UNKNOWN: f32 = 2;

@unmanaged
export class Packet {
  /** Where the rays start, from the centre of the shaft's near box. */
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
  /** The leaf that stopped each ray that went through the hierarchy, or -1. */
  blockers: v128;
  /** The start crossed with the span. */
  momentX: v128;
  momentY: v128;
  momentZ: v128;
  /** Whether each ray, as far as is known, meets the triangle in hand. */
  met: v128;
  /** The bits of the plain panes that each has met. */
  panes: v128;
}

const packets = reserve<u8>(MAX_PACKETS * offsetof<Packet>());

export function packetAt(index: i32): Packet {
  return changetype<Packet>(packets.slot(index * offsetof<Packet>()));
}

/** One triangle's lane of a vector, in all four. @inline */
function spreadLane(sides: usize, field: usize, sign: f32): v128 {
  return scale(v128.load32_splat(sides + field), sign);
}

/** Plücker's test. The two triangles of an edge get the same numbers with opposite signs, so no ray slips between. @inline */
function keepInside(sides: usize, sign: f32, count: i32): void {
  const edgeX = spreadLane(sides, offsetof<Sides>('edgeX'), sign);
  const edgeY = spreadLane(sides, offsetof<Sides>('edgeY'), sign);
  const edgeZ = spreadLane(sides, offsetof<Sides>('edgeZ'), sign);
  const momentX = spreadLane(sides, offsetof<Sides>('momentX'), sign);
  const momentY = spreadLane(sides, offsetof<Sides>('momentY'), sign);
  const momentZ = spreadLane(sides, offsetof<Sides>('momentZ'), sign);
  // V8 keeps the products above out of a loop only if it is sure to run.
  let i = 0;
  do {
    const packet = packetAt(i);
    const turn = dots(edgeX, edgeY, edgeZ, packet.momentX, packet.momentY, packet.momentZ);
    const side = add(turn, dots(momentX, momentY, momentZ, packet.spanX, packet.spanY, packet.spanZ));
    packet.met = v128.and(packet.met, f32x4.ge(side, splat(0)));
  } while (++i < count);
}

/** @inline */
function keepCrossing(sides: usize, count: i32): void {
  const x = v128.load32_splat(sides, offsetof<Sides>('x'));
  const y = v128.load32_splat(sides, offsetof<Sides>('y'));
  const z = v128.load32_splat(sides, offsetof<Sides>('z'));
  const value = v128.load32_splat(sides, offsetof<Sides>('value'));
  let i = 0;
  do {
    const packet = packetAt(i);
    const start = add(value, dots(x, y, z, packet.x, packet.y, packet.z));
    const end = add(start, dots(x, y, z, packet.spanX, packet.spanY, packet.spanZ));
    packet.met = v128.and(packet.met, i32x4.lt_s(v128.xor(start, end), splat(0)));
  } while (++i < count);
}

/** Lets the rays that meet the triangle in hand go on, with the bit of its pane. */
function markPane(bit: i32, count: i32): void {
  for (let i = 0; i < count; i++) {
    const packet = packetAt(i);
    packet.panes = v128.or(packet.panes, v128.and(packet.met, i32x4.splat(bit)));
    packet.met = splat(0);
  }
}

function dimByPane(pane: i32, count: i32): void {
  const filter = filterOfPane(pane);
  for (let i = 0; i < count; i++) {
    const packet = packetAt(i);
    const met = i32x4.ne(v128.and(packet.panes, i32x4.splat(1 << pane)), splat(0));
    const through = v128.and(met, f32x4.ne(packet.passed, splat(UNKNOWN)));
    packet.red = mul(packet.red, v128.bitselect(allX(filter), splat(1), through));
    packet.green = mul(packet.green, v128.bitselect(allY(filter), splat(1), through));
    packet.blue = mul(packet.blue, v128.bitselect(allZ(filter), splat(1), through));
    packet.passed = mul(packet.passed, v128.bitselect(splat(wOf(filter)), splat(1), through));
  }
}

/** Stops the rays that meet a leaf of the list, and tells whether any is left. Only what the shaft left in doubt is tested. */
function testListed(at: i32, count: i32): bool {
  const leaf = leafAt(occluders[at]);
  let going = splat(0);
  for (let ways = waysOf(doubts[at]); ways; ways &= ways - 1) {
    const lane = laneOfWay(ways);
    const doubt = load<i32>(doubts.address(at) + lane);
    for (let edges = doubt & 7; edges; edges &= edges - 1)
      keepInside(changetype<usize>(sidesOf(at, ctz(edges))) + lane, signOfWay(ways), count);
    if (doubt & (AT_START | AT_END)) keepCrossing(changetype<usize>(sidesOf(at, OWN_PLANE)) + lane, count);
    const entry = load<i32>(leaf + lane, LEAF_TRIANGLES);
    const pane = entry & SEE_THROUGH ? paneBitOf(entry & ~SEE_THROUGH) : 0;
    if (pane) markPane(pane, count);
    const left = splat(entry & SEE_THROUGH ? UNKNOWN : 0);
    going = splat(0);
    let i = 0;
    do {
      const packet = packetAt(i);
      packet.passed = v128.bitselect(left, packet.passed, packet.met);
      packet.met = f32x4.ne(packet.passed, splat(0));
      going = v128.or(going, packet.met);
    } while (++i < count);
  }
  return v128.any_true(going);
}

/**
 * Traces `count` packets against the last shaft's list, from `start` to `end`. With no list, `end` is -1, and they
 * meet the whole scene.
 */
export function tracePackets(count: i32, start: i32, end: i32): void {
  for (let i = 0; i < count && start < end; i++) {
    const packet = packetAt(i);
    packet.met = f32x4.ne(packet.passed, splat(0));
    packet.panes = splat(0);
    packet.momentX = sub(mul(packet.y, packet.spanZ), mul(packet.z, packet.spanY));
    packet.momentY = sub(mul(packet.z, packet.spanX), mul(packet.x, packet.spanZ));
    packet.momentZ = sub(mul(packet.x, packet.spanY), mul(packet.y, packet.spanX));
  }
  forgetListedPanes();
  for (let at = start; at < end && testListed(at, count); ) at++;
  for (let i = 0; i < count; i++) packetAt(i).red = packetAt(i).green = packetAt(i).blue = splat(1);
  for (let pane = 0; pane < listedPanes; pane++) dimByPane(pane, count);
  for (let i = 0; i < count; i++) {
    const packet = packetAt(i);
    packet.blockers = i32x4.splat(-1);
    const pending = f32x4.eq(packet.passed, splat(end < 0 ? 1 : UNKNOWN));
    if (!v128.any_true(pending)) continue;
    for (let lanes = i32x4.bitmask(pending); lanes; lanes &= lanes - 1) {
      const lane = changetype<usize>(packet) + 4 * ctz(lanes);
      const passed = transmittanceAlong(add(near.center, laneOf(lane)), laneOf(lane + offsetof<Packet>('spanX')));
      store<f32>(lane + offsetof<Packet>('passed'), passed);
      storeLanes(lane + offsetof<Packet>('red'), passedHue);
      store<i32>(lane + offsetof<Packet>('blockers'), lastBlocker);
    }
  }
}
