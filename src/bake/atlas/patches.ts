import { type Data, jobs, TRANSLUCENT } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Blocks } from './charts.js';
import { groupBy } from './groups.js';
import type { SampledScene } from './texels.js';

export type Patches = Data['patches'] & {
  /** Where each surface's patches start; then where the sensors' do, and the end. */
  firstOfSurface: Int32Array;
};

/** Makes patches of texels that are labelled block by block. `labels` becomes their `ofTexel`. */
export async function collectPatches(
  kernel: Kernel,
  sampled: SampledScene,
  blocks: Blocks,
  labels: Int32Array,
): Promise<Patches> {
  const { arena } = kernel;
  const [surfaces, firstPatch, firstMember] = [0, 1, 2].map(() => arena.array(Int32Array, blocks.count));
  const census = { sensors: sampled.triangles.firstTriangle.length - 1, surfaces, firstPatch, firstMember };
  await jobs.countPatches(kernel, blocks.count, { ...sampled, blocks, census, patches: { ofTexel: labels } });
  const firstOfSurface = arena.array(Int32Array, census.sensors + 2);
  const bySurface = {
    ...(await groupBy(kernel, surfaces, census.sensors + 1)),
    firstOfSurface,
    texels: arena.array(Int32Array, 1),
  };
  await jobs.placePatches(kernel, 1, { census, bySurface });
  const [count, members] = [firstOfSurface[census.sensors + 1], bySurface.texels[0]];
  const patches: Patches = {
    first: arena.array(Int32Array, count + 1).fill(members, count),
    members: arena.uncleared(Int32Array, members),
    count,
    ofTexel: labels,
    firstOfSurface,
    anchors: arena.array(Int32Array, count),
    centers: arena.vectors(count),
    normals: arena.vectors(count),
    weights: arena.array(Float32Array, count),
    areas: arena.array(Float32Array, count),
    gradedWeights: arena.array(Float32Array, count),
    colors: arena.vectors(count),
    emissions: arena.vectors(count),
  };
  await jobs.numberPatches(kernel, blocks.count, { ...sampled, blocks, census, patches });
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

/** For each cell, the number that the tile at its anchor has; and then zeros, up to `length`. */
export async function takeFromTiles(
  kernel: Kernel,
  cells: Patches,
  tiles: Patches,
  ofTiles: Float32Array,
  length: number,
): Promise<Float32Array> {
  const taking = { ofTiles, ofCells: kernel.arena.array(Float32Array, length) };
  await jobs.takeFromTile(kernel, cells.count, { patches: cells, averaging: { tileOfTexel: tiles.ofTexel }, taking });
  return taking.ofCells;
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
