import type { Rgb } from '../model/color.js';
import type { SolveOutcome } from '../model/diagnostics.js';
import type { Vector } from '../model/geometry/vector.js';
import type { AtlasMaps } from '../model/maps.js';
import type { Material } from '../model/material.js';
import type { PhotometricWeb, Photometry } from '../model/photometry.js';
import type { Probes } from '../model/probes.js';
import type { ReflectionProbe } from '../model/reflections.js';
import type { Camera, PointLight, Sensor, Sky, SpotLight, Sun } from '../model/scene.js';
import type { Settings } from '../model/settings.js';

export const LIGHTMAP_FORMAT = 'kiln-lightmap';
/** It rises only when a reader of the last version would misread the file. New fields do not change it. */
export const LIGHTMAP_VERSION = 1;

/**
 * The contents of `lightmap.json`. Positions are in world space, in metres, and irradiance is in lux.
 * Every `file` lies in the same folder.
 */
export interface LightmapJson {
  format: typeof LIGHTMAP_FORMAT;
  version: typeof LIGHTMAP_VERSION;
  scene: string;
  settings: Required<Settings>;
  solve: Omit<SolveOutcome, 'history'>;
  /** In stops: the preview multiplies luminance (cd/m²) by 2 to this power before its tone curve. */
  exposure: number;
  /** The scene's cameras, or the one that Kiln picked. There is at least one. */
  cameras: CameraJson[];
  lights: LightJson[];
  /** The photometric webs of the lights, each once, if they have any. */
  webs?: PhotometricWeb[];
  materials: MaterialJson[];
  atlases: AtlasJson[];
  /** The light on surfaces with `lightmap="false"`, for previews. Their indices go on from those of `atlases`. */
  previewAtlases: ExrJson[];
  sensors: SensorJson[];
  /** If the bake has light probes. */
  probes?: { file: string } & Pick<Probes, 'grids' | 'sun'>;
  /** If it has reflection probes: their atlas, of radiance in cd/m². */
  reflections?: ExrJson & { probes: ReflectionProbe[] };
  /** If it has further maps: of each kind, one for each of `atlases` and then of `previewAtlases`. */
  maps?: AtlasMaps<MapJson>;
  /** Empty if the scene names no light group. Otherwise they add up to the whole bake. */
  groups: GroupJson[];
  surfaces: SurfaceJson[];
}

/** An EXR image, row by row from the top. Its values times `scale` are the true ones. */
export interface ExrJson {
  file: string;
  width: number;
  height: number;
  scale: number;
}

/** An 8-bit image of the size of its atlas. Its levels are linear, and `MAP_FORMATS` says what they mean. */
export interface MapJson {
  file: string;
}

export interface AtlasJson extends ExrJson {
  png: PngJson;
  /** With `--json-texels`: RGB in lux, row by row from the top. `scale` does not apply to it. */
  texels?: number[];
}

/** An atlas in 8 bits: lux = `scale` times the sRGB-decoded value from 0 to 1. Brighter texels clip. */
export interface PngJson {
  file: string;
  encoding: 'srgb';
  scale: number;
}

export interface CameraJson extends Camera {
  /** The picture that it took. */
  file: string;
}

/** A luminaire's `web` is an index into `webs`. */
export type LightJson =
  | (Omit<PointLight, 'photometry'> & { photometry?: Omit<Photometry, 'web'> & { web: number } })
  | SpotLight
  | Sun
  | (Omit<Sky, 'image'> & { image?: ExrJson });

/** A material without its textures, which are in `scene.glb`. */
export type MaterialJson = Pick<
  Material,
  | 'id'
  | 'color'
  | 'emission'
  | 'emits'
  | 'group'
  | 'transmission'
  | 'flat'
  | 'specular'
  | 'shininess'
  | 'tint'
  | 'ior'
  | 'absorption'
  | 'mirror'
  | 'translucency'
>;

export interface SensorJson {
  id: Sensor['id'];
  position: Vector;
  normal: Vector;
  irradiance: Rgb;
}

/** The files of the whole bake's light, or of one group's, that only some bakes have. */
export interface LightingFiles {
  probes?: { file: string };
  reflections?: ExrJson;
  maps?: AtlasMaps<MapJson>;
}

/** The share of the light that comes from one group's lamps and emissive materials. */
export interface GroupJson extends LightingFiles {
  name: string;
  /** Laid out as the bake's own `atlases`, each with its own scale. */
  atlases: ExrJson[];
  previewAtlases: ExrJson[];
  /** The irradiance at each of `sensors`. */
  sensors: Rgb[];
  /** For each of `surfaces`: the irradiance of its tiles, three numbers a tile. */
  tiles: number[][];
}

export interface SurfaceJson {
  id: string;
  /** The id of one of `materials`. */
  material: string;
  /** If false, the surface lies in `previewAtlases`. */
  lightmap: boolean;
  tiles: TilesJson;
  /** With `--json-texels`. */
  meshes?: MeshJson[];
}

/** Flat columns of three numbers a tile, but one for `area` and `luminosity`. */
export interface TilesJson {
  center: number[];
  normal: number[];
  /** `center ± u ± v` are the corners of the tile's cell. */
  u: number[];
  v: number[];
  /** In m². */
  area: number[];
  /** The mean over the tile. */
  irradiance: number[];
  /** `pi * emission + color * irradiance`, in lm/m². */
  radiosity: number[];
  /** The Rec. 709 luminance of `radiosity`. */
  luminosity: number[];
}

export interface MeshJson {
  /** An index into `atlases`. */
  atlas: number;
  /** Three a vertex. */
  positions: number[];
  normals: number[];
  /** Two a vertex, with v = 0 at the atlas's top row. */
  uv: number[];
  /** Three a triangle, counter-clockwise from the front. */
  indices: number[];
}
