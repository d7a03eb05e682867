// One pass of the gather: what each cell gives off, from what it has gathered so far.
import { Floats, Vectors } from '../../compute/arrays.kernel';
import { add, mul, scale, splat, sub, sum, upper, wOf } from '../../compute/vector.kernel';
import { patches } from '../atlas/tables.kernel';
import { NEIGHBOURS, neighbours } from './tables.kernel';

/** For each cell. */
declare namespace passing {
  /** The irradiance from its rays, with a sample of its noise; from all else that is not in its texels; and from both. */
  const collected: Vectors;
  const virtual: Vectors;
  const gathered: Vectors;
  /** The radiosity that it gives by its texels' light, by its own glow, and in all. */
  const reflected: Vectors;
  const glow: Vectors;
  const radiosity: Vectors;
  /** Its graded weight if the pass has changed that by over `tolerance` of its sum with `faint`, and else 0. */
  const unsettled: Floats;
  const tolerance: f32;
  const faint: f32;
}

/** A firefly keeps this many times the light of its brightest neighbour. A cell with so few in its list is never one. */
const FIREFLY: f32 = 4;
const LONE = 2;

/** @job For each cell. */
export function shineCell(cell: i32): void {
  const reflected = add(passing.reflected[cell], mul(patches.colors[cell], passing.gathered[cell]));
  passing.radiosity[cell] = add(passing.glow[cell], upper(reflected, splat(0)));
}

/** What a cell's rays brought, unless it is a firefly: far brighter than all its neighbours, by what is only noise. */
function withoutFirefly(cell: i32): v128 {
  const light = passing.collected[cell];
  const certain = sum(light) - abs(wOf(light));
  if (neighbours.counts[cell] <= LONE || certain >= sum(light) / 2) return light;
  let brightest: f32 = 0;
  for (let at = cell * NEIGHBOURS + 1, end = at + neighbours.counts[cell] - 1; at < end; at++)
    brightest = max(
      brightest,
      sum(add(passing.collected[neighbours.cells[at]], passing.virtual[neighbours.cells[at]])),
    );
  return scale(light, min<f32>(1, max(certain, FIREFLY * brightest) / sum(light)));
}

/** @job For each cell. */
export function totalCell(cell: i32): void {
  const gathered = add(withoutFirefly(cell), passing.virtual[cell]);
  const change = abs(sum(mul(patches.colors[cell], sub(gathered, passing.gathered[cell]))));
  const allowed = passing.tolerance * (sum(passing.radiosity[cell]) + passing.faint);
  passing.unsettled[cell] = change > allowed ? patches.gradedWeights[cell] : 0;
  passing.gathered[cell] = gathered;
}
