// The light that a patch's rays bring it from their targets, without tracing them again.
import { Vectors } from '../../compute/arrays.kernel';
import { add, mul, scale, splat, sum, withW } from '../../compute/vector.kernel';
import { rows } from './tables.kernel';
import { unpackTint } from './tints.kernel';

declare namespace collection {
  /** Of each target. */
  const radiosity: Vectors;
  /** Of each patch. */
  const irradiance: Vectors;
}

/**
 * What every `step`th entry of a row brings. The colours take each entry's magnitude. Half of a cell's rays are negative,
 * so their signed sum over the colours, in the fourth lane, is a sample of its noise.
 * @inline
 */
function collectEntries(row: i32, first: i32, step: i32): v128 {
  let total = splat(0);
  let signed = splat(0);
  for (let at = rows.starts[row] + first, end = rows.ends[row]; at < end; at += step) {
    const value = splat(rows.values[at]);
    let light = collection.radiosity[rows.columns[at]];
    if (rows.tinted && rows.tints[at]) light = mul(light, unpackTint(rows.tints[at]));
    total = add(total, mul(light, f32x4.abs(value)));
    signed = add(signed, mul(light, value));
  }
  return scale(withW(total, sum(signed)), 1 / ((rows.starts[row + 1] - rows.starts[row]) as f32));
}

/** @job For each patch. */
export function collectRow(row: i32): void {
  collection.irradiance[row] = collectEntries(row, 0, 1);
}
