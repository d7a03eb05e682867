import type { Rgb } from './color.js';
import { OptionError, type Place } from './errors.js';
import {
  add,
  type Bounds,
  dot,
  eachAxis,
  length,
  normalize,
  subtract,
  type Vector,
  vectorAt,
} from './geometry/vector.js';

/** A grid of light probes that a scene asks for. What is left out is fitted to the scene. */
export interface ProbeRequest extends Partial<Bounds> {
  /** The most that neighbours lie apart, in metres. */
  spacing?: number;
  place?: Place;
}

/** Its outer probes lie on its box. They are numbered along X first, then Y, then Z. */
export interface ProbeGrid extends Bounds {
  /** At least 2 along each axis. */
  counts: Vector;
}

/** Where a bake's light probes are, and what each can see. They are numbered grid after grid. */
export interface Probes {
  /** The finest first. */
  grids: ProbeGrid[];
  /**
   * Toward the strongest sun, or zeros. Its light is kept out of the harmonics, which would put 6% of it on a surface
   * that faces away, and take 4% from another: more than all the light in the shade.
   */
  sun: Vector;
  /** Three a probe: how far it has moved from its point of the grid, in 1/64 of the grid's spacing. */
  moves: Int8Array;
  /**
   * For each probe, and each of the eight cells around it: the planes that it cannot see past, or zeros. A plane is a
   * normal times 127, and its distance from the probe's point of the grid in 1/64 of the spacing. Bit k of a cell's
   * number is set if it lies on the probe's lower side along axis k. A probe that is left out sees past nothing.
   */
  walls: Int8Array;
}

/** Nine of second-order spherical harmonics, and the sun's. Each is RGB, in lux, and multiplies one of `termsAt`. */
export const COEFFICIENTS = 10;
export const WALLS_A_CELL = 4;
export const WALL_BYTES = 8 * WALLS_A_CELL * 4;
export const [NORMAL_UNIT, DISTANCE_UNIT] = [127, 64];
/** A probe's weight is its trilinear one plus `floor`, over (1 + d / `reach`) ^ `power` at d spacings past its walls. */
export const PROBE_WEIGHT = { floor: 0.001, reach: 0.025, power: 8 } as const;

/**
 * A probe behind a surface also sees what lies between the two, such as the sunny side of a doorway. So those behind
 * count for at most `brighter` times the mean of those in front, as far as the weight of these is above `trust`.
 * A probe goes from behind to in front as the cosine toward it goes from `-edge` to `edge`.
 */
export const BEHIND = { brighter: 1.5, trust: 0.001, edge: 0.3 } as const;

/** The harmonics are in the order of three.js's `SphericalHarmonics3`, without their constant factors. */
function termsAt(normal: Vector, sun: Vector): number[] {
  const [x, y, z] = normal;
  return [1, y, z, x, x * y, y * z, 3 * z * z - 1, x * z, x * x - y * y, Math.max(0, dot(normal, sun))];
}

export function probeCount(...grids: readonly ProbeGrid[]): number {
  return grids.reduce((sum, { counts: [x, y, z] }) => sum + x * y * z, 0);
}

export function stepOf({ min, max, counts }: ProbeGrid): Vector {
  return eachAxis((k) => (max[k] - min[k]) / (counts[k] - 1));
}

export function spacingOf(grid: ProbeGrid): number {
  return Math.max(...stepOf(grid));
}

/** The column, row and layer of one of a grid's probes. */
export function placeInGrid({ counts: [x, y] }: ProbeGrid, index: number): Vector {
  return [index % x, Math.floor(index / x) % y, Math.floor(index / (x * y))];
}

/** Whether a probe lies too deep in a solid to be moved out. It then has the light of its neighbours. */
export function isLeftOut({ walls }: Pick<Probes, 'walls'>, probe: number): boolean {
  const [x, y, z, distance] = walls.subarray(WALL_BYTES * probe, WALL_BYTES * probe + 4);
  return distance < 0 && !x && !y && !z;
}

/** Each probe that is not left out, with its place in the world and its grid's spacing. */
export function listProbes(probes: Probes): { position: Vector; spacing: number }[] {
  return probes.grids.flatMap((grid, index) => {
    const [first, step, spacing] = [probeCount(...probes.grids.slice(0, index)), stepOf(grid), spacingOf(grid)];
    return Array.from({ length: probeCount(grid) }, (_, i) => i)
      .filter((i) => !isLeftOut(probes, first + i))
      .map((i) => {
        const [place, move] = [placeInGrid(grid, i), vectorAt(probes.moves, first + i)];
        const offset = eachAxis((k) => place[k] * step[k] + (move[k] * spacing) / DISTANCE_UNIT);
        return { position: add(grid.min, offset), spacing };
      });
  });
}

