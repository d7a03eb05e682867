import { withWorkers } from '../compute/node/thread-pool.js';
import type { Bake } from '../model/bake.js';
import type { Scene } from '../model/scene.js';
import type { BakeOptions } from './run-bake.js';

/**
 * Bakes a scene, given as a file or as `readScene` returned it, and writes it to `options.out` if that is set.
 * A solve that does not converge is no error: see `solve.converged`.
 *
 * @throws A `KilnError`, or the signal's reason.
 * @example
 * const result = await bake('study.xml', { out: 'bake-output/study', quality: 'draft' });
 * console.log(result.solve.iterations);
 */
export function bake(scene: string | Scene, options: BakeOptions = {}): Promise<Bake> {
  // One thread starts while the code loads and the scene is read. A tiny scene is done before more would pay for their start.
  return withWorkers(
    options,
    async (workers) =>
      (await import('./run-bake.js')).runBake(scene, { ...options, dismissWorkers: () => workers.close() }, workers),
    true,
  );
}
