import type { Arena } from '../../compute/arena.js';
import type { Data } from '../../compute/boundary.js';
import type { Patches } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import type { Scouted } from '../gather/scouts.js';
import type { LitLayer } from '../lights/direct-light.js';
import { surfacesOf } from '../lights/emitters.js';
import type { SkyGrid } from '../lights/sky.js';
import type { Bounces } from '../solve/bounces.js';

/** What the stages made, once the layers' texels hold all their light. */
export interface Finished {
  sampled: SampledScene;
  tiles: Patches;
  sky: SkyGrid;
  layers: LitLayer[];
  bounces: Bounces;
  scouted: (Scouted | undefined)[];
}

/** A layer as a camera sees it: with every emitter and sky, and with the bright tiles like any other. */
export function sceneryOf(arena: Arena, { sampled, tiles, layers, bounces }: Finished, index: number): Data['scenery'] {
  const { texels, hiddenTexels, shown, hidden } = layers[index];
  const glows = arena.array(Uint8Array, sampled.triangles.firstTriangle.length);
  for (const surface of surfacesOf(sampled, [...shown.emitters, ...shown.broad])) glows[surface] = 1;
  return {
    texels,
    hasHidden: Number(hiddenTexels !== undefined),
    hiddenTexels: hiddenTexels ?? arena.vectors(0),
    hiddenSky: bounces.tiles[index].first.hiddenSky,
    nearRadii: arena.array(Float32Array, tiles.count),
    tileOfTexel: tiles.ofTexel,
    sky: arena.copy(
      Float32Array,
      shown.sky.map((value, i) => value + hidden.sky[i]),
    ),
    glows,
    reflects: 1,
  };
}
