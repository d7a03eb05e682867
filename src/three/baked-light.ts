import type { Light, Material } from 'three';
import type { Rgb } from '../model/color.js';
import type { BakedProbes } from './probes.js';

/**
 * What a material draws besides its `lightMap`. `glsl.ts` and `nodes.ts` each say how, in their renderer's language.
 *
 * - The lightmap is filtered with monotone cubics. They stay within the range of the four nearest texels, so they do not
 *   ring, and carry no light across a wall or a gutter that bilinear filtering would not.
 * - Its UVs are taken at the centroid. With antialiasing, a pixel's centre can lie outside the triangle and its chart.
 * - `scene.environment` gives reflections only: the baked light holds the sky already, with its shadows.
 * - Directions make the lightmap answer a normal map. Occlusion dims live ambient light and the environment, and never
 *   the lightmap, which has its own shade. The shadow mask dims the bake's live lights.
 */
export interface BakedLight {
  /** A display colour, which goes in after exposure. */
  flat?: Rgb;
  /** Its reflection probes take the place of `scene.environment` on a physical material. */
  probes: BakedProbes;
  /** Whether its light probes light the material. */
  isDynamic: boolean;
  /** The live lights that have a channel of the shadow mask. */
  maskedLights?: Light[];
}

/**
 * A point takes the first reflection probe whose box holds it, once it has stepped `near` along its normal. Failing that,
 * it takes the box that is nearest after a step of `far`, or else the probe in the open, if no box is nearer than `open`.
 * Lengths are shares of a box's least width.
 */
export const ROOM_CHOICE = { near: 0.02, nearCost: 10, far: 0.2, open: 0.25 } as const;

/**
 * Over this range of roughness, a reflection is matched to the baked light where it lands. It is dimmed in shade, and
 * gains the light of lamps, which no probe sees.
 */
export const ROUGH = { from: 0.1, to: 0.5 } as const;

/** Changes a material so that it draws the baked light. */
export type Shade = (material: Material, light: BakedLight) => void;

/** Those of the probes that a material reads. */
export function probesFor(
  material: Material,
  { probes, isDynamic }: BakedLight,
): Pick<BakedProbes, 'light' | 'reflections'> {
  return {
    light: isDynamic ? probes.light : undefined,
    reflections: 'roughness' in material ? probes.reflections : undefined,
  };
}
