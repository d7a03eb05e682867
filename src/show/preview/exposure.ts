import type { Workers } from '../../compute/workers.js';
import type { Bake } from '../../model/bake.js';
import { color } from '../../model/color.js';
import { percentilesOf } from '../../model/percentiles.js';
import type { Camera } from '../../model/scene.js';
import { drawFrame } from './draw-frame.js';

/** Pixels in the picture that is metered. */
const METER_PIXELS = 3000;

/** How bright a white surface is shown in even light, and at most in all but the view's brightest tenth. */
const EVEN_WHITE = 0.6;
const BRIGHT_WHITE = 1.4;

/**
 * An exposure for the camera's view, in stops and to a tenth.
 *
 * It meters the light that falls on what the camera sees, as an incident meter does. So a lamp or the sky in view
 * does not darken the picture, and dark materials stay dark. Where no lit surface is in view, it meters what glows
 * there, or else all the tiles.
 */
export async function chooseExposure(bake: Bake, camera: Camera, workers: Workers): Promise<number> {
  const shrink = Math.min(1, Math.sqrt(METER_PIXELS / (camera.width * camera.height)));
  const small = { ...camera, width: Math.ceil(camera.width * shrink), height: Math.ceil(camera.height * shrink) };
  const { lux } = await drawFrame(bake, small, { surfaces: 'white', flat: false }, workers);
  const incident = meter(lux, 1 / Math.PI);
  if (incident !== undefined) return incident;
  const unlit = { ...bake, materials: bake.materials.map((material) => ({ ...material, flat: color(0) })) };
  const { pixels } = await drawFrame(unlit, small, { surfaces: 'materials', flat: false, linear: true }, workers);
  return meter(pixels as Float32Array, 1) ?? meter(bake.lighting.tiles, 1 / Math.PI) ?? 0;
}

/** `toLuminance` turns `values` into the cd/m² of a white surface. Returns nothing if they are all black. */
function meter(values: Float32Array, toLuminance: number): number | undefined {
  const percentile = percentilesOf(values);
  if (percentile(1) === 0) return undefined;
  const typical = Math.cbrt(percentile(0.35) * percentile(0.55) * percentile(0.75));
  const bright = percentile(0.9);
  const gain = Math.min(EVEN_WHITE / Math.sqrt(typical * bright), BRIGHT_WHITE / bright) / toLuminance;
  return Math.round(10 * Math.log2(gain)) / 10 + 0;
}
