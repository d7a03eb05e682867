import { type Data, jobs, TRANSLUCENT } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { groupBy } from './groups.js';
import type { SampledScene } from './texels.js';

export type Patches = Data['patches'] & {
  /** Where each surface's patches start; then where the sensors' do, and the end. */
  firstOfSurface: Int32Array;
};

/** Replaces each texel's label, which is the first texel of its patch, with that patch's number. */
function numberLabels({ texels, triangles }: SampledScene, labels: Int32Array): Int32Array {
  const { faces } = texels;
  const sensors = triangles.firstTriangle.length - 1;
  const surfaceOf = (texel: number): number => (faces[texel] < 0 ? sensors : triangles.surface[faces[texel] >> 1]);
  const firstOfSurface = new Int32Array(sensors + 2);
  for (let texel = 0; texel < labels.length; texel++)
    if (labels[texel] === texel) firstOfSurface[surfaceOf(texel) + 1]++;
  for (let surface = 0; surface <= sensors; surface++) firstOfSurface[surface + 1] += firstOfSurface[surface];
  const next = firstOfSurface.slice();
  for (let texel = 0; texel < labels.length; texel++) {
    const label = labels[texel];
    if (label >= 0) labels[texel] = label === texel ? next[surfaceOf(texel)]++ : labels[label];
  }
  return firstOfSurface;
}

/** Makes patches of labelled texels. `labels` becomes their `ofTexel`. */
export async function collectPatches(kernel: Kernel, sampled: SampledScene, labels: Int32Array): Promise<Patches> {
  const { arena } = kernel;
  const firstOfSurface = numberLabels(sampled, labels);
  const count = firstOfSurface[firstOfSurface.length - 1];
  const patches: Patches = {
    ...groupBy(arena, labels, count),
    count,
    ofTexel: labels,
    firstOfSurface,
    anchors: arena.array(Int32Array, count),
    centers: arena.vectors(count),
    normals: arena.vectors(count),
    weights: arena.array(Float32Array, count),
    areas: arena.array(Float32Array, count),
    colors: arena.vectors(count),
    emissions: arena.vectors(count),
  };
  await jobs.measurePatch(kernel, count, { ...sampled, patches });
  return patches;
}

export function paint(kernel: Kernel, sampled: SampledScene, patches: Patches): Promise<void> {
  return jobs.paintPatch(kernel, patches.count, { ...sampled, patches });
}

/** Each patch's mean of a vector that every texel has. */
export async function average(
  kernel: Kernel,
  { texels }: SampledScene,
  patches: Patches,
  values: Float32Array,
): Promise<Float32Array> {
  const means = kernel.arena.vectors(patches.count);
  await jobs.averagePatch(kernel, patches.count, { texels, patches, averaging: { values, means } });
  return means;
}

/** Each cell's mean of a vector that every tile has. */
export async function averageTiles(
  kernel: Kernel,
  { texels }: SampledScene,
  cells: Patches,
  tiles: Patches,
  values: Float32Array,
): Promise<Float32Array> {
  const averaging = { values, tileOfTexel: tiles.ofTexel, means: kernel.arena.vectors(cells.count) };
  await jobs.averageTiles(kernel, cells.count, { texels, patches: cells, averaging });
  return averaging.means;
}

/** The radiosity of each patch under these irradiances at the texels, on either side of it. The fourth lane tells how uneven it is. */
export async function reflect(
  kernel: Kernel,
  sampled: SampledScene,
  patches: Patches,
  irradiances: (Float32Array | undefined)[],
): Promise<Float32Array> {
  const means = kernel.arena.vectors(patches.count);
  for (const values of irradiances) {
    if (!values) continue;
    const data = { ...sampled, patches, averaging: { values, means }, twins: { gathered: values } };
    await jobs.reflectPatch(kernel, patches.count, data);
    if (sampled.materials.optics & TRANSLUCENT) await jobs.transmitTexels(kernel, patches.count, data);
  }
  return means;
}

/** The area of a whole patch, from those of all. Slivers would make the plain mean far smaller. */
export function wholeArea(areas: Float32Array): number {
  return areas.reduce((sum, area) => sum + area * area, 0) / areas.reduce((sum, area) => sum + area, 0);
}
