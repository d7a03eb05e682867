// From the cells' planes to every texel, which blends those around it. Texels go four at a time, one to a lane.

import { reserve, Vectors } from '../../compute/arrays.kernel';
import { laneOf, storeLanes } from '../../compute/rays/node.kernel';
import { add, allX, allY, allZ, dotFour, mul, scale, splat, sub, upper, wOf } from '../../compute/vector.kernel';
import { patches, texels } from '../atlas/tables.kernel';
import { NEIGHBOURS, neighbours, planes, shapes } from './tables.kernel';

declare namespace spreading {
  /** Of each texel. */
  const irradiance: Vectors;
}

/** How far a cell's plane reaches, in cell sizes. */
const SUPPORT: f32 = 1.35;
/** The weight of a cell's own value, which serves a texel that no plane reaches. */
const FALLBACK: f32 = 1e-9;

/** Four texels' x, y and z from the cell's centre; and then their red, green and blue. */
const lanes = reserve<v128>(3);

/** One channel of a plane, at four places. @inline */
function heightsAt(value: v128, slopeAcross: v128, slopeDown: v128, floor: v128, across: v128, down: v128): v128 {
  return upper(add(value, add(mul(slopeAcross, across), mul(slopeDown, down))), floor);
}

function blendLanes(cell: i32): void {
  const xs = lanes[0];
  const ys = lanes[1];
  const zs = lanes[2];
  const own = scale(upper(planes.values[cell], planes.floors[cell]), FALLBACK);
  const area = wOf(shapes.across[cell]) * wOf(shapes.down[cell]);
  let total = splat(FALLBACK);
  let red = allX(own);
  let green = allY(own);
  let blue = allZ(own);
  for (let at = cell * NEIGHBOURS, end = at + neighbours.counts[cell]; at < end; at++) {
    const other = neighbours.cells[at];
    const offset = sub(patches.centers[cell], patches.centers[other]);
    const x = add(xs, allX(offset));
    const y = add(ys, allY(offset));
    const z = add(zs, allZ(offset));
    const across = dotFour(shapes.across[other], x, y, z);
    const down = dotFour(shapes.down[other], x, y, z);
    const squared = scale(add(mul(across, across), mul(down, down)), 1 / (SUPPORT * SUPPORT));
    const rest = upper(sub(splat(1), squared), splat(0));
    if (!v128.any_true(rest)) continue;
    // Small cells outweigh large.
    const smallness = area / (wOf(shapes.across[other]) * wOf(shapes.down[other]));
    const weight = scale(mul(rest, rest), neighbours.affinities[at] * sqrt(smallness));
    const value = planes.values[other];
    const first = planes.across[other];
    const second = planes.down[other];
    const floor = planes.floors[other];
    red = add(red, mul(weight, heightsAt(allX(value), allX(first), allX(second), allX(floor), across, down)));
    green = add(green, mul(weight, heightsAt(allY(value), allY(first), allY(second), allY(floor), across, down)));
    blue = add(blue, mul(weight, heightsAt(allZ(value), allZ(first), allZ(second), allZ(floor), across, down)));
    total = add(total, weight);
  }
  lanes[0] = f32x4.div(red, total);
  lanes[1] = f32x4.div(green, total);
  lanes[2] = f32x4.div(blue, total);
}

/** @job For each cell: adds the blend of the planes around it to each of its texels. */
export function spreadCell(cell: i32): void {
  const end = patches.first[cell + 1];
  for (let first = patches.first[cell]; first < end; first += 4) {
    for (let lane = 0; lane < 4; lane++) {
      const place = sub(texels.origins[patches.members[min(first + lane, end - 1)]], patches.centers[cell]);
      storeLanes(lanes.slot(0) + 4 * lane, place);
    }
    blendLanes(cell);
    for (let lane = 0; lane < min(4, end - first); lane++) {
      const texel = patches.members[first + lane];
      spreading.irradiance[texel] = add(spreading.irradiance[texel], laneOf(lanes.address(0) + 4 * lane));
    }
  }
}
