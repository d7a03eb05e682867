import type { Light } from './color.js';
import type { SceneDocument, Source } from './document.js';
import type { Place } from './errors.js';
import type { Mesh } from './geometry/mesh.js';
import type { UnitVector, Vector } from './geometry/vector.js';
import type { Material } from './material.js';
import type { Photometry } from './photometry.js';
import type { ProbeRequest } from './probes.js';
import type { ReflectionRequest } from './reflections.js';
import type { Settings } from './settings.js';

/** What every reader produces: checked, plain data in world space. Right-handed, Y up, metres, degrees. */
export interface Scene {
  name: string;
  /** The file's settings, under the caller's, over the defaults. */
  settings: Settings;
  /** Whether no texel size was given. Its setting is then fitted, and parts of the scene get finer or coarser texels. */
  fittedTexels?: boolean;
  /** Their ids are unique. */
  materials: Material[];
  /** At least one of them has area. Their ids are unique. */
  surfaces: Surface[];
  dynamic?: DynamicSurface[];
  document?: SceneDocument;
  lights: LightSource[];
  cameras: Camera[];
  sensors: Sensor[];
  /** The grids of light probes, and the reflection probes, to bake. */
  probes?: ProbeRequest[];
  reflectionProbes?: ReflectionRequest[];
  /** The absolute path of every file that was read. */
  files: string[];
  /** Things the user should know, one sentence or two each. */
  warnings: string[];
}

/** A scene that has a tile size: one that was given, or else fitted. */
export type SizedScene = Scene & { settings: Required<Settings>; fittedTiles?: boolean };

/** Triangles of one material. */
export interface Surface {
  id: string;
  /** The names that the node and the mesh had in a glTF or OBJ file. */
  names?: { node?: string; mesh?: string };
  /** An index into `materials`. */
  material: number;
  mesh: Mesh;
  /** Multiplies the texels per metre: 2 gives texels half as wide. */
  texelScale: number;
  /** If false, the surface shades and bounces but takes no room in the exported atlases. */
  lightmap: boolean;
  /** Surfaces with the same number are parts of one placed mesh, and their `lightmapUvs` form one layout. */
  instance?: number;
  source?: Source;
  place?: Place;
}

/** Triangles that may move, in world space and at rest. They take no lightmap, and neither block nor give light. */
export type DynamicSurface = Pick<Surface, 'id' | 'names' | 'material' | 'mesh' | 'source'>;

interface LightBase {
  id?: string;
  group?: string;
  /** If false, the light ignores occluders. */
  shadows: boolean;
  /** If false, only its bounced light is baked. */
  direct: boolean;
  /** In a bake: the channel of the shadow mask that holds its shadows, from 0 for red to 3 for alpha. */
  shadowMask?: number;
}

export interface PointLight extends LightBase {
  kind: 'point';
  position: Vector;
  /** In cd. */
  intensity: Light;
  /** In metres. It softens shadows, and changes nothing else. */
  radius: number;
  falloff: 'square' | 'linear';
  /** In metres. Its light is multiplied by 1 - (distance / range)⁴, and ends there, as in KHR_lights_punctual. */
  range?: number;
  /** How it shines in each direction. `intensity` is then its peak. */
  photometry?: Photometry;
}

export interface SpotLight extends Omit<PointLight, 'kind' | 'photometry'> {
  kind: 'spot';
  direction: UnitVector;
  /** Degrees from the axis, with the falloff of KHR_lights_punctual between them. Inner is at most outer. */
  innerAngle: number;
  outerAngle: number;
}

export interface Sun extends LightBase {
  kind: 'sun';
  /** The way the light travels. */
  direction: UnitVector;
  /** In lux, on a surface that faces the sun. */
  irradiance: Light;
  /** Angular diameter, in degrees. */
  angle: number;
}

export interface Sky extends LightBase {
  kind: 'sky';
  /** In cd/m²: everywhere if uniform, at the zenith if overcast. It multiplies an image. */
  radiance: Light;
  /** Overcast is the CIE sky, (1 + 2 sin elevation) / 3, and black below the horizon. */
  model: 'uniform' | 'overcast';
  /**
   * Equirectangular, and used in place of `model`. In the frame of `axes`, direction (x, y, z) lies at
   * u = 0.5 + atan2(z, x) / 2π and v = acos(y) / π, with v = 0 at the top row, as in three.js.
   */
  image?: FloatImage;
  /** Where the sky's own X, Y and Z point in the world. */
  axes: readonly [UnitVector, UnitVector, UnitVector];
}

export type LightSource = PointLight | SpotLight | Sun | Sky;

/** Linear RGB, three numbers a pixel, row by row from the top. */
export interface FloatImage {
  width: number;
  height: number;
  pixels: Float32Array;
}

export interface Camera {
  id?: string;
  position: Vector;
  lookAt: Vector;
  /** Never parallel to the line of sight. */
  up: UnitVector;
  /** Vertical, in degrees. */
  fov: number;
  /** In pixels. */
  width: number;
  height: number;
  /** In stops, on top of the bake's own exposure. */
  exposure: number;
  toneMap: 'gentle' | 'raw';
}

/** Reports the irradiance at a point, and blocks nothing. */
export interface Sensor {
  id: string;
  position: Vector;
  normal: UnitVector;
}

export const CAMERA_DEFAULTS = { fov: 50, width: 800, height: 600, exposure: 0, toneMap: 'gentle' } as const;
