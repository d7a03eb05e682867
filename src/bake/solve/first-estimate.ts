import type { SparseRows } from '../matrix/sparse-rows.js';
import { apply, type System } from './system.js';

/** Numbers the parts of the matrix that exchange no light with each other. Black tiles join nothing. */
export function findParts(matrix: SparseRows, scale: Float64Array): System['parts'] {
  const { size, starts, ends, columns } = matrix;
  const UNSEEN = -1;
  const partOf = new Int32Array(size).map((_, tile) =>
    scale[4 * tile] + scale[4 * tile + 1] + scale[4 * tile + 2] > 0 ? UNSEEN : 0,
  );
  const reflecting = partOf.reduce((sum, part) => sum - part, 0);
  const queue = new Int32Array(size);
  let [count, queued] = [1, 0];
  for (let first = 0; first < size; first++) {
    if (partOf[first] !== UNSEEN) continue;
    partOf[first] = count;
    queue[queued] = first;
    for (let next = queued++; next < queued && queued < reflecting; next++) {
      for (let at = starts[queue[next]]; at < ends[queue[next]]; at++) {
        if (partOf[columns[at]] !== UNSEEN) continue;
        partOf[columns[at]] = count;
        queue[queued++] = columns[at];
      }
    }
    count++;
  }
  return { partOf, count };
}

/**
 * Uniform radiosity, at the level where what is absorbed and lost equals what comes in. Each part of the matrix
 * has its own level, so a sealed room starts, and stays, exactly black.
 */
export async function firstEstimate(system: System): Promise<Float64Array> {
  const { partOf, count } = system.parts;
  const { scale, b } = system;
  const uniform = new Float64Array(b.length);
  for (let i = 0; i < b.length; i++) if (scale[i] > 0) uniform[i] = 1 / scale[i];
  const product = await apply(system, uniform);
  const incoming = new Float64Array(4 * count);
  const outgoing = new Float64Array(4 * count);
  const slotOf = (i: number): number => 4 * partOf[i >> 2] + (i & 3);
  for (let i = 0; i < b.length; i++) {
    incoming[slotOf(i)] += uniform[i] * b[i];
    outgoing[slotOf(i)] += uniform[i] * product[i];
  }
  for (let i = 0; i < b.length; i++) if (scale[i] > 0) uniform[i] *= incoming[slotOf(i)] / outgoing[slotOf(i)];
  return uniform;
}
