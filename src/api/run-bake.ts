import { estimateBake } from '../bake/estimate.js';
import { computeBake, type Kept } from '../bake/pipeline.js';
import { type Progress, Stages } from '../bake/stages.js';
import { Kernel } from '../compute/kernel.js';
import type { WorkerOptions, Workers } from '../compute/workers.js';
import type { Bake } from '../model/bake.js';
import type { Scene } from '../model/scene.js';
import { checkSettings } from '../read/check-settings.js';
import { type ReadOptions, readScene } from '../read/read-scene.js';
import { checkWritable } from '../store/folder.js';
import type { SaveOptions } from '../store/save-bake.js';

/** Settings among these override the scene's own. */
export interface BakeOptions extends ReadOptions, WorkerOptions, SaveOptions {
  /** The folder to write, or a function of the scene's name that gives it. Without one, nothing is written. */
  out?: string | ((sceneName: string) => string);
  onProgress?: (progress: Progress) => void;
}

/** Where a scene is baked, and what is left there from an earlier bake. */
export interface Workshop {
  kernel: Kernel;
  kept: Kept;
  /** In stops. Without one, the preview chooses. */
  exposure?: number;
}

/** Up to this size, a scene bakes sooner on one thread. */
const TINY = { texels: 60_000, triangles: 8 };

async function load(source: string | Scene, options: BakeOptions): Promise<Scene> {
  if (typeof source === 'string') return readScene(source, options);
  return { ...source, settings: { ...source.settings, ...checkSettings(options) } };
}

/** One whole bake: reads the scene, refuses early what cannot work, computes, and writes. */
export async function runBake(
  source: string | Scene,
  options: BakeOptions,
  workers: Workers,
  workshopFor: (scene: Scene) => Promise<Workshop> = async () => ({ kernel: new Kernel(workers), kept: {} }),
): Promise<Bake> {
  const stages = new Stages(options.onProgress);
  const scene = await stages.run('load', () => load(source, options));
  const { tileSize, texels, triangles } = estimateBake(scene);
  if (texels > TINY.texels || triangles > TINY.triangles || scene.sensors.length > 0) workers.startAll();
  const folder = typeof options.out === 'function' ? options.out(scene.name) : options.out;
  if (folder !== undefined) await checkWritable(folder, scene.files);
  const { kernel, kept, exposure } = await workshopFor(scene);

  // The writers load while the workers trace.
  const [computed, store] = await Promise.all([
    computeBake(kernel, { ...scene, settings: { ...scene.settings, tileSize } }, options, stages, kept),
    folder === undefined ? undefined : import('../store/save-bake.js'),
  ]);
  const bake = { ...computed, exposure };
  stages.begin('export');
  if (store && folder !== undefined) await store.saveBake(bake, folder, { ...options, inputs: scene.files }, workers);
  stages.report(1);
  return bake;
}
