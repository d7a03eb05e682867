import { jobs, TRANSLUCENT } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Patches } from './patches.js';
import type { SampledScene } from './texels.js';

export function hasSheets({ materials }: SampledScene): boolean {
  return (materials.optics & TRANSLUCENT) !== 0;
}

/** Adds to each patch's radiosity what comes through it, from the irradiance of the patches on its other side. */
export async function addTransmitted<Values extends Float32Array | Float64Array>(
  kernel: Kernel,
  sampled: SampledScene,
  patches: Patches,
  irradiance: ArrayLike<number>,
  radiosity: Values,
): Promise<Values> {
  if (!hasSheets(sampled)) return radiosity;
  const { arena } = kernel;
  return arena.scope(async () => {
    const [gathered, means] = [arena.copy(Float32Array, irradiance), arena.vectors(patches.count)];
    const averaging = { means, values: gathered };
    await jobs.transmitPatches(kernel, patches.count, { ...sampled, patches, averaging, twins: { gathered } });
    for (let i = 0; i < means.length; i++) radiosity[i] += Math.max(0, means[i]);
    return radiosity;
  });
}

/** The chosen patches, and all that lie on the other side of one. Those get its mark, which must be above 0. */
export async function shareWithTwins(
  kernel: Kernel,
  sampled: SampledScene,
  patches: Patches,
  chosen: number[],
  marks: Float32Array,
): Promise<number[]> {
  if (!hasSheets(sampled)) return chosen;
  return kernel.arena.scope(async () => {
    const twins = {
      marks: kernel.arena.array(Float32Array, patches.count),
      widened: kernel.arena.array(Float32Array, patches.count),
    };
    for (const patch of chosen) twins.marks[patch] = marks[patch];
    // The second round is for a patch whose other side is cut in two.
    for (let round = 0; round < 2; round++) {
      await jobs.markTwins(kernel, patches.count, { ...sampled, patches, twins });
      twins.marks.set(twins.widened);
    }
    marks.set(twins.marks);
    return [...marks.keys()].filter((patch) => marks[patch] > 0);
  });
}
