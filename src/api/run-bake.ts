import { estimateBake, withTileSize } from '../bake/estimate.js';
import { computeBake, type Extras } from '../bake/pipeline.js';
import { type Progress, Stages } from '../bake/stages.js';
import type { Device, DeviceKind } from '../compute/device.js';
import { together } from '../compute/job.js';
import { compileKernel, loadKernel } from '../compute/node/load-kernel.js';
import { withDevice } from '../compute/node/with-device.js';
import type { WorkerOptions, Workers } from '../compute/workers.js';
import type { Bake, BakeShape } from '../model/bake.js';
import type { Scene, SizedScene } from '../model/scene.js';
import { checkSettings } from '../read/input/check-settings.js';
import { withProbes } from '../read/probes.js';
import { type ReadOptions, readScene } from '../read/read-scene.js';
import { checkWritable } from '../store/folder.js';
import type { SaveOptions, Saving } from '../store/save-bake.js';

/** Settings among these override the scene's own. */
export interface BakeOptions extends ReadOptions, WorkerOptions, SaveOptions {
  /** The folder to write, or a function of the scene's name that gives it. Without one, nothing is written. */
  out?: string | ((sceneName: string) => string);
  /** With `gpu`, hemisphere rays are traced through WebGPU, which needs the `webgpu` package. The default is `cpu`. */
  device?: DeviceKind;
  onProgress?: (progress: Progress) => void;
}

/** Takes a scene to its bake. */
export type Baker = (scene: SizedScene, stages: Stages, device: Device | undefined, extras: Extras) => Promise<Bake>;

/** Up to this size, and this time to read it, a scene bakes sooner on one thread. */
const TINY = { texels: 60_000, triangles: 8, milliseconds: 50 };
/** Past this much memory, the arena is given back before the bake is written, so that the two do not add up. */
const HEAVY_BYTES = 300e6;

async function load(source: string | Scene, options: BakeOptions): Promise<Scene> {
  if (typeof source === 'string') return readScene(source, options);
  const fittedTexels = source.fittedTexels && options.texelSize === undefined;
  return withProbes({ ...source, fittedTexels, settings: { ...source.settings, ...checkSettings(options) } }, options);
}

/** One whole bake: reads the scene, refuses early what cannot work, computes, and writes. */
export async function runBake(
  source: string | Scene,
  options: BakeOptions & Pick<Saving, 'dismissWorkers'>,
  workers: Workers,
  baker: Baker = async (scene, stages, device, extras) =>
    computeBake(Object.assign(await loadKernel(workers), { device }), scene, extras, stages),
): Promise<Bake> {
  const stages = new Stages(options.onProgress);
  const slow = setTimeout(() => workers.startAll(), TINY.milliseconds);
  const loading = stages.run('load', () => load(source, options)).finally(() => clearTimeout(slow));
  const [scene] = await together([loading, compileKernel()]);
  const estimate = estimateBake(scene);
  const { texels, triangles } = estimate;
  if (texels > TINY.texels || triangles > TINY.triangles || scene.sensors.length > 0 || scene.probes?.length)
    workers.startAll();
  const folder = typeof options.out === 'function' ? options.out(scene.name) : options.out;
  if (folder !== undefined) await checkWritable(folder, scene.files);

  const sized = withTileSize(scene, estimate);
  let sceneGlb: Promise<Uint8Array> | undefined;
  const onShape = (shape: BakeShape): void => {
    if (folder === undefined) return;
    // The writers load while the workers trace. A failure is thrown when the files are written.
    sceneGlb = import('../formats/glb/encode.js').then(({ encodeSceneGlb }) => encodeSceneGlb(shape));
    Promise.allSettled([sceneGlb, import('../store/save-bake.js'), import('../compute/node/garbage.js')]);
  };
  const bake = await withDevice(options, (device) => baker(sized, stages, device, { ...options, onShape }));
  stages.begin('export');
  if (folder !== undefined) {
    if (estimate.bytes > HEAVY_BYTES) await (await import('../compute/node/garbage.js')).releaseKernels(workers);
    const { saveBake } = await import('../store/save-bake.js');
    await saveBake(bake, folder, { ...options, inputs: scene.files, sceneGlb }, workers);
  }
  stages.report(1);
  return bake;
}
