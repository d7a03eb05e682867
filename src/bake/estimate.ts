import { ARENA_BYTES } from '../compute/arena.js';
import { EFFORTS } from '../model/effort.js';
import { LimitError } from '../model/errors.js';
import { meshArea } from '../model/geometry/mesh.js';
import { LIMITS } from '../model/limits.js';
import type { Scene } from '../model/scene.js';
import { groupNames } from './lights/layers.js';

/** What a bake would take, from the scene's area alone. Small charts add texels and tiles; buried surface saves them. */
export interface Estimate {
  triangles: number;
  texels: number;
  tiles: number;
  /** In metres: as the scene sets it, rounded to whole texels, or else fitted. */
  tileSize: number;
  /** Peak memory. */
  bytes: number;
}

/** The default tile size aims at no fewer and no more tiles than this, unless there are very few triangles. */
const TILE_RANGE = [1500, 30_000];
const BASE_BYTES = 150e6;
const TRIANGLE_BYTES = 450;
const TILE_BYTES = 900;
const TEXEL_BYTES = 126;
const CAUSTIC_TEXEL_BYTES = 120;
const LAYER_TEXEL_BYTES = 40;
/** For each texel of each layer in a directional bake, and for each texel while occlusion is traced. */
const DIRECTION_BYTES = 32;
const OCCLUSION_BYTES = 30;
/** A bake in parts takes this much of the arena, and this for each texel of each layer's atlases. */
const PARTS_BYTES = 2e9;
const ATLAS_BYTES = 24;
/** For each texel and each of the quality's `cellRays`. */
const RAY_BYTES = 0.3;

function roundUp(size: number): number {
  const unit = 10 ** (Math.floor(Math.log10(size)) - 1);
  return Number((Math.ceil(size / unit) * unit).toPrecision(2));
}

/** Throws if there are more tiles than the solver takes. */
export function checkTiles({ settings }: Scene, tiles: number, tileSize: number): void {
  const direct = settings.solver === 'direct';
  const limit = direct ? LIMITS.directSolverTiles : LIMITS.tiles;
  if (tiles <= limit) return;
  const cure = `use a tile size of ${roundUp(1.2 * tileSize * Math.sqrt(tiles / limit))} or more${direct ? ', or another solver' : ''}`;
  throw new LimitError({
    message: `the scene has ${Math.round(tiles)} tiles, and the ${direct ? 'direct solver' : 'bake'} takes ${limit}; ${cure}`,
  });
}

function bytesPerTexel(scene: Scene): number {
  return (
    TEXEL_BYTES +
    (LAYER_TEXEL_BYTES + (scene.settings.directional ? DIRECTION_BYTES : 0)) * (groupNames(scene).length + 1) +
    (scene.settings.occlusion > 0 ? OCCLUSION_BYTES : 0) +
    (scene.materials.some(({ mirror, ior }) => mirror || ior) ? CAUSTIC_TEXEL_BYTES : 0) +
    RAY_BYTES * EFFORTS[scene.settings.quality].cellRays
  );
}

/** The most texels that the arena holds, with all else of the bake. A scene that has more is baked in parts. */
export function roomForTexels(scene: Scene): number {
  return ARENA_BYTES / bytesPerTexel(scene);
}

/** Sizes up a bake without doing any of it. Throws a `LimitError` if it would be past a limit. */
export function estimateBake(scene: Scene): Estimate {
  const { settings, surfaces, materials } = scene;
  const effort = EFFORTS[settings.quality];
  const areas = surfaces.map(({ mesh, material }) => meshArea(mesh) * (materials[material].twoSided ? 2 : 1));
  const texelCounts = areas.map((area, i) => (area * surfaces[i].texelScale ** 2) / settings.texelSize ** 2);
  const [area, texels] = [areas, texelCounts].map((values) => values.reduce((a, b) => a + b, 0));
  const triangles = surfaces.reduce((sum, { mesh }) => sum + mesh.indices.length / 3, 0);
  const layers = groupNames(scene).length + 1;
  const room = Math.min(LIMITS.texels, LIMITS.groupTexels / layers);
  if (!(texels <= room)) {
    const largest = texelCounts.reduce((best, count, i) => (count > texelCounts[best] ? i : best), 0);
    const { id, place } = surfaces[largest];
    const millions = (count: number): string =>
      count < 1e12 ? `${Number((count / 1e6).toPrecision(3))} million` : count.toExponential(1);
    throw new LimitError({
      place,
      message:
        `the scene needs ${millions(texels)} texels, and this bake has room for ${millions(room)}; "${id}" alone needs ` +
        `${millions(texelCounts[largest])}. Use a texel size of ${roundUp(1.25 * settings.texelSize * Math.sqrt(texels / room))} ` +
        'or more, or give that surface a smaller texel-scale',
    });
  }
  const fitted = Math.sqrt(
    area / Math.min(TILE_RANGE[1], Math.max(Math.min(TILE_RANGE[0], 100 * triangles), texels / effort.texelsPerTile)),
  );
  const steps = Math.max(1, Math.round((settings.tileSize ?? fitted) / settings.texelSize));
  const tileSize = Number((steps * settings.texelSize).toPrecision(12));
  const tiles = Math.ceil(Math.min(texels, area / tileSize ** 2));
  checkTiles(scene, tiles, tileSize);
  const texelBytes =
    texels <= roomForTexels(scene) ? bytesPerTexel(scene) * texels : PARTS_BYTES + ATLAS_BYTES * layers * texels;
  const bytes = BASE_BYTES + TRIANGLE_BYTES * triangles + TILE_BYTES * tiles + texelBytes;
  return { triangles, texels: Math.ceil(texels), tiles, tileSize, bytes: Math.round(bytes) };
}
