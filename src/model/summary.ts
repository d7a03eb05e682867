import type { Atlas, Bake, BakedSurface, Lighting, Tiles } from './bake.js';
import type { Rgb } from './color.js';
import { vectorAt } from './geometry/vector.js';
import type { Sensor } from './scene.js';

/** What `kiln inspect` and the report tell of a bake: all but its meshes and its light. */
export interface BakeSummary extends Pick<Bake, 'name' | 'settings' | 'solve' | 'diagnostics' | 'warnings'> {
  surfaces: Pick<BakedSurface, 'id' | 'firstTile' | 'tileCount'>[];
  tiles: Pick<Tiles, 'count' | 'center' | 'area'>;
  /** The exported atlases, in texels. */
  atlases: { width: number; height: number }[];
  /** Irradiance is in lux. */
  sensors: (Sensor & { irradiance: Rgb })[];
  /** The names of the light groups. */
  groups: string[];
}

/** A bake, or the record that is stored of one. */
interface Summarized extends Pick<Bake, 'sensors'>, Omit<BakeSummary, 'atlases' | 'sensors' | 'groups'> {
  atlases: Omit<Atlas, 'tileMap'>[];
  lighting: Pick<Lighting, 'sensors'>;
  groups: { name: string }[];
}

/** The summary shares the bake's arrays. */
export function summarize(bake: Summarized): BakeSummary {
  const { name, settings, solve, diagnostics, warnings, tiles, lighting } = bake;
  return {
    name,
    settings,
    solve,
    diagnostics,
    warnings,
    surfaces: bake.surfaces.map(({ id, firstTile, tileCount }) => ({ id, firstTile, tileCount })),
    tiles: { count: tiles.count, center: tiles.center, area: tiles.area },
    atlases: bake.atlases.filter((atlas) => !atlas.previewOnly).map(({ width, height }) => ({ width, height })),
    sensors: bake.sensors.map((sensor, i) => ({ ...sensor, irradiance: vectorAt(lighting.sensors, i) })),
    groups: bake.groups.map((group) => group.name),
  };
}
