// Takes packets of shadow rays the quickest way: past a shaft's list, down the hierarchy together, or one by one.

import { add, splat } from '../vector.kernel';
import { traceBundle } from './bundle.kernel';
import { passedHue } from './hit.kernel';
import { traceListed } from './listed-leaves.kernel';
import { laneOf, storeLanes } from './node.kernel';
import { LISTED, Packet, packetAt, UNKNOWN } from './packets.kernel';
import { near } from './shaft.kernel';
import { lastBlocker, transmittanceAlong } from './traverse.kernel';

/** Fewer packets than these do not repay a bundle. */
const LEAST_BUNDLE = 4;

/** Traces the rays of a packet whose `passed` has this value. */
function traceAlone(packet: Packet, passed: f32): void {
  const pending = f32x4.eq(packet.passed, splat(passed));
  if (!v128.any_true(pending)) return;
  for (let lanes = i32x4.bitmask(pending); lanes; lanes &= lanes - 1) {
    const lane = changetype<usize>(packet) + 4 * ctz(lanes);
    const share = transmittanceAlong(add(near.center, laneOf(lane)), laneOf(lane + offsetof<Packet>('spanX')));
    store<f32>(lane + offsetof<Packet>('passed'), share);
    storeLanes(lane + offsetof<Packet>('red'), passedHue);
    store<i32>(lane + offsetof<Packet>('blockers'), lastBlocker);
  }
}

/**
 * Traces `count` packets against the last shaft's list, from `start` to `end`. With no list, `end` is -1, and they
 * meet the whole scene.
 */
export function tracePackets(count: i32, start: i32, end: i32): void {
  for (let i = 0; i < count; i++) {
    const packet = packetAt(i);
    packet.red = packet.green = packet.blue = splat(1);
    packet.blockers = i32x4.splat(end < 0 ? -1 : LISTED);
  }
  let pending = UNKNOWN;
  if (end >= 0) traceListed(count, start, end);
  else if (count >= LEAST_BUNDLE) traceBundle(count, near.center);
  else pending = 1;
  for (let i = 0; i < count; i++) traceAlone(packetAt(i), pending);
}
