import type { Kernel } from '../compute/kernel.js';
import { allocateRays, cast } from '../compute/rays/rays.js';
import type { EnergyBalance } from '../model/diagnostics.js';
import { add, ORIGIN, scale, type Vector } from '../model/geometry/vector.js';
import type { SampledScene } from './atlas/texels.js';
import type { PhotonSource } from './lights/photons.js';
import type { FormFactors } from './matrix/form-factors.js';

/** Where a source's light first lands, as shares of it. */
export interface FirstHits {
  source: PhotonSource;
  front: number;
  back: number;
  escaped: number;
  /** The surface whose back takes the most of it, or -1. */
  blocker: number;
}

const PHOTONS = 2 ** 16;
const PHOTONS_A_TRIANGLE = 4096;
const MIN_PHOTONS = 64;

/** Sends photons from each source. This shares nothing with the direct light at the texels but the geometry. */
export async function followPhotons(
  kernel: Kernel,
  sampled: SampledScene,
  sources: readonly PhotonSource[],
  share = 1,
): Promise<FirstHits[]> {
  const strength = ({ flux }: PhotonSource): number => flux[0] + flux[1] + flux[2];
  const total = sources.reduce((sum, source) => sum + strength(source), 0) || 1;
  const photons = share * Math.min(PHOTONS, PHOTONS_A_TRIANGLE * sampled.triangles.count);
  const counts = sources.map((source) => Math.max(MIN_PHOTONS, Math.round((photons * strength(source)) / total)));
  return kernel.arena.scope(async () => {
    const rays = allocateRays(
      kernel.arena,
      counts.reduce((a, b) => a + b, 0),
    );
    let next = 0;
    sources.forEach((source, index) => {
      for (let i = 0; i < counts[index]; i++, next++) {
        const [origin, direction] = source.emit(i, counts[index]);
        for (let axis = 0; axis < 3; axis++) {
          rays.origins[4 * next + axis] = origin[axis];
          rays.directions[4 * next + axis] = direction[axis];
        }
        rays.directions[4 * next + 3] = Infinity;
      }
    });
    await cast(kernel, sampled, 'castRays', rays);
    next = 0;
    return sources.map((source, index): FirstHits => {
      const hits = { source, front: 0, back: 0, escaped: 0, blocker: -1 };
      const blocked = new Map<number, number>();
      for (const end = next + counts[index]; next < end; next++) {
        const face = rays.faces[next];
        const kind = face < 0 ? 'escaped' : sampled.charts.ofFace[face] < 0 ? 'back' : 'front';
        hits[kind] += 1 / counts[index];
        if (kind !== 'back') continue;
        const surface = sampled.triangles.surface[face >> 1];
        blocked.set(surface, (blocked.get(surface) ?? 0) + 1);
        if ((blocked.get(surface) ?? 0) > (blocked.get(hits.blocker) ?? 0)) hits.blocker = surface;
      }
      return hits;
    });
  });
}

/**
 * One layer's balance. What is emitted comes from the lights' own figures and their photons, what is absorbed from
 * the finished irradiance, and what is lost after bouncing from the tiles' rays.
 */
export function balanceEnergy(
  firstHits: readonly FirstHits[],
  { hits: { patches }, frontShares, backShares }: FormFactors,
  tiles: { irradiance: ArrayLike<number>; sky: ArrayLike<number> },
): EnergyBalance {
  const overTiles = (flux: (i: number, tile: number) => number): Vector => {
    const total: [number, number, number] = [0, 0, 0];
    for (let tile = 0; tile < patches.count; tile++) {
      for (let k = 0; k < 3; k++) total[k] += patches.weights[tile] * flux(4 * tile + k, tile);
    }
    return total;
  };
  const overSources = (share: (hits: FirstHits) => number): Vector =>
    firstHits.reduce((sum, hits) => add(sum, scale(hits.source.flux, share(hits))), ORIGIN);
  const reflected = (i: number): number => patches.colors[i] * tiles.irradiance[i];
  return {
    emitted: add(
      overSources(({ source, front }) => (source.distant ? front : 1)),
      overTiles((i) => tiles.sky[i]),
    ),
    absorbed: overTiles((i) => tiles.irradiance[i] - reflected(i)),
    escaped: add(
      overSources(({ source, escaped }) => (source.distant ? 0 : escaped)),
      overTiles((i, tile) => reflected(i) * Math.max(0, 1 - frontShares[tile] - backShares[tile])),
    ),
    lostOnBacks: add(
      overSources(({ source, back }) => (source.distant ? 0 : back)),
      overTiles((i, tile) => reflected(i) * backShares[tile]),
    ),
  };
}
