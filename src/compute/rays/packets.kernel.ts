// Shadow rays that start close together, four to a packet.

import { reserve } from '../arrays.kernel';
import { add, dotFour } from '../vector.kernel';
import { WAVE } from './steps.kernel';

/** A bundle has a bit for each, and a shelf of panes for each ray. */
export const MAX_PACKETS = WAVE / 4;
/** In `Packet.passed`: the ray must go through the hierarchy alone. */
export const UNKNOWN: f32 = 2;
/** In `Packet.blockers`. */
export const LISTED = -2;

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
  /** The leaf that stopped each ray that went through the hierarchy, or -1; and `LISTED` for the rest. */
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

/** Plücker's product of a packet's rays with a line. @inline */
export function sideOf(packet: Packet, edge: v128, moment: v128): v128 {
  const turn = dotFour(edge, packet.momentX, packet.momentY, packet.momentZ);
  return add(turn, dotFour(moment, packet.spanX, packet.spanY, packet.spanZ));
}
