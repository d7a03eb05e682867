import { jobs, PHOTON_BATCH } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { add, ORIGIN, scale, type Vector, vectorAt } from '../../model/geometry/vector.js';
import { totalOf } from '../../model/total.js';
import type { Patches } from '../atlas/patches.js';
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
  kept: Record<'front' | 'back' | 'escaped', Vector>;
  /** The number of photons on fronts that are not buried. */
  landed: number;
  /** If it is behind a surface: the one whose back takes the most of it. Otherwise -1. */
  blocker: number;
  /** For each photon: the tile that takes it, if that is not negative. */
  tiles: Int32Array;
}

/** A light or camera is behind a surface once this share of its view is backs. One above a roof has half at most. */
const BEHIND = 0.6;
const PHOTONS_A_TRIANGLE = 4096;
/** However faint, each light gets so many photons, or an even part of this share of them all. */
const LEAST = { photons: 64, share: 0.25 };

function fluxOf({ lights, firstSource, fluxes }: SourceTable, index: number, radius: number): Vector {
  let flux = ORIGIN;
  for (let at = firstSource[index]; at < firstSource[index + 1]; at++) flux = add(flux, vectorAt(fluxes, at, 4));
  return isSun(lights[index]) ? scale(flux, Math.PI * radius ** 2) : flux;
}

/** The surface whose back takes the most of these photons, or -1. */
function findBlocker({ charts, triangles }: SampledScene, faces: Int32Array): number {
  const blocked = new Map<number, number>();
  let blocker = -1;
  for (const face of faces) {
    if (face < 0 || charts.ofFace[face] >= 0) continue;
    const surface = triangles.surface[face >> 1];
    blocked.set(surface, (blocked.get(surface) ?? 0) + 1);
    if ((blocked.get(surface) ?? 0) > (blocked.get(blocker) ?? 0)) blocker = surface;
  }
  return blocker;
}

/** Shares up to `budget` photons among the lights. This has nothing in common with the direct light at the texels. */
export function traceFirstHits(
  kernel: Kernel,
  sampled: SampledScene & { patches: Patches },
  lights: readonly Light[],
  budget: number,
): Promise<FirstHits[]> {
  const { arena } = kernel;
  const { triangles } = sampled;
  return arena.scope(async () => {
    const sources = tabulateSources(arena, triangles, lights);
    const fluxes = sources.lights.map((_, index) => fluxOf(sources, index, triangles.radius));
    const strengths = fluxes.map(([red, green, blue]) => red + green + blue);
    const all = Math.min(budget, PHOTONS_A_TRIANGLE * triangles.count);
    const [photons, least] = [all / totalOf(strengths), Math.max(LEAST.photons, (LEAST.share * all) / lights.length)];
    const firstRay = arena.array(Int32Array, lights.length + 1);
    for (const [i, strength] of strengths.entries()) {
      firstRay[i + 1] = firstRay[i] + Math.round(Math.max(least, photons * strength));
    }
    const rays = firstRay[lights.length];
    const [ofRay, faces, tiles] = [0, 1, 2].map(() => arena.array(Int32Array, rays));
    for (let i = 0; i < lights.length; i++) ofRay.fill(i, firstRay[i], firstRay[i + 1]);
    const beams = { ...sources, firstRay, rays, ofRay, faces, tiles, tints: arena.vectors(rays) };
    await jobs.landPhotons(kernel, Math.ceil(rays / PHOTON_BATCH), { ...sampled, sources, beams });
    const fates = { sums: arena.array(Float64Array, 16 * lights.length) };
    await jobs.tallyBeam(kernel, lights.length, { ...sampled, beams, fates });
    return sources.lights.map((light, i) => {
      const [first, end] = firstRay.subarray(i, i + 2);
      const shares = fates.sums.slice(16 * i, 16 * i + 16).map((sum) => sum / (end - first));
      const [front, back, escaped, buried] = [0, 1, 2, 3].map((fate) => vectorAt(shares, fate, 4));
      const counts = { front: shares[3] + shares[15], back: shares[7], escaped: shares[11] };
      return {
        light,
        flux: fluxes[i],
        ...counts,
        landed: fates.sums[16 * i + 3],
        kept: { front, back: add(back, buried), escaped },
        blocker: counts.back > BEHIND ? findBlocker(sampled, faces.subarray(first, end)) : -1,
        tiles: tiles.slice(first, end),
      };
    });
  });
}
