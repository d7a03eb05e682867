// Anderson acceleration of an iteration x -> f(x). For a linear f it is GMRES with a short memory.

/** The rounds that it remembers. */
const DEPTH = 8;
/** Values below this share of the mean count as that large. */
const FAINT = 0.01;
/** A round adds nothing once the later ones explain all but this share of it. */
const REDUNDANT = 1e-5;

/** An f(x) and its residual f(x) - x; or the differences of two such. */
interface Round {
  result: Float64Array;
  residual: Float64Array;
}

function subtractFrom(round: Round, other: Round, factor: number): void {
  for (let i = 0; i < round.result.length; i++) {
    round.result[i] -= factor * other.result[i];
    round.residual[i] -= factor * other.residual[i];
  }
}

function copyOf({ result, residual }: Round): Round {
  return { result: result.slice(), residual: residual.slice() };
}

function joined(pieces: Float32Array[]): Float64Array {
  const whole = new Float64Array(pieces.length * pieces[0].length);
  for (const [index, piece] of pieces.entries()) whole.set(piece, index * piece.length);
  return whole;
}

/**
 * Gives a function that takes x and f(x), each in pieces of one length, and overwrites the latter with the next x: the
 * blend of the last results whose relative residual is least.
 */
export function createAccelerator(): (before: Float32Array[], after: Float32Array[]) => void {
  const history: Round[] = [];
  return (before, after) => {
    const [x, result] = [before, after].map(joined);
    const latest = { result, residual: result.map((value, i) => value - x[i]) };
    const floor = (FAINT * result.reduce((total, value) => total + Math.abs(value), 0)) / result.length;
    const weights = result.map((value) => (floor > 0 ? 1 / (Math.abs(value) + floor) ** 2 : 0));
    const dot = (a: Round, b: Round): number =>
      weights.reduce((total, weight, i) => total + weight * a.residual[i] * b.residual[i], 0);
    const blend = copyOf(latest);
    const basis: { step: Round; square: number }[] = [];
    // Gram and Schmidt.
    for (const earlier of history) {
      const step = copyOf(earlier);
      subtractFrom(step, latest, 1);
      const whole = dot(step, step);
      for (const other of basis) subtractFrom(step, other.step, dot(step, other.step) / other.square);
      const square = dot(step, step);
      if (!(square > REDUNDANT ** 2 * whole)) continue;
      basis.push({ step, square });
      subtractFrom(blend, step, dot(blend, step) / square);
    }
    history.unshift(latest);
    history.length = Math.min(history.length, DEPTH);
    for (const [index, piece] of after.entries())
      piece.set(blend.result.subarray(index * piece.length, (index + 1) * piece.length));
  };
}
