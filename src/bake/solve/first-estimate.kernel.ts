// Uniform radiosity, at the level where what is absorbed and lost equals what comes in. Each part of the matrix has
// its own level, so a sealed room starts, and stays, exactly black.
import { Doubles, Ints } from '../../compute/arrays.kernel';
import { rows } from '../matrix/tables.kernel';
import { estimate, product, system } from './tables.kernel';

declare namespace leveling {
  /** Room for each tile. */
  const queue: Ints;
  /** The number of parts, in its one element. */
  const count: Ints;
  /** For each part, four doubles: the flux that comes in, and that which a radiosity of 1 would lose. */
  const gains: Doubles;
  const losses: Doubles;
}

const UNSEEN = -1;

/** @job Once: numbers the parts. Black tiles join nothing. */
export function findParts(_: i32): void {
  let reflecting = 0;
  for (let tile = 0; tile < system.size; tile++) {
    if (!(system.scale[4 * tile] + system.scale[4 * tile + 1] + system.scale[4 * tile + 2] > 0)) continue;
    system.partOf[tile] = UNSEEN;
    reflecting++;
  }
  let count = 1;
  for (let first = 0, queued = 0; first < system.size; first++) {
    if (system.partOf[first] !== UNSEEN) continue;
    system.partOf[first] = count;
    leveling.queue[queued] = first;
    for (let next = queued++; next < queued && queued < reflecting; next++) {
      for (let at = rows.starts[leveling.queue[next]], end = rows.ends[leveling.queue[next]]; at < end; at++) {
        if (system.partOf[rows.columns[at]] !== UNSEEN) continue;
        system.partOf[rows.columns[at]] = count;
        leveling.queue[queued++] = rows.columns[at];
      }
    }
    count++;
  }
  leveling.count[0] = count;
}

/** @job Once, when the x of radiosity 1 has been multiplied: brings that to each part's level. */
export function levelParts(_: i32): void {
  for (let i = 0; i < 4 * system.size; i++) {
    const at = 4 * system.partOf[i >> 2] + (i & 3);
    leveling.gains[at] += estimate.x[i] * system.b[i];
    leveling.losses[at] += estimate.x[i] * product.output[i];
  }
  for (let i = 0; i < 4 * system.size; i++) {
    const at = 4 * system.partOf[i >> 2] + (i & 3);
    estimate.x[i] *= leveling.losses[at] > 0 ? leveling.gains[at] / leveling.losses[at] : 0;
  }
}
