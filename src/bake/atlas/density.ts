// Where no texel size is given, the fitted one is for open ground. Rooms get the texels that they would get alone,
// and what stands near other things gets as many as can be spared.
import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Geometry } from '../../compute/rays/bvh.js';
import type { Vector } from '../../model/geometry/vector.js';
import type { Scene } from '../../model/scene.js';
import { fitTexelCount, fitTexelSize } from '../../model/settings.js';
import { collect } from './collect.js';
import type { Survey } from './survey.js';
import { maxChartSize } from './unwrap.js';
import { CELL_TEXELS, Zone } from './zones.js';

/** A sample of the surface near which something stands. Lengths are in metres. */
interface Spot {
  position: Vector;
  radius: number;
  /** The texel size that it calls for. */
  wanted: number;
  /** Indoors: the area and triangles that it stands for, and how far it sees. Otherwise 0. */
  area: number;
  triangles: number;
  depth: number;
}

/** In metres: no texel outdoors is made finer than this, and a scene whose own are about so fine stays even. */
const FINE = 0.025;
/** A zone's texels are at least this many times finer than the fitted ones. */
const LEAST_STEP = 1.4;
/** Outdoors, zones may have as many texels again as were fitted, and at least this many. */
const LEAST_SPARE = 200_000;
/** Small triangles get up to this many spots each, and fewer where that would make more than this many in all. */
const MAX_FEW = 12;
const SPOTS = 150_000;
/** A building has about this many times the area and triangles of its rooms, with its outside and hidden faces. */
const BUILDING = 2.5;
/** A room's area is at least this many times the square of its depth. Less is a nook outdoors. */
const ROOM = 5;

function findSpots(kernel: Kernel, survey: Survey, texelSize: number): Promise<Spot[]> {
  const { arena } = kernel;
  const few = Math.max(1, Math.min(MAX_FEW, SPOTS / survey.triangles.count));
  return arena.scope(async () => {
    const { count, items, positions, needs } = await collect(kernel, 3 * SPOTS, async (list) => {
      const [positions, needs] = [arena.vectors(list.capacity), arena.vectors(list.capacity)];
      const items = arena.array(Int32Array, list.capacity);
      const spots = { ...list, items, positions, needs, texelSize, few };
      await jobs.probeTriangle(kernel, survey.triangles.count, { ...survey, spots });
      await jobs.probeLight(kernel, survey.landmarks.lights, { ...survey, spots });
      return spots;
    });
    // Sums must not depend on the threads. One thread finds all of an item's spots, so their own order is fixed.
    const order = Array.from({ length: count[0] }, (_, spot) => spot).sort((a, b) => items[a] - items[b] || a - b);
    return order.map((spot): Spot => {
      const [x, y, z, radius] = positions.subarray(4 * spot, 4 * spot + 4);
      const [wanted, area, triangles, depth] = needs.subarray(4 * spot, 4 * spot + 4);
      return { position: [x, y, z], radius, wanted, area, triangles, depth };
    });
  });
}

/** The texel size that the rooms would get with nothing around them, or infinity if there are none. */
function fitRooms(indoors: Spot[]): number {
  const total = (value: (spot: Spot) => number): number => indoors.reduce((sum, spot) => sum + value(spot), 0);
  const area = total((spot) => spot.area);
  const depth = total((spot) => spot.area * spot.depth) / area;
  if (!(area > ROOM * depth ** 2)) return Infinity;
  return fitTexelSize(BUILDING * area, BUILDING * total((spot) => spot.triangles));
}

/** The zones of finer texels, from the coarsest, each within the one before it. There are none in an even scene. */
export async function findZones(kernel: Kernel, scene: Scene, survey: Survey): Promise<Zone[]> {
  const largest = scene.settings.texelSize / LEAST_STEP;
  if (!scene.fittedTexels || largest < FINE) return [];
  const spots = await findSpots(kernel, survey, scene.settings.texelSize);
  const indoors = spots.filter(({ area }) => area > 0);
  const roomSize = fitRooms(indoors);
  const hasRooms = roomSize <= largest;
  const finest = hasRooms
    ? roomSize
    : scene.settings.texelSize / 2 ** Math.floor(Math.log2(scene.settings.texelSize / FINE));
  const zones: Zone[] = [];
  let spare = Math.max(LEAST_SPARE, fitTexelCount(survey.triangles.count));
  for (let level = Math.floor(Math.log2(largest / finest)); level >= 0; level--) {
    const size = finest * 2 ** level;
    const wanting = size < FINE || spare <= 0 ? [] : spots.filter(({ wanted }) => wanted < 2 * size);
    // Surface runs through about one in three of the cells around a spot.
    const texelsOf = ({ cellCount }: Zone): number => (cellCount / 3) * CELL_TEXELS ** 2;
    let zone = new Zone(size, finest);
    for (const { position, radius } of wanting)
      if (texelsOf(zone) < spare) zone.add(position, Math.min(radius, 4 * CELL_TEXELS * size));
    spare -= texelsOf(zone);
    if (spare <= 0) zone = new Zone(size, finest);
    if (hasRooms)
      for (const { position, radius } of indoors) zone.add(position, Math.min(radius, 4 * CELL_TEXELS * size));
    if (zone.cellCount === 0) break;
    zones.push(zone);
  }
  return zones;
}

/** The size of each triangle's texels, in metres: that of the finest zone that holds its middle and lets it fit an atlas. */
export function sizeTexels(
  scene: Scene,
  { vertices, triangles }: Geometry,
  zones: readonly Zone[],
  sizes: Float32Array,
): void {
  const { positions: p } = vertices;
  for (let triangle = 0; triangle < triangles.count; triangle++) {
    const { texelScale } = scene.surfaces[triangles.surface[triangle]];
    sizes[triangle] = scene.settings.texelSize / texelScale;
    if (zones.length === 0) continue;
    const [a, b, c] = [0, 1, 2].map((corner) => 4 * triangles.indices[3 * triangle + corner]);
    const [x, y, z] = [0, 1, 2].map((axis) => (p[a + axis] + p[b + axis] + p[c + axis]) / 3);
    for (const zone of zones) {
      if (!zone.holds(x, y, z)) break;
      const edge = (from: number, to: number): number =>
        Math.hypot(p[from] - p[to], p[from + 1] - p[to + 1], p[from + 2] - p[to + 2]);
      if (Math.max(edge(a, b), edge(b, c), edge(c, a)) * texelScale > (maxChartSize(scene) - 2) * zone.texelSize) break;
      sizes[triangle] = zone.texelSize / texelScale;
    }
  }
}
