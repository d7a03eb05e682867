// Takes light from the coarse texels of the whole scene to the fine texels of a part. The charts here are the coarse ones.

import { Bytes, Floats, Ints, Vectors } from '../../compute/arrays.kernel';
import { add, addScaled, scale, splat, sub, sum, upper, xOf, yOf } from '../../compute/vector.kernel';
import { isClear } from '../atlas/links.kernel';
import { locate } from '../atlas/locate.kernel';
import { charts, patches, texels } from '../atlas/tables.kernel';
import { BURIED, COVERED, CUT, chartPoint, isLit, TEXEL_BATCH, texelAt } from '../atlas/texel.kernel';

/** Columns over a part's texels, as in `texels`. */
declare namespace fine {
  const count: i32;
  const origins: Vectors;
  const faces: Ints;
  const u: Floats;
  const v: Floats;
  const states: Bytes;
}

declare namespace refining {
  /** For each coarse texel. */
  const coarse: Vectors;
  /** For each fine texel: what that is added to, and the tile that it came from, or -1. */
  const values: Vectors;
  const tiles: Ints;
}

declare namespace removal {
  const count: i32;
  const whole: Vectors;
  const share: Vectors;
}

/** In a crack that no coarse texel sees into, the darkest one around can bring no light through a wall. */
function darkestAround(chart: i32, column: i32, row: i32): i32 {
  let darkest = -1;
  for (let i = 0; i < 16; i++) {
    const texel = texelAt(chart, column + (i & 3) - 1, row + (i >> 2) - 1);
    if (texel < 0 || !isLit(texel)) continue;
    if (darkest < 0 || sum(refining.coarse[texel]) < sum(refining.coarse[darkest])) darkest = texel;
  }
  return darkest;
}

/** Filters bilinearly, among the coarse texels on its own side of any wall. */
function refineTexel(texel: i32): void {
  const face = fine.faces[texel];
  const chart = charts.ofFace[face];
  const at = upper(sub(chartPoint(face >> 1, fine.u[texel], fine.v[texel]), splat(0.5)), splat(0));
  const column = xOf(at) as i32;
  const row = yOf(at) as i32;
  let cut: u8 = 0;
  for (let corner = 0; corner < 4; corner++) {
    const source = texelAt(chart, column + (corner & 1), row + (corner >> 1));
    if (source >= 0) cut |= texels.states[source] & (CUT | BURIED);
  }
  let value = splat(0);
  let total: f32 = 0;
  let most: f32 = 0;
  let nearest = -1;
  for (let corner = 0; corner < 4; corner++) {
    const source = texelAt(chart, column + (corner & 1), row + (corner >> 1));
    if (source < 0 || !isLit(source)) continue;
    if (cut && !isClear(fine.origins[texel], face, texels.origins[source], texels.faces[source])) continue;
    const across: f32 = 1 - abs(xOf(at) - ((column + (corner & 1)) as f32));
    const weight: f32 = across * (1 - abs(yOf(at) - ((row + (corner >> 1)) as f32))) + 1e-6;
    value = addScaled(value, refining.coarse[source], weight);
    total += weight;
    if (weight > most) nearest = source;
    most = max(most, weight);
  }
  if (nearest >= 0) value = scale(value, 1 / total);
  else {
    nearest = locate(face, chart, fine.u[texel], fine.v[texel]);
    if (nearest < 0) nearest = darkestAround(chart, column, row);
    if (nearest < 0) return;
    value = refining.coarse[nearest];
  }
  refining.values[texel] = add(refining.values[texel], value);
  refining.tiles[texel] = patches.ofTexel[nearest];
}

/** @job For each batch of a part's texels. */
export function refineTexels(batch: i32): void {
  for (let texel = batch * TEXEL_BATCH; texel < min(fine.count, (batch + 1) * TEXEL_BATCH); texel++) {
    refining.tiles[texel] = -1;
    if ((fine.states[texel] & (COVERED | BURIED)) === COVERED) refineTexel(texel);
  }
}

/** @job For each batch of texels: replaces a share of their light by the rest of it. */
export function removeShare(batch: i32): void {
  for (let texel = batch * TEXEL_BATCH; texel < min(removal.count, (batch + 1) * TEXEL_BATCH); texel++)
    removal.share[texel] = upper(sub(removal.whole[texel], removal.share[texel]), splat(0));
}
