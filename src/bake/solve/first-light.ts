import type { Kernel } from '../../compute/kernel.js';
import { reflect } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import type { LitLayer } from '../lights/direct-light.js';
import { addGlow, collect, type Hits } from '../matrix/hemisphere.js';
import { sum } from './vectors.js';

/** A layer's light on the tiles before any of it has bounced, as four numbers a tile. */
export interface FirstLight {
  /** The radiosity of skies and broad emitters, for each target of the tiles' rays. */
  glow: Float64Array;
  /** The irradiance from all of those, and from the hidden skies among them. */
  gathered: Float64Array;
  hiddenSky: Float64Array;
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
  const { shown, hidden } = layer;
  const [hiddenSkies, others] = [hidden, shown].map((sources) =>
    addGlow(new Float64Array(4 * hits.targets), sampled, hits.patches, sources),
  );
  const irradianceFrom = async (glow: Float64Array): Promise<Float64Array> =>
    glow.some((value) => value > 0)
      ? kernel.arena.scope(
          async () => new Float64Array(await collect(kernel, hits, kernel.arena.copy(Float32Array, glow))),
        )
      : new Float64Array(4 * hits.patches.count);
  const hiddenSky = await irradianceFrom(hiddenSkies);
  return {
    glow: sum(hiddenSkies, others),
    gathered: sum(await irradianceFrom(others), hiddenSky),
    hiddenSky,
    direct: layer.tiles,
    reflected: await reflect(kernel, sampled, hits.patches, [layer.texels, layer.hiddenTexels]),
  };
}
