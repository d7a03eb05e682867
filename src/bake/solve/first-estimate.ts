import { strength } from '../../compute/shared.js';
import type { SparseRows } from '../matrix/sparse-rows.js';
import { apply, type System } from './system.js';
import { productOf } from './vectors.js';

/** Numbers the parts of the matrix that exchange no light with each other. Black tiles join nothing. */
export function findParts(matrix: SparseRows, scale: Float64Array): System['parts'] {
  const { size, starts, ends, columns } = matrix;
  const UNSEEN = -1;
  const partOf = new Int32Array(size);
  let reflecting = 0;
  for (let tile = 0; tile < size; tile++) {
    if (!(strength(scale, tile) > 0)) continue;
    partOf[tile] = UNSEEN;
    reflecting++;
  }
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
  const { uniform, b, parts } = system;
  const incoming = sumByPart(parts, productOf(uniform, b));
  const outgoing = sumByPart(parts, productOf(uniform, await apply(system, uniform)));
  const levels = incoming.map((flux, i) => flux / outgoing[i] || 0);
  return productOf(uniform, spreadByPart(parts, levels));
}

function sumByPart({ partOf, count }: System['parts'], values: Float64Array): Float64Array {
  const sums = new Float64Array(4 * count);
  for (let i = 0; i < values.length; i++) sums[4 * partOf[i >> 2] + (i & 3)] += values[i];
  return sums;
}

function spreadByPart({ partOf }: System['parts'], levels: Float64Array): Float64Array {
  const values = new Float64Array(4 * partOf.length);
  for (let i = 0; i < values.length; i++) values[i] = levels[4 * partOf[i >> 2] + (i & 3)];
  return values;
}
