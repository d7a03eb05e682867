import { jobs } from '../../compute/boundary.js';
import { together } from '../../compute/job.js';
import type { Kernel } from '../../compute/kernel.js';
import { DIRECTION, type MapKind } from '../../model/maps.js';
import type { Scene } from '../../model/scene.js';
import { fill, type Seams } from '../atlas/mend.js';
import type { Pages } from '../atlas/pages.js';
import type { SampledScene } from '../atlas/texels.js';
import type { Directions } from '../lights/direct-light.js';
import { traceOcclusion } from './occlusion.js';
import { maskedLamps, traceShadowMask } from './shadow-mask.js';

/** The texels of a whole bake or of one part, and where they go. A part has no `seams`: those are stitched later. */
export interface Canvas {
  sampled: SampledScene;
  tiles: Int32Array;
  seams?: Seams;
  pages: Pages;
}

async function stitch(kernel: Kernel, { seams }: Canvas, values: Float32Array): Promise<void> {
  if (seams) await jobs.stitchSeams(kernel, 1, { seams, repair: { irradiance: values } });
}

async function drawMap(
  kernel: Kernel,
  canvas: Canvas,
  kind: MapKind,
  levels: Float32Array,
  layer?: number,
): Promise<void> {
  await fill(kernel, canvas.sampled, levels, canvas.tiles);
  await stitch(kernel, canvas, levels);
  await canvas.pages.drawMap(canvas.sampled, kind, levels, layer);
}

/** Mends and draws a layer's light, and its directions if it has them, which spoils their moments. The tiles go with the first. */
export async function drawLayer(
  kernel: Kernel,
  canvas: Canvas,
  layer: number,
  { texels: irradiance, directions }: { texels: Float32Array; directions?: Directions },
): Promise<void> {
  const { sampled, tiles, pages } = canvas;
  if (directions) {
    const directing = { irradiance, ...directions, ...DIRECTION };
    await jobs.directBlock(kernel, sampled.blocks.count, { ...sampled, directing });
    await drawMap(kernel, canvas, 'direction', directions.moments, layer);
  }
  await fill(kernel, sampled, irradiance, tiles);
  // One thread stitches, so the others can draw the tiles.
  await together([stitch(kernel, canvas, irradiance), layer === 0 && pages.drawTiles(sampled, tiles)]);
  await pages.drawLight(sampled, layer, irradiance);
}

/** Traces and draws those maps that the scene asks for and that belong to no layer. */
export async function drawShade(kernel: Kernel, canvas: Canvas, scene: Scene): Promise<void> {
  const draw = (kind: MapKind, trace: typeof traceOcclusion): Promise<void> =>
    kernel.arena.scope(async () => drawMap(kernel, canvas, kind, await trace(kernel, canvas.sampled, scene)));
  if (scene.settings.occlusion > 0) await draw('occlusion', traceOcclusion);
  if (maskedLamps(scene).length > 0) await draw('shadowMask', traceShadowMask);
}
