import { COEFFICIENTS, type Probes, probeCount, WALL_BYTES } from '../model/probes.js';

/*
 * `probes.bin`, little-endian, for n probes:
 *
 *   6 n floats     each one's first coefficient, which is its mean, and its last, the sun's, as RGB in lux
 *   24 n int8      the other eight, as RGB shares of the first times `SHARE_UNIT`: n of one number, then n of the next
 *   3 n int8       `Probes.moves`
 *   128 n int8     `Probes.walls`
 */

/** No light makes a coefficient more than twice the first. */
const SHARE_UNIT = 63.5;
const SHARES = 3 * (COEFFICIENTS - 2);
const BYTES = 24 + SHARES + 3 + WALL_BYTES;
/** Floats keep ten bits of their fraction, as half floats do. The rest would only swell a download. */
const DROPPED_BITS = 13;

function sectionsOf(
  buffer: ArrayBuffer,
  count: number,
): Pick<Probes, 'moves' | 'walls'> & { floats: Float32Array; shares: Int8Array } {
  return {
    floats: new Float32Array(buffer, 0, 6 * count),
    shares: new Int8Array(buffer, 24 * count, SHARES * count),
    moves: new Int8Array(buffer, (24 + SHARES) * count, 3 * count),
    walls: new Int8Array(buffer, (27 + SHARES) * count),
  };
}

export function encodeProbes(probes: Probes, light: Float32Array): Uint8Array {
  const count = probeCount(...probes.grids);
  const buffer = new ArrayBuffer(BYTES * count);
  const { floats, shares, moves, walls } = sectionsOf(buffer, count);
  for (let probe = 0, at = 0; probe < count; probe++, at += 3 * COEFFICIENTS) {
    floats.set(light.subarray(at, at + 3), 6 * probe);
    floats.set(light.subarray(at + 3 + SHARES, at + 6 + SHARES), 6 * probe + 3);
    for (let i = 0; i < SHARES; i++)
      shares[i * count + probe] =
        Math.round(SHARE_UNIT * Math.max(-2, Math.min(2, light[at + 3 + i] / light[at + (i % 3)]))) || 0;
  }
  const bits = new Uint32Array(buffer, 0, floats.length);
  bits.set(bits.map((word) => ((word + 2 ** (DROPPED_BITS - 1)) >>> DROPPED_BITS) << DROPPED_BITS));
  moves.set(probes.moves);
  walls.set(probes.walls);
  return new Uint8Array(buffer);
}

export function decodeProbes(
  buffer: ArrayBuffer,
  { grids, sun }: Pick<Probes, 'grids' | 'sun'>,
): { probes: Probes; light: Float32Array } {
  const count = probeCount(...grids);
  if (buffer.byteLength !== BYTES * count) throw new Error('it is cut short, or from another bake');
  const { floats, shares, moves, walls } = sectionsOf(buffer, count);
  const light = new Float32Array(3 * COEFFICIENTS * count).map((_, at) => {
    const [probe, i] = [Math.floor(at / (3 * COEFFICIENTS)), at % (3 * COEFFICIENTS)];
    if (i >= 3 + SHARES) return floats[6 * probe + i - SHARES];
    return floats[6 * probe + (i % 3)] * (i < 3 ? 1 : shares[(i - 3) * count + probe] / SHARE_UNIT);
  });
  return { probes: { grids, sun, moves, walls }, light };
}
