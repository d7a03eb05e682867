import type { Arena } from '../../compute/arena.js';
import { PROFILE_FLOATS } from '../../compute/boundary.js';
import type { UnitVector } from '../../model/geometry/vector.js';
import { once } from '../../model/once.js';
import type { PhotometricWeb } from '../../model/photometry.js';
import type { PointLight, SpotLight } from '../../model/scene.js';
import type { Lamp } from './layers.js';

/** The lamps that have a photometric web, as `profiles.kernel.ts` reads them. */
export interface Profiles {
  table: Float32Array;
  /** Where each starts in the table, which is never at 0; and its flux over its peak intensity, in steradians. */
  ofLamp: Map<Lamp, { profile: number; solidAngle: number }>;
}

/** Degrees from an axis, between which a lamp's light fades to nothing. */
export type Cone = Pick<SpotLight, 'innerAngle' | 'outerAngle'> & { direction: UnitVector };

export const RADIANS = Math.PI / 180;
/** The degrees by which a web's cone is wider than its light. */
const SLACK = 0.05;

const litAngles = new WeakMap<PhotometricWeb, number>();

/** The vertical angle at which a web's light ends. */
function litAngleOf(web: PhotometricWeb): number {
  const { vertical, values } = web;
  if (!litAngles.has(web)) {
    const lastLit = values.reduce((last, share, i) => (share > 0 ? Math.max(last, i % vertical.length) : last), 0);
    litAngles.set(web, vertical[Math.min(lastLit + 1, vertical.length - 1)]);
  }
  return litAngles.get(web) as number;
}

/** The cone that holds all of a lamp's light, unless that is even all round. A web's has a hard rim. */
export function coneOf(lamp: PointLight | SpotLight): Cone | undefined {
  if (lamp.kind === 'spot') return lamp;
  if (!lamp.photometry) return undefined;
  const angle = Math.min(180, litAngleOf(lamp.photometry.web) + SLACK);
  return { direction: lamp.photometry.axes[2], innerAngle: angle, outerAngle: angle };
}

/** 1 minus the cosine, which stays precise for a narrow cone. */
export function depthOf(degrees: number): number {
  return 2 * Math.sin((degrees * RADIANS) / 2) ** 2;
}

/** A web's part of the table, its whole solid angle, and the least angle over which it changes by its peak. */
function describeWeb(web: PhotometricWeb): { floats: number[]; solidAngle: number; grain: number } {
  const [vertical, horizontal] = [web.vertical, web.horizontal].map((angles) => angles.map((angle) => angle * RADIANS));
  const at = (row: number, plane: number): number => web.values[plane * vertical.length + row];
  const totals = [0];
  let grain = 1;
  for (let row = 0; row < vertical.length - 1; row++) {
    const [top, bottom] = [vertical[row], vertical[row + 1]];
    // The integrals of the sine, times the weights of the upper and the lower value.
    const meanCosine = (Math.sin(bottom) - Math.sin(top)) / (bottom - top);
    const [upper, lower] = [Math.cos(top) - meanCosine, meanCosine - Math.cos(bottom)];
    for (let plane = 0; plane < horizontal.length - 1; plane++) {
      const band = (one: number): number => upper * at(row, one) + lower * at(row + 1, one);
      const width = horizontal[plane + 1] - horizontal[plane];
      totals.push(totals[totals.length - 1] + Math.max(0, (width * (band(plane) + band(plane + 1))) / 2));
      grain = Math.min(grain, (bottom - top) / Math.abs(at(row + 1, plane) - at(row, plane)));
    }
  }
  const solidAngle = totals[totals.length - 1];
  const shares = totals.map((total) => total / solidAngle);
  return {
    floats: [vertical.length, horizontal.length].concat(vertical, horizontal, web.values, shares),
    solidAngle,
    grain,
  };
}

export function tabulateProfiles(arena: Arena, lamps: readonly Lamp[]): Profiles {
  const placed = lamps.flatMap((lamp) =>
    lamp.kind === 'point' && lamp.photometry ? { lamp, ...lamp.photometry } : [],
  );
  const webs = new Map<PhotometricWeb, ReturnType<typeof describeWeb> & { start: number }>();
  let size = PROFILE_FLOATS * (1 + placed.length);
  const described = placed.map(({ web }) =>
    once(webs, web, () => {
      const own = { ...describeWeb(web), start: size };
      size += own.floats.length;
      return own;
    }),
  );
  const profiles: Profiles = { table: arena.array(Float32Array, size), ofLamp: new Map() };
  const words = new Int32Array(profiles.table.buffer, profiles.table.byteOffset, size);
  for (const { floats, start } of webs.values()) profiles.table.set(floats, start);
  placed.forEach(({ lamp, axes }, i) => {
    const [profile, { start, grain, solidAngle }] = [PROFILE_FLOATS * (1 + i), described[i]];
    profiles.table.set([...axes[0], 0, ...axes[1], grain, ...axes[2], solidAngle], profile);
    words[profile + 3] = start;
    profiles.ofLamp.set(lamp, { profile, solidAngle });
  });
  return profiles;
}