function nearestIn({ min, max }: Bounds, point: Vector): Vector {
  return eachAxis((k) => Math.max(min[k], Math.min(max[k], point[k])));
}

/**
 * The irradiance, as RGB in lux, that the light probes give a surface at a world position: just what the three.js
 * loader gives a dynamic object there. Outside every grid, it is that at the nearest point of one.
 *
 * @throws `OptionError` if the bake has no light probes.
 * @example
 * const [red, green, blue] = sampleProbes(await bake('room.xml', { probes: 0.5 }), [0, 1.2, 0], [0, 1, 0]);
 */
export function sampleProbes(
  { probes, lighting }: { probes?: Probes; lighting: { probes?: Float32Array } },
  position: Vector,
  normal: Vector,
): Rgb {
  const light = lighting.probes;
  if (!probes || !light) throw new OptionError('the bake has no light probes; bake it with --probes');
  if (!(length(position) < Infinity && length(normal) > 0 && length(normal) < Infinity))
    throw new OptionError('the position and the normal must be three numbers each, and the normal not zero');
  return probeSampler(probes, light)(position, normalize(normal));
}

/** `sampleProbes`, for many points that need no checking. */
export function probeSampler(probes: Probes, light: Float32Array): (position: Vector, normal: Vector) => Rgb {
  const { grids, sun, walls } = probes;
  const lattices = grids.map((grid, index) => ({
    first: probeCount(...grids.slice(0, index)),
    step: stepOf(grid),
    spacing: spacingOf(grid),
  }));
  // RGB, and the weight.
  const [front, back] = [new Float64Array(4), new Float64Array(4)];
  // From a probe to the point, in spacings.
  const offset: [number, number, number] = [0, 0, 0];
  return (position, normal) => {
    const gaps = grids.map((grid) => length(subtract(position, nearestIn(grid, position))));
    const index = gaps.indexOf(Math.min(...gaps));
    const { counts, min } = grids[index];
    const { first, step, spacing } = lattices[index];
    const within = subtract(nearestIn(grids[index], position), min);
    const cell = eachAxis((k) => Math.min(counts[k] - 2, Math.floor(within[k] / step[k])));
    const terms = termsAt(normal, sun);
    front.fill(0);
    back.fill(0);
    for (let corner = 0; corner < 8; corner++) {
      let probe = 0;
      let trilinear = 1;
      for (let k = 2; k >= 0; k--) {
        const place = cell[k] + ((corner >> k) & 1);
        probe = probe * counts[k] + place;
        offset[k] = (within[k] - place * step[k]) / spacing;
        trilinear *= 1 - Math.abs(within[k] / step[k] - place);
      }
      probe += first;
      const past = pastWalls(walls, 8 * probe + corner, offset);
      const fading = past > 0 ? (1 + past / PROBE_WEIGHT.reach) ** PROBE_WEIGHT.power : 1;
      const weight = (trilinear + PROBE_WEIGHT.floor) / fading;
      const cosine = -dot(offset, normal) / (length(offset) + 1e-6);
      const inFront = Math.max(0, Math.min(1, 0.5 + cosine / (2 * BEHIND.edge)));
      for (let c = 0; c < 4; c++) {
        const value = c < 3 ? irradianceOf(light, probe, terms, c) : 1;
        front[c] += weight * inFront * value;
        back[c] += weight * (1 - inFront) * value;
      }
    }
    const total = front[3] + back[3];
    return eachAxis((c) => {
      const ahead = (front[c] + BEHIND.trust * (front[c] + back[c])) / (front[3] + BEHIND.trust * total);
      return (front[c] + Math.min(back[c], BEHIND.brighter * ahead * back[3])) / total;
    });
  };
}

function irradianceOf(light: Float32Array, probe: number, terms: number[], channel: number): number {
  let sum = 0;
  for (let i = 0; i < COEFFICIENTS; i++) sum += terms[i] * light[3 * (COEFFICIENTS * probe + i) + channel];
  return Math.max(0, sum);
}

/** How far a point lies past the walls that a probe has in one cell, in spacings. */
function pastWalls(walls: Int8Array, cell: number, point: Vector): number {
  let past = 0;
  for (let at = 4 * WALLS_A_CELL * cell, end = at + 4 * WALLS_A_CELL; at < end; at += 4) {
    const along = walls[at] * point[0] + walls[at + 1] * point[1] + walls[at + 2] * point[2];
    past = Math.max(past, along / NORMAL_UNIT - walls[at + 3] / DISTANCE_UNIT);
  }
  return past;
}
