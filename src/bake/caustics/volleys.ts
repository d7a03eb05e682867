import { type Data, jobs, PILOT_STRATA } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { totalOf } from '../../model/total.js';
import type { SampledScene } from '../atlas/texels.js';
import type { SourceRuns } from '../photons/sources.js';
import type { Casters } from './casters.js';

export type Volleys = Data['volleys'];

/** Past this many volleys, lights share them. */
const MAX_VOLLEYS = 4096;
const MAX_SIDE = 64;
/** As shares of the budget: the pilots, and the rays that even the smallest caster gets. */
const PILOT_SHARE = 1 / 16;
const LEAST_SHARE = 1 / 8;
/**
 * A caster gets the whole budget once its cross-section is this share of the scene's texels, or it turns this share of
 * the lamps' light.
 */
const WIDE = 1 / 10;
const STRONG = 1 / 2;
/** A field whose pilots all went to the sky gets this share of the photons of one whose pilots landed. */
const ESCAPING = 1 / 16;
/** A caster's light is judged against this power of its own level, since a dim one may stand in a dim room. */
const ADAPTATION = 0.75;

/** The first source of each run that has volleys of its own, and the end. Each sun is such a run. */
function mergeRuns({ firstSource, firstSun, count }: SourceRuns, most: number): number[] {
  const local = firstSource.filter((source) => source < firstSun);
  const each = Math.ceil(local.length / most);
  const suns = Array.from({ length: count - firstSun + 1 }, (_, i) => firstSun + i);
  return [...local.filter((_, i) => i % each === 0), ...suns];
}

/** The fields of a volley in which pilots found something, and those around them, where they may have missed it. */
function liveFields({ side }: Volleys, found: Float32Array, volley: number): Set<number> {
  const first = volley * side * side;
  const live = new Set<number>();
  for (let at = 0; at < side * side; at++) {
    for (let i = 0; found[first + at] > 0 && i < 9; i++) {
      const [x, y] = [(at % side) + (i % 3) - 1, Math.floor(at / side) + Math.floor(i / 3) - 1];
      if (Math.min(x, y) >= 0 && Math.max(x, y) < side) live.add(first + y * side + x);
    }
  }
  return live;
}

/** Gives each field its photons, and returns the flux of those that are strongest; or 0 if no light is turned. */
function sharePhotons(volleys: Volleys, sources: SourceRuns, casters: Casters, texels: number, budget: number): number {
  const size = volleys.side ** 2;
  const sumOf = (values: Float32Array, volley: number): number =>
    totalOf(values.subarray(volley * size, (volley + 1) * size));
  const [widest, fluxes] = [0, 1].map(() => new Float64Array(casters.count));
  let turned = 0;
  const lit = [...volleys.caster].flatMap((caster, volley) => {
    const [flux, section] = [sumOf(volleys.fluxes, volley), sumOf(volleys.sections, volley)];
    if (!(flux > 0)) return [];
    widest[caster] = Math.max(widest[caster], section);
    fluxes[caster] += flux;
    if (volleys.firstSource[volley] < sources.firstSun) turned += flux / sources.cumulative[sources.firstSun];
    const landing = liveFields(volleys, volleys.sections, volley);
    const fields = [...liveFields(volleys, volleys.fluxes, volley)].map((field) => ({
      field,
      share: landing.has(field) ? 1 : ESCAPING,
    }));
    const cost = fields.reduce((sum, { field, share }) => sum + share * volleys.stretches[field], 0);
    return { caster, flux, section, fields, cost };
  });
  const weights = lit.map(({ caster, flux, section }) => {
    const adapted = (fluxes[caster] / (widest[caster] + 1)) ** ADAPTATION;
    return Math.sqrt((flux / adapted) * (section + 1));
  });
  const need = Math.max(totalOf(widest) / (WIDE * texels), turned / STRONG);
  const rays = budget * Math.min(1, LEAST_SHARE + need);
  const total = totalOf(weights);
  let strongest = 0;
  for (const [i, { flux, fields, cost }] of lit.entries()) {
    const strataFor = (share: number): number =>
      Math.max(PILOT_STRATA / 2, Math.round(Math.sqrt((share * rays * weights[i]) / total / cost / 2)));
    for (const { field, share } of fields) volleys.strata[field] = strataFor(share);
    strongest = Math.max(strongest, flux / (2 * strataFor(1) ** 2 * fields.length));
  }
  return strongest;
}

/** Pairs the sources with the casters, tries each pair with pilots, and shares up to about `budget` rays among them. */
export async function planVolleys(
  kernel: Kernel,
  data: SampledScene & { sources: SourceRuns; casters: Casters; random: Data['random'] },
  budget: number,
): Promise<{ volleys: Volleys; unit: number }> {
  const { arena } = kernel;
  const { sources, casters, texels } = data;
  const runs = mergeRuns(sources, MAX_VOLLEYS / casters.count);
  const count = (runs.length - 1) * casters.count;
  const column = (of: (run: number, caster: number) => number): Int32Array =>
    arena.copy(
      Int32Array,
      Array.from({ length: count }, (_, i) => of(Math.floor(i / casters.count), i % casters.count)),
    );
  const side = Math.max(
    2,
    Math.min(MAX_SIDE, Math.floor(Math.sqrt((PILOT_SHARE * budget) / (PILOT_STRATA ** 2 * count)))),
  );
  const fields = count * side * side;
  const volleys = {
    side,
    firstSource: column((run) => runs[run]),
    endSource: column((run) => runs[run + 1]),
    caster: column((_, caster) => caster),
    fluxes: arena.array(Float32Array, fields),
    sections: arena.array(Float32Array, fields),
    stretches: arena.array(Float32Array, fields),
    strata: arena.array(Int32Array, fields),
  };
  await jobs.pilotField(kernel, fields, { ...data, volleys });
  return { volleys, unit: sharePhotons(volleys, sources, casters, texels.count, budget) };
}
