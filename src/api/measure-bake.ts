import type { Estimate } from '../bake/estimate.js';
import { measureLayout } from '../bake/measure.js';
import { loadKernel } from '../compute/node/load-kernel.js';
import { withWorkers } from '../compute/node/thread-pool.js';
import type { WorkerOptions } from '../compute/workers.js';
import type { Scene } from '../model/scene.js';

/**
 * Counts the texels and tiles that a bake would have, and estimates its memory from them. It traces no light, and takes
 * up to a third of the bake's time.
 *
 * @throws A `LimitError` if the bake would be past a limit.
 * @example
 * const { bytes } = await measureBake(await readScene('campus.xml', { texelSize: 0.025 }));
 */
export function measureBake(scene: Scene, options: WorkerOptions = {}): Promise<Estimate> {
  return withWorkers(options, async (workers) => measureLayout(await loadKernel(workers), scene));
}
