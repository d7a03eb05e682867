import type { ExrJson, LightmapJson } from './lightmap-format.js';
import type { LogScale } from './log-image.js';

/** The glTF extension that makes a GLB a whole bake. A viewer that ignores it shows the scene unlit. */
export const PACK_EXTENSION = 'KILN_bake';

export interface PackJson {
  /** As `lightmap.json`, with no `surfaces` and no PNGs. Each image is a `PackedImage`. */
  lightmap: LightmapJson;
  /** The buffer view that holds each `file`. */
  files: Record<string, number>;
}

/** Its `file` ends in `.ktx2`, or else in `.webp`, and then `log` says how to read it. */
export interface PackedImage extends ExrJson {
  log?: LogScale;
}

export const PACK_TEXTURES = ['webp', 'ktx2'] as const;
export type PackTextures = (typeof PACK_TEXTURES)[number];
