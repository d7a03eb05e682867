import type { Kernel } from '../../compute/kernel.js';
import type { World } from '../../compute/rays/bvh.js';
import { add, scale, subtract } from '../../model/geometry/vector.js';
import type { Sensor } from '../../model/scene.js';
import { type Charts, cutSquares, type Squares } from './charts.js';
import type { Landmarks } from './landmarks.js';

/** Columns over every chart's texels. `kernel/atlas/texel.ts` names the bits of `states` and `links`. */
export interface Texels {
  count: number;
  /** Where the texel's rays start: just off the surface, within the texel. The fourth lane is its area, in m². */
  origins: Float32Array;
  /** The shading normal, and how far the smooth surface that it implies lies above the flat face. */
  normals: Float32Array;
  /** The face under the origin, or -1. */
  faces: Int32Array;
  /** Where on that face: the weights of its second and third corners. */
  u: Float32Array;
  v: Float32Array;
  /** The part of the texel's area that light meets, rather than passes. */
  weights: Float32Array;
  states: Uint8Array;
  links: Uint8Array;
  /** The first texel of those that it is connected with inside its square, or -1 if it takes no light. */
  regions: Int32Array;
}

/** The scene, sampled: all that the light stages need of its shape. */
export type Surfaces = World & { charts: Charts; texels: Texels; squares: Squares };

/** The kernel's work space holds a square of this side. */
const SQUARE_SIZE = 16;
const COVERED = 1;
const BURIED = 8;
/** How far off its place a sensor measures, as a share of the scene's radius, so that it may lie on a surface. */
const SENSOR_MARGIN = 4e-6;

/** Samples the charts, and finds which texels are connected and which are buried. */
export async function sampleTexels(
  kernel: Kernel,
  world: World,
  charts: Charts,
  sensors: readonly Sensor[],
  landmarks: Landmarks,
): Promise<Surfaces> {
  const { arena } = kernel;
  const count = charts.firstTexel[charts.total];
  const texels: Texels = {
    count,
    origins: arena.vectors(count),
    normals: arena.vectors(count),
    faces: arena.array(Int32Array, count).fill(-1),
    u: arena.array(Float32Array, count),
    v: arena.array(Float32Array, count),
    weights: arena.array(Float32Array, count),
    states: arena.array(Uint8Array, count),
    links: arena.array(Uint8Array, count),
    regions: arena.array(Int32Array, count),
  };
  const squares = cutSquares(arena, charts, charts.total, (side) => Math.ceil(side / SQUARE_SIZE));
  const surfaces = { ...world, charts, texels, squares };
  await kernel.run('rasterizeChart', charts.count, surfaces);
  await kernel.run('placeSquare', squares.count, surfaces);
  sensors.forEach(({ position, normal }, sensor) => {
    const texel = charts.firstTexel[charts.count + sensor];
    const { origin, radius } = world.triangles;
    texels.origins.set(add(subtract(position, origin), scale(normal, SENSOR_MARGIN * radius)), 4 * texel);
    texels.normals.set(normal, 4 * texel);
    texels.weights[texel] = 1;
    texels.states[texel] = COVERED;
  });
  await kernel.run('linkSquare', squares.count, surfaces);
  await kernel.run('encloseSquare', squares.count, surfaces);
  await kernel.run('exposeSquare', squares.count, { ...surfaces, landmarks });
  await kernel.run('finishSquare', squares.count, surfaces);
  return surfaces;
}

/** How many buried texels these lights, unlike those that they were buried under, can see. */
export async function countUnearthed(kernel: Kernel, surfaces: Surfaces, landmarks: Landmarks): Promise<number> {
  const unearthed = kernel.arena.array(Int32Array, 1);
  await kernel.run('exposeSquare', surfaces.squares.count, { ...surfaces, landmarks, exposure: { unearthed } });
  return unearthed[0];
}

/** Of the texels that lie on a surface, and of those that are buried. */
export function countTexels({ charts, texels: { states } }: Surfaces): { texels: number; buriedTexels: number } {
  let [texels, buriedTexels] = [0, 0];
  for (let texel = 0; texel < charts.firstTexel[charts.count]; texel++) {
    if (states[texel] & COVERED) texels++;
    if (states[texel] & BURIED) buriedTexels++;
  }
  return { texels, buriedTexels };
}
