import type { Diagnostics, LinearSystem, SolveOutcome } from './diagnostics.js';
import type { SceneDocument } from './document.js';
import type { Blends } from './geometry/blends.js';
import type { Vector } from './geometry/vector.js';
import type { AtlasMaps } from './maps.js';
import type { Material } from './material.js';
import type { Probes } from './probes.js';
import type { Reflections } from './reflections.js';
import type { Camera, DynamicSurface, LightSource, Sensor, Surface } from './scene.js';
import type { Settings } from './settings.js';

/** A finished bake, as plain data. Its large arrays lie in shared memory, so workers read them without a copy. */
export interface Bake {
  name: string;
  settings: Required<Settings>;
  /** The world position that mesh positions are measured from. All else is in world space. */
  origin: Vector;
  materials: Material[];
  surfaces: BakedSurface[];
  dynamic?: DynamicSurface[];
  document?: SceneDocument;
  /** Exported atlases first, then those that only the preview uses. */
  atlases: Atlas[];
  tiles: Tiles;
  /** All the light. With groups, it is their sum. */
  lighting: Lighting;
  /** Empty if the scene names no group. Otherwise, whatever names none is in the group `default`. */
  groups: LightGroup[];
  lights: LightSource[];
  cameras: Camera[];
  sensors: Sensor[];
  /** If it has light probes, and reflection probes. Their light is in each `Lighting`. */
  probes?: Probes;
  reflections?: Reflections;
  /** In stops. The first preview chooses it, and whatever derives from this bake keeps it. */
  exposure?: number;
  solve: SolveOutcome;
  diagnostics: Diagnostics;
  warnings: string[];
  /** On request: each tile's irradiance (RGB, lux) after each iteration, from 0. */
  snapshots?: Float32Array[];
  /** On request: the system that was solved. */
  system?: LinearSystem;
}

export const DEFAULT_GROUP = 'default';

export interface BakedSurface extends Pick<Surface, 'id' | 'names' | 'material' | 'lightmap' | 'source'> {
  /** One for each atlas that the surface lies in, and each side of it that can be seen. */
  meshes: BakedMesh[];
  /** The surface's tiles are `tileCount` in a row, from `firstTile`. */
  firstTile: number;
  tileCount: number;
}

/** Single-sided triangles, none of zero area, that lie in one atlas. */
export interface BakedMesh {
  atlas: number;
  /** Whether this is the turned-over copy of a two-sided face. It emits only if its material `emits` both ways. */
  back: boolean;
  /** Three a vertex, in metres from the bake's `origin`. */
  positions: Float32Array;
  normals: Float32Array;
  /** Two a vertex, from 0 to 1, with v = 0 at the atlas's top row. */
  lightmapUvs: Float32Array;
  indices: Uint32Array;
  /** As in the source mesh. */
  uvSets: Float32Array[];
  colors?: Float32Array;
  tangents?: Float32Array;
  /** Which vertex of the surface's mesh each one is. Numbers past that mesh's last go on into `blends`. */
  sourceVertices?: Uint32Array;
  blends?: Blends;
}

/** All of a bake that is known before any light has bounced. */
export type BakeShape = Pick<
  Bake,
  | 'name'
  | 'settings'
  | 'origin'
  | 'materials'
  | 'surfaces'
  | 'dynamic'
  | 'document'
  | 'tiles'
  | 'lights'
  | 'cameras'
  | 'sensors'
>;

export interface Atlas {
  width: number;
  height: number;
  /** Whether it holds surfaces with `lightmap="false"`, which the preview draws and engines do not get. */
  previewOnly: boolean;
  /** The tile of each texel, row by row from the top, or -1. Gutters and buried texels name a tile nearby. */
  tileMap: Int32Array;
}

/** Columns of three numbers a tile, but one for `area`. */
export interface Tiles {
  count: number;
  center: Float64Array;
  normal: Float32Array;
  /** `center ± u ± v` are the corners of the tile's cell. */
  u: Float32Array;
  v: Float32Array;
  /** In m². */
  area: Float32Array;
  /** Mean albedo. */
  color: Float32Array;
  /** Mean emission, in cd/m². */
  emission: Float32Array;
}

/** Irradiance in lux, as RGB triples: finite, and never negative. */
export interface Lighting {
  /** For each atlas, row by row from the top. */
  atlases: Float32Array[];
  /** The mean over each tile. */
  tiles: Float32Array;
  sensors: Float32Array;
  /** Ten coefficients a light probe, some of them negative: see `Probes`. */
  probes?: Float32Array;
  /** The atlas of the reflection probes: radiance in cd/m², row by row from the top. */
  reflections?: Float32Array;
  /** Those that were asked for. A light group has only its directions. */
  maps?: AtlasMaps;
}

export interface LightGroup {
  name: string;
  lighting: Lighting;
  /** Where this group's light goes. The bake's own balance is the sum over its groups. */
  energy: Diagnostics['energy'];
}
