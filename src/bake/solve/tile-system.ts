// The radiosity equation as a symmetric system. With S = diag(sqrt(albedo / area)), A = I - S G S and b is the
// radiosity of the incoming light over S. The whole radiosity is then S x, and the irradiance that it casts G S x / area.

import { type Data, jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { wholeArea } from '../atlas/sums.js';
import type { FormFactors } from '../matrix/form-factors.js';
import { type BrightTiles, blacken } from '../photons/bright-tiles.js';
import type { PhotonLight } from '../photons/paths.js';
import type { FirstLight } from './first-light.js';
import { allocateProduct, multiply, type System, zerosFor } from './system.js';

/** All of a layer's light that does not come through the matrix. */
export interface Incoming {
  first: FirstLight;
  /** If any tile is bright. */
  photons?: PhotonLight;
}

/** One layer's solved light, as vectors in the arena. */
export type TileLight = Incoming & Data['solved'];

/** A system with no light yet, and what its jobs need to know of the tiles. */
export type TileSystem = Pick<Data, 'patches' | 'tiling'> & { system: System };

/** As a share of a whole tile. */
const SLIVER = 0.02;

export async function createTileSystem(
  kernel: Kernel,
  { matrix, hits: { patches } }: FormFactors,
  bounces: boolean,
): Promise<TileSystem> {
  const { arena } = kernel;
  const size = patches.count;
  const [scale, uniform, b] = [0, 1, 2].map(() => zerosFor({ kernel, size }));
  const [partOf, queue, count] = [size, size, 1].map((length) => arena.array(Int32Array, length));
  const tiling = { bounces: Number(bounces), uniform, leastArea: SLIVER * wholeArea(patches.weights) };
  const data = { patches, tiling, rows: matrix, system: { size, scale, b, partOf }, leveling: { queue, count } };
  await jobs.scaleTile(kernel, size, data);
  await jobs.findParts(kernel, 1, data);
  const product = allocateProduct(kernel, size);
  return { patches, tiling, system: { ...data.system, kernel, matrix, uniform, partCount: count[0], product } };
}

/** The same with the bright tiles black. That leaves the parts as they are, since paths cross those tiles. */
export function withoutBright({ patches, tiling, system }: TileSystem, bright: BrightTiles): TileSystem {
  const [scale, uniform] = [system.scale, system.uniform].map((all) =>
    blacken(system.kernel.arena.copy(Float64Array, all), bright),
  );
  return { patches, tiling: { ...tiling, uniform }, system: { ...system, scale, uniform } };
}

export function tableOf({ arena }: Kernel, { first, photons }: Incoming): Data['incoming'] {
  const [delivered, reflectedByPaths] = [photons?.delivered, photons?.reflected].map((all) => all ?? arena.vectors(0));
  return { ...first, hasPaths: Number(photons !== undefined), delivered, reflectedByPaths };
}

/** For these layers together. */
export async function systemFor(tileSystem: TileSystem, layers: readonly Incoming[]): Promise<System> {
  const system = { ...tileSystem.system, b: zerosFor(tileSystem.system) };
  for (const layer of layers)
    await jobs.addRightSide(system.kernel, system.size, {
      ...tileSystem,
      system,
      incoming: tableOf(system.kernel, layer),
    });
  return system;
}

/** The x that stands for this radiosity. */
export async function estimateOf({ system, tiling }: TileSystem, radiosity: Float32Array): Promise<Float64Array> {
  const x = zerosFor(system);
  await jobs.addGuess(system.kernel, system.size, { tiling, guess: { radiosity }, estimate: { x } });
  return x;
}

export function allocateLight({ system: { kernel, size } }: TileSystem): Data['solved'] {
  const [gathered, radiosity, seen] = [0, 1, 2].map(() => kernel.arena.vectors(size));
  const [irradiance, carried] = [0, 1].map(() => kernel.arena.array(Float32Array, size));
  return { gathered, irradiance, carried, radiosity, seen };
}

/** Fills `solved` with a layer's light by the estimate x. */
export async function findLight(
  tileSystem: TileSystem,
  layer: Incoming,
  x: Float64Array,
  solved: Data['solved'],
): Promise<void> {
  const { kernel, size, product } = tileSystem.system;
  await multiply(tileSystem.system, x);
  await jobs.lightTile(kernel, size, { ...tileSystem, product, incoming: tableOf(kernel, layer), solved });
}

/** All the irradiance, if x is an estimate for these layers together. It leaves the system's product as it was. */
export function irradianceOf(
  tileSystem: TileSystem,
  layers: readonly Incoming[],
  x: Float64Array,
): Promise<Float32Array> {
  const { kernel, size } = tileSystem.system;
  return kernel.arena.scope(async () => {
    const aside = { ...tileSystem, system: { ...tileSystem.system, product: allocateProduct(kernel, size) } };
    const [light, zeros, total] = [allocateLight(aside), zerosFor(aside.system), new Float32Array(4 * size)];
    for (const [index, layer] of layers.entries()) {
      await findLight(aside, layer, index === 0 ? x : zeros, light);
      for (let i = 0; i < total.length; i++) total[i] += light.gathered[i] + layer.first.direct[i];
    }
    return total;
  });
}
