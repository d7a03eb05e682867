// Where no texel size is given, the fitted one is for open ground. Rooms get the texels that they would get alone,
// and what stands near other things gets as many as can be spared.
import type { Arena } from '../../compute/arena.js';
import { CELL_TEXELS, type Data, jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Scene } from '../../model/scene.js';
import { fitTexelCount, fitTexelSize } from '../../model/settings.js';
import { allocateDictionary, collect } from './collect.js';
import { groupBy } from './groups.js';
import { maxEdgeTexels } from './limits.js';
import type { SizedSurvey, Survey } from './survey.js';

/** The zones of finer texels, and their cells. An even scene has none. */
export type Zoning = Pick<Data, 'zones' | 'dictionary'>;

type Spots = Data['spots'];

/** In metres: no texel outdoors is made finer than this, and a scene whose own are about so fine stays even. */
const FINE = 0.025;
/** A zone's texels are at least this many times finer than the fitted ones. */
const LEAST_STEP = 1.4;
/** Outdoors, zones may have as many texels again as were fitted, and at least this many. */
const LEAST_SPARE = 200_000;
/** Small triangles get up to this many spots each, and fewer where that would make more than this many in all. */
const MAX_FEW = 12;
const SPOTS = 80_000;
/** A building has about this many times the area and triangles of its rooms, with its outside and hidden faces. */
const BUILDING = 2.5;
/** A room's area is at least this many times the square of its depth. Less is a nook outdoors. */
const ROOM = 5;

/** Surface runs through about one in three of the cells around a spot. */
const TEXELS_IN_CELL = CELL_TEXELS ** 2 / 3;
/** A guess at the cells of all zones. */
const CELLS = 100_000;

function findSpots(kernel: Kernel, survey: Survey, texelSize: number): Promise<Spots> {
  const { arena } = kernel;
  const few = Math.max(1, Math.min(MAX_FEW, SPOTS / survey.triangles.count));
  return collect(kernel, 3 * SPOTS, async (list) => {
    const [positions, needs] = [arena.vectors(list.capacity), arena.vectors(list.capacity)];
    const spots = { ...list, triangles: arena.array(Int32Array, list.capacity), positions, needs, texelSize, few };
    await jobs.probeTriangle(kernel, survey.triangles.count, { ...survey, spots });
    await jobs.probeLight(kernel, survey.landmarks.lights, { ...survey, spots });
    return spots;
  });
}

/** The texel size that the rooms would get with nothing around them, or infinity if there are none. */
async function fitRooms(kernel: Kernel, survey: Survey, { count, triangles: hosts, needs }: Spots): Promise<number> {
  let [area, triangles, volume] = [0, 0, 0];
  // Sums must not depend on the threads. One thread finds all of a triangle's spots, so their own order is fixed.
  for (const spot of (await groupBy(kernel, hosts, survey.triangles.count, count[0])).members) {
    area += needs[4 * spot + 1];
    triangles += needs[4 * spot + 2];
    volume += needs[4 * spot + 1] * needs[4 * spot + 3];
  }
  return area > ROOM * (volume / area) ** 2 ? fitTexelSize(BUILDING * area, BUILDING * triangles) : Infinity;
}

function allocateZones({ arena }: Kernel, texelSizes: number[], finest: number): Data['zones'] {
  return {
    count: 0,
    finest,
    texelSizes: arena.copy(Float32Array, texelSizes),
    tags: arena.array(Int32Array, texelSizes.length),
  };
}

export async function findZones(kernel: Kernel, scene: Scene, survey: Survey): Promise<Zoning> {
  const { texelSize } = scene.settings;
  const largest = texelSize / LEAST_STEP;
  if (!scene.fittedTexels || largest < FINE)
    return { zones: allocateZones(kernel, [], 0), dictionary: allocateDictionary(kernel, 0) };
  const spots = await findSpots(kernel, survey, texelSize);
  const roomSize = await fitRooms(kernel, survey, spots);
  const hasRooms = roomSize <= largest;
  const finest = hasRooms ? roomSize : texelSize / 2 ** Math.floor(Math.log2(texelSize / FINE));
  const levels = Math.floor(Math.log2(largest / finest)) + 1;
  const sizes = Array.from({ length: levels }, (_, level) => finest * 2 ** (levels - 1 - level));
  return collect(kernel, CELLS, async ({ capacity, count }) => {
    const zones = allocateZones(kernel, sizes, finest);
    const dictionary = allocateDictionary(kernel, capacity, count);
    /** Stops soon after `most` cells, and returns how many it added. */
    const fill = async (level: number, indoors: boolean, most = Infinity): Promise<number> => {
      const before = count[0];
      const room = { ...dictionary, capacity: Math.min(capacity, before + Math.ceil(most)) };
      await jobs.addToZone(kernel, spots.count[0], {
        zones,
        spots,
        dictionary: room,
        filling: { level, indoors: Number(indoors) },
      });
      return count[0] - before;
    };
    let spare = Math.max(LEAST_SPARE, fitTexelCount(survey.triangles.count)) / TEXELS_IN_CELL;
    for (const [level, size] of sizes.entries()) {
      zones.tags[level] = level;
      let cells = size < FINE || spare <= 0 ? 0 : await fill(level, false, spare);
      spare -= cells;
      // A zone that takes too many starts anew, without the outdoors.
      if (spare <= 0) [zones.tags[level], cells] = [~level, 0];
      if (hasRooms) cells += await fill(level, true);
      if (cells === 0) break;
      zones.count++;
    }
    return { zones, dictionary };
  });
}

/** The texel size of each surface, outside the zones. */
export function statedSizes(arena: Arena, { surfaces, settings }: Scene): Float32Array {
  const sizes = surfaces.map(({ texelScale }) => settings.texelSize / texelScale);
  return arena.copy(Float32Array, sizes);
}

export async function sizeTexels(kernel: Kernel, scene: Scene, survey: Survey, zoning: Zoning): Promise<SizedSurvey> {
  const { arena } = kernel;
  const scales = scene.surfaces.map(({ texelScale }) => texelScale);
  const sizing = {
    texelScales: arena.copy(Float32Array, scales),
    statedSizes: statedSizes(arena, scene),
    maxEdge: maxEdgeTexels(scene),
  };
  const density = { texelSizes: arena.array(Float32Array, survey.triangles.count) };
  await jobs.sizeTexels(kernel, survey.triangles.count, { ...survey, ...zoning, sizing, density });
  return { ...survey, density };
}
