// The memory that a bake takes. The sizes are fitted to the peaks of whole processes, with default outputs.
import { ARENA_BYTES } from '../compute/arena.js';
import { isBlack } from '../model/color.js';
import { EFFORTS } from '../model/effort.js';
import type { Scene } from '../model/scene.js';
import { totalOf } from '../model/total.js';
import { groupNames } from './lights/layers.js';

/** What a bake's memory grows with, beyond the scene's own materials and settings. */
export interface Load {
  /** After the cuts. */
  triangles: number;
  /** In the charts' rectangles, and in the atlases. */
  chartTexels: number;
  atlasTexels: number;
  tiles: number;
}

const BASE_BYTES = 115e6;
const TRIANGLE_BYTES = 400;
/** More for one that glows: its facets, and their place in the tree of lights. */
const EMITTER_BYTES = 2500;
const TILE_BYTES = 2500;
/** For each pixel of a texture as it is held: in the scene, in the arena and in the preview's mipmaps. */
const PIXEL_BYTES = 13;
/** For the library that decodes images. */
const DECODER_BYTES = 50e6;
/** For each texel of each layer's atlases. */
const ATLAS_BYTES = 16;
/** A bake in parts takes this much of the arena. */
const PARTS_BYTES = 2e9;

// In the arena, for each texel at most.
const TEXEL_BYTES = 130;
const CAUSTIC_TEXEL_BYTES = 128;
const LAYER_TEXEL_BYTES = 40;
/** For each texel of each layer in a directional bake, and for each texel while occlusion is traced. */
const DIRECTION_BYTES = 32;
const OCCLUSION_BYTES = 30;
/** For each texel and each of the quality's `cellRays`. */
const RAY_BYTES = 0.35;
/** The share of all that which a usual scene fills. */
const FILLED = 0.95;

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

function textureBytes({ materials }: Scene): number {
  const images = new Set(materials.flatMap(({ texture, emissionTexture }) => [texture?.image, emissionTexture?.image]));
  const pixels = [...images].reduce((sum, image) => sum + (image ? image.width * image.height : 0), 0);
  return pixels > 0 ? DECODER_BYTES + PIXEL_BYTES * pixels : 0;
}

function emitterBytes({ surfaces, materials }: Scene): number {
  // Of a surface with an emission image, most is usually dark.
  const glowing = surfaces.filter(
    ({ material }) => !isBlack(materials[material].emission) && !materials[material].emissionTexture,
  );
  return EMITTER_BYTES * totalOf(glowing.map(({ mesh }) => mesh.indices.length / 3));
}

/** Of the whole process. */
export function peakBytes(scene: Scene, { triangles, chartTexels, atlasTexels, tiles }: Load): number {
  const texels = chartTexels <= roomForTexels(scene) ? FILLED * bytesPerTexel(scene) * chartTexels : PARTS_BYTES;
  const atlases = ATLAS_BYTES * (groupNames(scene).length + 1) * atlasTexels;
  return Math.round(
    BASE_BYTES +
      TRIANGLE_BYTES * triangles +
      TILE_BYTES * tiles +
      textureBytes(scene) +
      emitterBytes(scene) +
      texels +
      atlases,
  );
}
