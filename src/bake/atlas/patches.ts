import type { Kernel } from '../../compute/kernel.js';
import { type Groups, groupBy } from './groups.js';
import type { Surfaces } from './texels.js';

/**
 * Connected groups of texels, each within one chart and one surface, and numbered surface by surface, sensors last.
 * Tiles and gather cells are both patches.
 */
export interface Patches extends Groups {
  count: number;
  /** The patch of each texel, or -1. */
  ofTexel: Int32Array;
  /** Where each surface's patches start; then where the sensors' do, and the end. */
  firstOfSurface: Int32Array;
  /** The texel nearest the centre. */
  anchors: Int32Array;
  /** Vectors. */
  centers: Float32Array;
  /** Vectors. The fourth lane is the furthest that a texel's normal strays from this one. */
  normals: Float32Array;
  /** The area that light meets, in m²: less than `areas` for glass and cut-outs. */
  weights: Float32Array;
  areas: Float32Array;
  /** Mean albedo and emission, as vectors. `paint` fills them. */
  colors: Float32Array;
  emissions: Float32Array;
}

/** Replaces each texel's label, which is the first texel of its patch, with that patch's number. */
function numberLabels({ texels, triangles }: Surfaces, labels: Int32Array): Int32Array {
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
export async function collectPatches(kernel: Kernel, surfaces: Surfaces, labels: Int32Array): Promise<Patches> {
  const { arena } = kernel;
  const firstOfSurface = numberLabels(surfaces, labels);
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
  await kernel.run('measurePatch', count, { ...surfaces, patches });
  return patches;
}

export function paint(kernel: Kernel, surfaces: Surfaces, patches: Patches): Promise<void> {
  return kernel.run('paintPatch', patches.count, { ...surfaces, patches });
}

/** Each patch's mean of a vector that every texel has, or that every texel finds through `index`. */
export async function average(
  kernel: Kernel,
  { texels }: Surfaces,
  patches: Patches,
  values: Float32Array,
  index?: Int32Array,
): Promise<Float32Array> {
  const means = kernel.arena.vectors(patches.count);
  await kernel.run('averagePatch', patches.count, { texels, patches, averaging: { values, index, means } });
  return means;
}
