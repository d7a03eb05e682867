import type { Kernel } from '../../compute/kernel.js';
import type { SizedScene } from '../../model/scene.js';
import { type Barriers, findBarriers } from './barriers.js';
import { cutAtBarriers, cutAtZones } from './cuts.js';
import { findZones, sizeTexels } from './density.js';
import { coarsenPlainCharts } from './plain-charts.js';
import { type SizedSurvey, surveyScene } from './survey.js';
import { type Unwrapping, unwrap } from './unwrap.js';

/** How the lamps' places bore on the size of the texels. */
export interface Grading {
  /** Whether some parts have finer texels than the fitted size. */
  zoned: boolean;
  /** A face of each chart that has coarse ones because no lamp lies before it. */
  exposed: number[];
}

/** Cuts the scene's meshes where the size of their texels changes, and along barriers. */
async function cutScene(
  kernel: Kernel,
  scene: SizedScene,
): Promise<{ survey: SizedSurvey; barriers: Barriers; zoned: boolean }> {
  const whole = await surveyScene(kernel, scene);
  const zoning = await findZones(kernel, scene, whole);
  const sized = await sizeTexels(kernel, scene, await cutAtZones(kernel, whole, zoning), zoning);
  const barriers = await findBarriers(kernel, sized);
  const survey =
    barriers.count > 0 ? await sizeTexels(kernel, scene, await cutAtBarriers(kernel, sized, barriers), zoning) : sized;
  return { survey, barriers, zoned: zoning.zones.count > 0 };
}

/** Cuts the scene's meshes, and then makes charts of them. */
export async function chartScene(
  kernel: Kernel,
  scene: SizedScene,
): Promise<{ survey: SizedSurvey; unwrapping: Unwrapping; grading: Grading; warnings: string[] }> {
  // Each cut leaves a whole set of the triangles' tables behind.
  const { survey, barriers, zoned } = await kernel.arena.compact(() => cutScene(kernel, scene));
  const { unwrapping, warnings } = await unwrap(kernel, scene, survey, barriers);
  const exposed =
    scene.fittedTexels && scene.fittedTiles ? await coarsenPlainCharts(kernel, scene, survey, unwrapping) : [];
  return { survey, unwrapping, grading: { zoned, exposed }, warnings };
}
