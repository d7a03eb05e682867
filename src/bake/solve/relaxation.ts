import { tintOf } from '../matrix/sparse-rows.js';
import { type Step, type System, stepAt } from './system.js';

/** Entry i of the diagonal of A. */
function diagonalOf({ matrix, scale }: System, i: number): number {
  return 1 - scale[i] ** 2 * matrix.diagonal[i >> 2];
}

/** Every tile settles against the previous estimate, so an iteration is about one bounce. */
export async function* jacobi(system: System, start: Step): AsyncGenerator<Step> {
  for (let step = start; ; yield step) {
    const { x, residual } = step;
    for (let i = 0; i < x.length; i++) x[i] += residual[i] / diagonalOf(system, i);
    step = await stepAt(system, step);
  }
}

/** Each tile settles in turn, against the newest values of the others. That order keeps it on one thread. */
export async function* gaussSeidel(system: System, start: Step): AsyncGenerator<Step> {
  const [{ matrix, scale, b }, { x }] = [system, start];
  const radiosity = x.map((value, i) => value * scale[i]);
  while (true) {
    for (let i = 0; i < x.length; i++) {
      if (scale[i] === 0) continue;
      let arriving = 0;
      for (let at = matrix.starts[i >> 2]; at < matrix.ends[i >> 2]; at++) {
        arriving += matrix.values[at] * tintOf(matrix, at, i & 3) * radiosity[4 * matrix.columns[at] + (i & 3)];
      }
      x[i] = (b[i] + scale[i] * arriving) / diagonalOf(system, i);
      radiosity[i] = x[i] * scale[i];
    }
    yield await stepAt(system, start);
  }
}
