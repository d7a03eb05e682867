import type { Material } from 'three';
import type { Rgb } from '../model/color.js';

/**
 * What a material draws besides its `lightMap`. `glsl.ts` and `nodes.ts` each say how, in their renderer's language.
 *
 * - The lightmap is filtered with monotone cubics. They stay within the range of the four nearest texels, so they do not
 *   ring, and carry no light across a wall or a gutter that bilinear filtering would not.
 * - Its UVs are taken at the centroid. With antialiasing, a pixel's centre can lie outside the triangle and its chart.
 * - `scene.environment` gives reflections only: the baked light holds the sky already, with its shadows.
 */
export interface BakedLight {
  /** A display colour, which goes in after exposure. */
  flat?: Rgb;
}

/** Changes a material so that it draws the baked light. */
export type Shade = (material: Material, light: BakedLight) => void;
