import potpack from 'potpack';
import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { triples } from '../../compute/shared.js';
import { add, subtract } from '../../model/geometry/vector.js';
import { LIMITS } from '../../model/limits.js';
import { LEAST_SIDE, LOBE_PIXELS, type ReflectionRequest, type Reflections } from '../../model/reflections.js';
import type { Settings } from '../../model/settings.js';
import { sumOf } from '../atlas/sums.js';
import { centerOf, findRooms, type Space, surveySpaces, volumeOf } from './rooms.js';
import { type Finished, sceneryOf } from './scenery.js';

/** The probes of a scene's rooms are made smaller, down to `least`, until their first levels hold no more pixels. */
const ROOM_PIXELS = { all: 4 * 256 * 256, least: 32 };
const PIXEL_SAMPLES = { draft: 1, medium: 4, high: 16 };
/** A small map can afford more. */
const LEAST_RAYS = 2 ** 15;
/** Each level is blurred from the one before, which has half its lobe already. This share of its own makes up the rest. */
const LOBE_LEFT = 0.75;

interface Spot extends Omit<Space, 'clearance'> {
  id?: string;
  side: number;
}

/** Places the reflection probes, and draws each layer's atlas of them. Gives nothing if a scene has no free space. */
export async function bakeReflections(
  kernel: Kernel,
  finished: Finished,
  requests: readonly ReflectionRequest[],
  { quality, seed }: Settings,
): Promise<{ reflections: Reflections; layers: Float32Array[] } | undefined> {
  const { arena } = kernel;
  const { sampled, sky } = finished;
  const spots = await placeSpots(kernel, finished, requests);
  if (spots.length === 0) return undefined;
  const places = spots.map(({ side }) => ({ w: 2 * side, h: side, x: 0, y: 0 }));
  const { w: width, h: height } = potpack([...places]);

  const drawLayer = async (index: number): Promise<Float32Array> => {
    const [atlas, scenery] = [arena.vectors(width * height), sceneryOf(arena, finished, index)];
    for (const [i, { position, side: first }] of spots.entries()) {
      const { x, y: top } = places[i];
      const level = { atlas, width, top, left: x, side: first };
      const sharpLevel = {
        position: arena.copy(Float32Array, [...position, 0]),
        pixels: arena.vectors(first ** 2),
        samples: arena.array(Int32Array, first ** 2).fill(Math.max(PIXEL_SAMPLES[quality], LEAST_RAYS / first ** 2)),
      };
      const data = { ...sampled, scenery, sky, reflection: level, sharpLevel, random: { seed } };
      await jobs.drawReflection(kernel, first, data);
      const mean = sumOf(sharpLevel.pixels) / first ** 2;
      await jobs.findEdges(kernel, first, { ...data, sharpLevel: { ...sharpLevel, mean } });
      await jobs.drawReflection(kernel, first, data);
      await jobs.softenReflection(kernel, first, data);
      for (let side = first / 2; side >= LEAST_SIDE; side /= 2) {
        const blur = {
          left: x + 2 * (first - side),
          side,
          alpha: (LOBE_LEFT * LOBE_PIXELS) / side,
        };
        await jobs.blurReflection(kernel, side, { reflection: { ...level, ...blur } });
      }
    }
    return triples(atlas);
  };
  const layers: Float32Array[] = [];
  for (const index of finished.layers.keys()) layers.push(await arena.scope(() => drawLayer(index)));

  const { origin } = sampled.triangles;
  const probes = spots.map(({ id, position, box, side }, i) => {
    const bounds = box && { min: add(box.min, origin), max: add(box.max, origin) };
    return { id, position: add(position, origin), ...bounds, x: places[i].x, y: places[i].y, side };
  });
  return { reflections: { width, height, probes }, layers };
}

/** The smallest box first, measured from the scene's origin. */
async function placeSpots(kernel: Kernel, finished: Finished, requests: readonly ReflectionRequest[]): Promise<Spot[]> {
  const { origin } = finished.sampled.triangles;
  const sideOf = ({ size = ROOM_PIXELS.least }: ReflectionRequest): number => 2 ** Math.ceil(Math.log2(2 * size));
  const spots: Spot[] = [];
  for (const request of requests) {
    const { id, min, max } = request;
    const box = min && max && { min: subtract(min, origin), max: subtract(max, origin) };
    const position = request.position ? subtract(request.position, origin) : box && centerOf(box);
    if (position)
      spots.push({
        id,
        position,
        side: sideOf(request),
        box: box ?? (await surveySpaces(kernel, finished.sampled, [position]))[0]?.box,
      });
  }
  const everyRoom = requests.find(({ position, min }) => !position && !min);
  if (everyRoom) {
    const rooms = (await findRooms(kernel, finished)).slice(0, LIMITS.reflectionProbes - spots.length);
    let side = sideOf(everyRoom);
    while (side > ROOM_PIXELS.least && rooms.length * side ** 2 > ROOM_PIXELS.all) side /= 2;
    spots.push(...rooms.map(({ position, box }) => ({ position, box, side })));
  }
  const volume = ({ box }: Spot): number => (box ? volumeOf(box) : Number.MAX_VALUE);
  return spots.sort((a, b) => volume(a) - volume(b));
}
