import type { Kernel } from '../../compute/kernel.js';
import { reflect } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import type { LitLayer } from '../lights/direct-light.js';
import { glows, type Sources } from '../lights/layers.js';
import { addGlow, collect, type Hits } from '../matrix/hemisphere.js';

/** A layer's light on the tiles before any of it has bounced, as vectors in the arena. */
export interface FirstLight {
  /** The radiosity of skies and broad emitters, for each target of the tiles' rays. */
  glow: Float32Array;
  /** The irradiance from all of those, and from the hidden skies among them. */
  gathered: Float32Array;
  hiddenSky: Float32Array;
  /** The irradiance from lamps and compact emitters, and what `reflect` makes of it. */
  direct: Float32Array;
  reflected: Float32Array;
  /** Once translucent sheets have been settled: all that comes through them. `reflected` then holds it too. */
  transmitted?: Float32Array;
}

export async function findFirstLight(
  kernel: Kernel,
  sampled: SampledScene,
  hits: Hits,
  layer: LitLayer,
): Promise<FirstLight> {
  const { arena } = kernel;
  const hiddenGlow = addGlow(arena.vectors(hits.targets), sampled, hits.patches, layer.hidden);
  const glow = addGlow(arena.copy(Float32Array, hiddenGlow), sampled, hits.patches, layer.shown);
  const irradianceFrom = async (radiosity: Float32Array, ...all: Sources[]): Promise<Float32Array> =>
    all.some(glows) ? collect(kernel, hits, radiosity) : arena.vectors(hits.patches.count);
  return {
    glow,
    gathered: await irradianceFrom(glow, layer.hidden, layer.shown),
    hiddenSky: await irradianceFrom(hiddenGlow, layer.hidden),
    direct: layer.tiles,
    reflected: await reflect(kernel, sampled, hits.patches, [layer.texels, layer.hiddenTexels]),
  };
}
