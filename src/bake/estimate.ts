import { EFFORTS } from '../model/effort.js';
import { LimitError } from '../model/errors.js';
import { meshArea } from '../model/geometry/mesh.js';
import { LIMITS } from '../model/limits.js';
import type { Scene, SizedScene } from '../model/scene.js';
import { totalOf } from '../model/total.js';
import { tileGrade } from './atlas/charts.js';
import { groupNames } from './lights/layers.js';
import { peakBytes } from './memory.js';

/** What a bake would take. */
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

/**
 * Sizes up a bake at once, from the scene's area alone. Small charts can make its texels and tiles several times as
 * many: `measureBake` counts them. Throws a `LimitError` if it would be past a limit.
 */
export function estimateBake(scene: Scene): Estimate {
  const { settings, surfaces, materials } = scene;
  const effort = EFFORTS[settings.quality];
  const areas = surfaces.map(({ mesh, material }) => meshArea(mesh) * (materials[material].twoSided ? 2 : 1));
  const texelCounts = areas.map((area, i) => (area * surfaces[i].texelScale ** 2) / settings.texelSize ** 2);
  const tiledAreas = settings.tileSize ? areas : areas.map((area, i) => area / tileGrade(surfaces[i]) ** 2);
  const [area, texels] = [tiledAreas, texelCounts].map(totalOf);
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
  const bytes = peakBytes(scene, { triangles, chartTexels: texels, atlasTexels: texels, tiles });
  return { triangles, texels: Math.ceil(texels), tiles, tileSize, bytes };
}

/** The scene with the tile size that its estimate gave. */
export function withTileSize(scene: Scene, { tileSize }: Estimate): SizedScene {
  return { ...scene, settings: { ...scene.settings, tileSize }, fittedTiles: !scene.settings.tileSize };
}
