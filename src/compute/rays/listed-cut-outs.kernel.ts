// The cut-outs in a shaft's list. Most rays find one wholly there or wholly missing, and need no walk of the hierarchy.

import { reserve } from '../arrays.kernel';
import { blend, cross, dotFour, mul, splat, sub } from '../vector.kernel';
import { LEAF_CORNER, laneBits, laneOf } from './node.kernel';
import { Packet, packetAt, sideOf, UNKNOWN } from './packets.kernel';
import { findPiece, isInPieces, pieceU, pieceV } from './pieces.kernel';
import { near } from './shaft.kernel';
import { opacityAt } from './surface.kernel';

/** Of the second and third corners, where a packet's rays meet the triangle in hand. */
const weights = reserve<v128>(2);

/** At a point of the whole triangle whose lane of a leaf starts at `corners`. */
function opacityOfPiece(triangle: i32, corners: usize, u: f32, v: f32): f32 {
  const point = blend(laneOf(corners), laneOf(corners + LEAF_CORNER), laneOf(corners + 2 * LEAF_CORNER), u, v);
  const piece = findPiece(triangle, point);
  return opacityAt(piece, pieceU, pieceV);
}

/** Of the rays that meet a triangle with no tint: lets those in its holes go on, and leaves `UNKNOWN` those that it only dims. */
export function passHoles(triangle: i32, corners: usize, count: i32): void {
  const corner = laneOf(corners);
  const first = sub(laneOf(corners + LEAF_CORNER), corner);
  const second = sub(laneOf(corners + 2 * LEAF_CORNER), corner);
  const firstMoment = cross(sub(corner, near.center), first);
  const secondMoment = cross(sub(corner, near.center), second);
  const normal = cross(second, first);
  const whole = !isInPieces(triangle);
  for (let i = 0; i < count; i++) {
    const packet = packetAt(i);
    let lanes = laneBits(packet.met, packet.met) as i32;
    if (!lanes) continue;
    const inverse = f32x4.div(splat(1), dotFour(normal, packet.spanX, packet.spanY, packet.spanZ));
    weights[0] = mul(sideOf(packet, second, secondMoment), inverse);
    weights[1] = f32x4.neg(mul(sideOf(packet, first, firstMoment), inverse));
    packet.met = splat(0);
    for (; lanes; lanes &= lanes - 1) {
      const lane = (ctz(lanes) >> 1) as usize;
      const u = load<f32>(weights.slot(0) + lane);
      const v = load<f32>(weights.slot(1) + lane);
      const opacity = whole ? opacityAt(triangle, u, v) : opacityOfPiece(triangle, corners, u, v);
      const passed = changetype<usize>(packet) + lane + offsetof<Packet>('passed');
      store<f32>(passed, opacity * (1 - opacity) > 0 ? UNKNOWN : load<f32>(passed) * (1 - opacity));
    }
  }
}
