import type { Bake } from '../../model/bake.js';
import { luminance } from '../../model/color.js';
import { add, scale, type Vector, vectorAt, Y_AXIS } from '../../model/geometry/vector.js';
import { CAMERA_DEFAULTS } from '../../model/scene.js';
import {
  type Glimpse,
  heading,
  isFloor,
  justAbove,
  pickByArea,
  type Shot,
  type Sight,
  thin,
  varietyOf,
} from './sight.js';

/** Floor tiles that look up for a ceiling, and places under one that then look all around. */
const FLOOR_SAMPLES = 2000;
const PLACES = 64;
/** A panorama's lines of sight, in degrees. A view takes in `VIEW_COLUMNS` of its columns. */
const COLUMNS = 48;
const ELEVATIONS = [0, -33, -26, -21, -16, -11, -6, 9, 22];
const VIEW_COLUMNS = 11;
/** In degrees: a room needs a wider lens than an object, and what is in it stands below eye level. */
const FOV = 60;
const TILT = -8;
/** Eye level as a share of the headroom; and in metres, in a room whose height suggests that it is in metres. */
const EYE_SHARE = 0.55;
const EYE_HEIGHT = 1.6;
const HIGHEST_HALL = 12;
/** A place is indoors if walls stand this much of the way around it. */
const WALLED = 0.6;
/** A building has an inside if this share of the space under its roofs is indoors. */
const INDOORS = 0.25;

interface Place {
  floor: Vector;
  headroom: number;
  /** The area of floor that it stands for, in m², and the light there, in lux. */
  area: number;
  lux: number;
}

/**
 * A view from a free place that is walled and roofed, if there is one. `lit` are the tiles to go by.
 * Unless `isBuilding`, such places are few, or may be only the hollows of props.
 */
export async function chooseInside(
  bake: Bake,
  lit: number[],
  look: Sight,
): Promise<(Shot & { isBuilding: boolean }) | undefined> {
  const floors = await findFloors(bake, lit, look);
  const covered = floors.filter(({ headroom }) => headroom < Infinity);
  const places = pickByArea(covered, ({ area }) => area, PLACES);
  const lines = places.flatMap((place) =>
    Array.from({ length: COLUMNS }, (_, column) =>
      ELEVATIONS.map((elevation): [Vector, Vector] => [eyeOf(place), heading(azimuthOf(column), elevation)]),
    ).flat(),
  );
  const glimpses = await look(lines);
  const size = COLUMNS * ELEVATIONS.length;
  const indoors = places
    .map((place, i) => ({ place, panorama: glimpses.slice(i * size, (i + 1) * size) }))
    .filter(({ place, panorama }) => isIndoors(place, panorama));
  if (indoors.length === 0) return undefined;

  // Measured by volume, open ground and the gaps under furniture count for nothing, however much of them there is.
  const ground = Math.min(...indoors.map(({ place }) => place.floor[1]));
  const roofs = floors.filter(({ floor, headroom }) => headroom === Infinity && floor[1] > ground);
  const built = roofs.reduce((sum, { floor, area }) => sum + area * (floor[1] - ground), 0);
  const rooms = indoors.filter(({ panorama }) => panorama.filter(({ isLining }) => isLining).length < size / 4);
  const roomy = (areaOf(covered) / places.length) * rooms.reduce((sum, { place }) => sum + place.headroom, 0);

  const views = indoors.flatMap(({ place, panorama }) =>
    Array.from({ length: COLUMNS }, (_, column) => {
      const start = ((column - (VIEW_COLUMNS - 1) / 2 + COLUMNS) % COLUMNS) * ELEVATIONS.length;
      const view = Array.from({ length: VIEW_COLUMNS * ELEVATIONS.length }, (_, i) => panorama[(start + i) % size]);
      return { place, column, view, score: scoreView(place, view) };
    }),
  );
  const { place, column, view } = views.reduce((best, each) => (each.score > best.score ? each : best));
  const position = eyeOf(place);
  const lookAt = add(position, scale(heading(azimuthOf(column), TILT), place.headroom));
  const camera = { ...CAMERA_DEFAULTS, fov: FOV, up: Y_AXIS, position, lookAt };
  return { camera, variety: varietyOf(view), isBuilding: roomy > INDOORS * built };
}

/** Tiles that face up, with the height of what is over them. Those within a solid are left out. */
async function findFloors(bake: Bake, lit: number[], look: Sight): Promise<Place[]> {
  const { tiles, lighting } = bake;
  const level = thin(
    lit.filter((tile) => isFloor(bake, tile)),
    FLOOR_SAMPLES,
  );
  const starts = level.map((tile) => justAbove(bake, tile));
  const above = await look(starts.map((start) => [start, Y_AXIS]));
  return level.flatMap((tile, i) =>
    above[i].isBack
      ? []
      : {
          floor: starts[i],
          headroom: above[i].distance,
          area: tiles.area[tile],
          lux: luminance(...vectorAt(lighting.tiles, tile)),
        },
  );
}

function areaOf(places: Place[]): number {
  return places.reduce((sum, { area }) => sum + area, 0);
}

function azimuthOf(column: number): number {
  return (360 * column) / COLUMNS;
}

function eyeOf({ floor, headroom }: Place): Vector {
  return add(floor, [0, Math.min(EYE_SHARE * headroom, headroom < HIGHEST_HALL ? EYE_HEIGHT : Infinity), 0]);
}

/** Walled and floored, and neither within a solid nor in a slit, as under a shelf. */
function isIndoors({ headroom }: Place, panorama: Glimpse[]): boolean {
  const around = panorama.filter((_, i) => i % ELEVATIONS.length === 0).map(({ distance }) => distance);
  const walls = around.filter((distance) => distance < Infinity).sort((a, b) => a - b);
  const backs = panorama.filter(({ isBack }) => isBack).length;
  const pits = panorama.filter(({ distance }, i) => ELEVATIONS[i % ELEVATIONS.length] < -25 && distance === Infinity);
  return (
    pits.length <= COLUMNS / 16 &&
    walls.length >= WALLED * COLUMNS &&
    backs < 0.1 * panorama.length &&
    walls[walls.length >> 1] < 20 * headroom
  );
}

/** Higher for a view that is deep, lit, and varied in its middle, with nothing close before the lens. */
function scoreView({ headroom, lux }: Place, view: Glimpse[]): number {
  const depths = view.map(({ distance, isBack }) => (isBack ? 0 : distance === Infinity ? headroom / 2 : distance));
  const depth = depths.reduce((sum, distance) => sum + Math.sqrt(distance), 0) / view.length;
  const clearance = Math.min(1, Math.min(...depths) / (0.5 * headroom));
  const middle = view.slice(2 * ELEVATIONS.length, -2 * ELEVATIONS.length);
  const materials = varietyOf(
    middle.filter(({ distance }) => distance < Infinity),
    'material',
  );
  return depth ** 3 * varietyOf(middle) * materials * (0.1 + clearance) * (lux || 1) ** 0.2;
}
