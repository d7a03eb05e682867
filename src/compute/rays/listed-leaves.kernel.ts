// Packets of shadow rays within a shaft are tested against its list alone.

import { add, allX, allY, allZ, dots, mul, scale, splat, sub, wOf } from '../vector.kernel';
import { passHoles } from './listed-cut-outs.kernel';
import { filterOfPane, forgetListedPanes, listedPanes, paneBitOf } from './listed-panes.kernel';
import { LEAF_TRIANGLES, laneOf, leafAt, SEE_THROUGH } from './node.kernel';
import { packetAt, sideOf, UNKNOWN } from './packets.kernel';
import {
  AT_END,
  AT_START,
  doubts,
  laneOfWay,
  OWN_PLANE,
  occluders,
  Sides,
  sidesOf,
  signOfWay,
  waysOf,
} from './shaft-list.kernel';
import { hasTrait, TINTS } from './surface.kernel';
import { veil } from './veil.kernel';

/** Plücker's test. The two triangles of an edge get the same numbers with opposite signs, so no ray slips between. @inline */
function keepInside(sides: usize, sign: f32, count: i32): void {
  const edge = scale(laneOf(sides + offsetof<Sides>('edgeX')), sign);
  const moment = scale(laneOf(sides + offsetof<Sides>('momentX')), sign);
  // V8 keeps the products above out of a loop only if it is sure to run.
  let i = 0;
  do {
    const packet = packetAt(i);
    packet.met = v128.and(packet.met, f32x4.ge(sideOf(packet, edge, moment), splat(0)));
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

/** Takes off `met` the rays whose fate at a see-through triangle can be told here. */
function passSeeThrough(triangle: i32, corners: usize, count: i32): void {
  const pane = paneBitOf(triangle);
  if (pane) markPane(pane, count);
  else if (!hasTrait(triangle, TINTS)) passHoles(triangle, corners, count);
}

/** Dims the rays that have all of some bits of panes. */
function dim(filter: v128, panes: i32, count: i32): void {
  for (let i = 0; i < count; i++) {
    const packet = packetAt(i);
    const met = i32x4.eq(v128.and(packet.panes, i32x4.splat(panes)), i32x4.splat(panes));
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
    if (entry & SEE_THROUGH) passSeeThrough(entry & ~SEE_THROUGH, leaf + lane, count);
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

/** Traces packets against the list from `start` to `end`. A ray that is dimmed by other than plain panes is left `UNKNOWN`. */
export function traceListed(count: i32, start: i32, end: i32): void {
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
  for (let pane = 0; pane < listedPanes; pane++) dim(filterOfPane(pane), 1 << pane, count);
  if (wOf(veil) < 1) dim(veil, 0, count);
}
