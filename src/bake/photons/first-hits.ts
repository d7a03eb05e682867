import { BURIED_HIT, type Data, jobs, PHOTON_BATCH } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { add, ORIGIN, scale, type Vector, vectorAt } from '../../model/geometry/vector.js';
import { totalOf } from '../../model/total.js';
import type { SampledScene } from '../atlas/texels.js';
import { isSun, type Light, type SourceTable, tabulateSources } from './sources.js';

/** Where a light's photons first land, as shares of them. */
export interface FirstHits {
  light: Light;
  /** In lumens. For a sun, it is all that crosses the sphere around the scene. */
  flux: Vector;
  front: number;
  back: number;
  escaped: number;
  /** The same three as shares of each channel's flux, with buried fronts among the backs. Tints have absorbed the rest. */
  kept: Record<'front' | 'back' | 'escaped', [number, number, number]>;
  /** The surface whose back takes the most of it, or -1. */
  blocker: number;
  /** For each photon: the texel that takes it, if that is not negative. */
  texels: Int32Array;
}

const PHOTONS_A_TRIANGLE = 4096;
const MIN_PHOTONS = 64;

function fluxOf({ lights, firstSource, fluxes }: SourceTable, index: number, radius: number): Vector {
  let flux = ORIGIN;
  for (let at = firstSource[index]; at < firstSource[index + 1]; at++) flux = add(flux, vectorAt(fluxes, at, 4));
  return isSun(lights[index]) ? scale(flux, Math.PI * radius ** 2) : flux;
}

function countHits(
  { charts, triangles }: SampledScene,
  { faces, texels, tints }: Pick<Data['beams'], 'faces' | 'texels' | 'tints'>,
  first: number,
  end: number,
): Omit<FirstHits, 'light' | 'flux'> {
  const kept: FirstHits['kept'] = { front: [0, 0, 0], back: [0, 0, 0], escaped: [0, 0, 0] };
  const hits = { front: 0, back: 0, escaped: 0, kept, blocker: -1, texels: texels.slice(first, end) };
  const blocked = new Map<number, number>();
  for (let ray = first; ray < end; ray++) {
    const face = faces[ray];
    const kind = face < 0 ? 'escaped' : charts.ofFace[face] < 0 ? 'back' : 'front';
    hits[kind] += 1 / (end - first);
    for (let k = 0; k < 3; k++)
      kept[texels[ray] === BURIED_HIT ? 'back' : kind][k] += tints[4 * ray + k] / (end - first);
    if (kind !== 'back') continue;
    const surface = triangles.surface[face >> 1];
    blocked.set(surface, (blocked.get(surface) ?? 0) + 1);
    if ((blocked.get(surface) ?? 0) > (blocked.get(hits.blocker) ?? 0)) hits.blocker = surface;
  }
  return hits;
}

/** Shares up to `budget` photons among the lights. This has nothing in common with the direct light at the texels. */
export function traceFirstHits(
  kernel: Kernel,
  sampled: SampledScene,
  lights: readonly Light[],
  budget: number,
): Promise<FirstHits[]> {
  const { arena } = kernel;
  const { triangles } = sampled;
  return arena.scope(async () => {
    const sources = tabulateSources(arena, triangles, lights);
    const fluxes = sources.lights.map((_, index) => fluxOf(sources, index, triangles.radius));
    const strengths = fluxes.map(([red, green, blue]) => red + green + blue);
    const photons = Math.min(budget, PHOTONS_A_TRIANGLE * triangles.count) / totalOf(strengths);
    const firstRay = arena.array(Int32Array, lights.length + 1);
    for (const [i, strength] of strengths.entries()) {
      firstRay[i + 1] = firstRay[i] + Math.max(MIN_PHOTONS, Math.round(photons * strength));
    }
    const rays = firstRay[lights.length];
    const [ofRay, faces, texels] = [0, 1, 2].map(() => arena.array(Int32Array, rays));
    for (let i = 0; i < lights.length; i++) ofRay.fill(i, firstRay[i], firstRay[i + 1]);
    const beams = { ...sources, firstRay, rays, ofRay, faces, texels, tints: arena.vectors(rays) };
    await jobs.landPhotons(kernel, Math.ceil(rays / PHOTON_BATCH), { ...sampled, sources, beams });
    return sources.lights.map((light, i) => ({
      light,
      flux: fluxes[i],
      ...countHits(sampled, beams, firstRay[i], firstRay[i + 1]),
    }));
  });
}
