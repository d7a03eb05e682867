import { tintOf } from '../matrix/sparse-rows.js';
import type { System } from './system.js';

export interface DenseInput extends Pick<System, 'matrix' | 'scale' | 'b'> {
  channel: number;
}

/** Solves one channel by Cholesky's factorization of A, written out in full. It runs on a worker. */
export async function solveDense({ matrix, scale, b, channel }: DenseInput): Promise<number[]> {
  const { CholeskyDecomposition, Matrix } = await import('ml-matrix');
  const scaleOf = (tile: number): number => scale[4 * tile + channel];
  const a = Matrix.zeros(matrix.size, matrix.size);
  for (let row = 0; row < matrix.size; row++) {
    a.set(row, row, 1 - scaleOf(row) ** 2 * matrix.diagonal[row]);
    for (let at = matrix.starts[row]; at < matrix.ends[row]; at++) {
      const column = matrix.columns[at];
      const entry = scaleOf(row) * scaleOf(column) * matrix.values[at] * tintOf(matrix, at, channel);
      if (column > row) continue;
      a.set(row, column, a.get(row, column) - entry);
      a.set(column, row, a.get(row, column));
    }
  }
  const rightSide = Matrix.columnVector(Array.from({ length: matrix.size }, (_, tile) => b[4 * tile + channel]));
  return new CholeskyDecomposition(a).solve(rightSide).to1DArray();
}

export const SOLVE_DENSE = { url: import.meta.url, run: solveDense };
