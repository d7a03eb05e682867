// One pass of the gather: what each cell gives off, from what it has gathered so far.
import { Vectors } from '../../compute/arrays.kernel';
import { add, mul, splat, upper } from '../../compute/vector.kernel';
import { patches } from '../atlas/tables.kernel';

/** For each cell. */
declare namespace passing {
  /** The irradiance from its rays, and from all else that is not in its texels. */
  const gathered: Vectors;
  const virtual: Vectors;
  /** The radiosity that it gives by its texels' light, by its own glow, and in all. */
  const reflected: Vectors;
  const glow: Vectors;
  const radiosity: Vectors;
}

/** @job For each cell. */
export function shineCell(cell: i32): void {
  const reflected = add(passing.reflected[cell], mul(patches.colors[cell], passing.gathered[cell]));
  passing.radiosity[cell] = add(passing.glow[cell], upper(reflected, splat(0)));
}

/** @job For each cell. */
export function addVirtualLight(cell: i32): void {
  passing.gathered[cell] = add(passing.gathered[cell], passing.virtual[cell]);
}
