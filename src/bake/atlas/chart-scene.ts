import type { Kernel } from '../../compute/kernel.js';
import type { SizedScene } from '../../model/scene.js';
import { findBarriers, findFlanks } from './barriers.js';
import { Cutter } from './cutter.js';
import { findZones, sizeTexels } from './density.js';
import { cutAlong } from './partition.js';
import { coarsenPlainCharts } from './plain-charts.js';
import { subdivide } from './subdivide.js';
import { cutSurvey, type SizedSurvey, type Survey, surveyScene } from './survey.js';
import { maxChartSize, type Unwrapped, unwrap } from './unwrap.js';
import { cutAtZones } from './zones.js';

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
  const parts = scene.surfaces.map((surface) => ({
    material: surface.material,
    mesh: subdivide(surface, ((maxChartSize(scene) - 2) * scene.settings.texelSize) / surface.texelScale),
  }));
  const whole = await surveyScene(kernel, scene, parts);
  const zones = await findZones(kernel, scene, whole);
  const cut = async (before: Survey, makeCuts: (cutter: Cutter) => void): Promise<SizedSurvey> => {
    const cutter = new Cutter(before);
    makeCuts(cutter);
    const after = await cutSurvey(kernel, scene, before, cutter);
    const texelSizes = kernel.arena.array(Float32Array, after.triangles.count);
    sizeTexels(scene, after, zones, texelSizes);
    return { ...after, density: { texelSizes } };
  };
  const zoned = await cut(whole, (cutter) => zones.length > 0 && cutAtZones(cutter, whole, zones));
  const barriers = await findBarriers(kernel, zoned);
  const survey = await cut(zoned, (cutter) => cutAlong(cutter, zoned, barriers));
  const unwrapped = await unwrap(kernel, scene, survey, await findFlanks(kernel, survey, barriers));
  const exposed =
    scene.fittedTexels && scene.fittedTiles ? await coarsenPlainCharts(kernel, scene, survey, unwrapped) : [];
  return { survey, unwrapped, grading: { zoned: zones.length > 0, exposed } };
}
