import { estimateBake } from '../../dist/bake/estimate.js';
import { computeBake } from '../../dist/bake/pipeline.js';
import { Stages } from '../../dist/bake/stages.js';
import { checkedKernel } from './checked-kernel.ts';
import { readBody } from './scene-files.ts';
import { withWorkers } from './workers.ts';

/** Bakes a scene, and gives what `use` makes of its kernel, its sampled scene and its cells. */
export async function withCells(body, use) {
  const scene = await readBody(body);
  const sized = { ...scene, settings: { ...scene.settings, tileSize: estimateBake(scene).tileSize } };
  return withWorkers({}, async (workers) => {
    const [kernel, cache] = [checkedKernel(workers), {}];
    await computeBake(kernel, sized, {}, new Stages(), cache);
    return use(kernel, cache.layout.sampled, cache.cells);
  });
}
