import type { Kernel } from '../../compute/kernel.js';
import type { SizedScene } from '../../model/scene.js';
import { findBarriers } from './barriers.js';
import { cutAtBarriers, cutAtZones } from './cuts.js';
import { findZones, sizeTexels } from './density.js';
import { coarsenPlainCharts } from './plain-charts.js';
import { type SizedSurvey, surveyScene } from './survey.js';
import { type Unwrapped, unwrap } from './unwrap.js';

/** How the lamps' places bore on the size of the texels. */
export interface Grading {
  /** Whether some parts have finer texels than the fitted size. */
  zoned: boolean;
  /** A face of each chart that has coarse ones because no lamp lies before it. */
  exposed: number[];
}

/** Cuts the scene's meshes where the size of their texels changes and along barriers, and then into charts. */
export async function chartScene(
  kernel: Kernel,
  scene: SizedScene,
): Promise<{ survey: SizedSurvey; unwrapped: Unwrapped; grading: Grading }> {
  const whole = await surveyScene(kernel, scene);
  const zoning = await findZones(kernel, scene, whole);
  const zoned = await sizeTexels(kernel, scene, await cutAtZones(kernel, whole, zoning), zoning);
  const barriers = await findBarriers(kernel, zoned);
  const survey =
    barriers.count > 0 ? await sizeTexels(kernel, scene, await cutAtBarriers(kernel, zoned, barriers), zoning) : zoned;
  const unwrapped = await unwrap(kernel, scene, survey, barriers);
  const exposed =
    scene.fittedTexels && scene.fittedTiles ? await coarsenPlainCharts(kernel, scene, survey, unwrapped) : [];
  return { survey, unwrapped, grading: { zoned: zoning.zones.count > 0, exposed } };
}
