import type { Color, Rgb } from '../../model/color.js';
import type { Filter, Material } from '../../model/material.js';
import { filterOf, MID_GREY } from '../graph/stock-materials.js';
import type { Paint } from './paint.js';

/** The nearest material to a BSDF. */
export interface Look extends Material {
  /** Whether the mesh's vertex colours multiply it. */
  vertexColors?: boolean;
  /** What its back is made of, if that differs. */
  behind?: Look;
}

export function toAlbedo(rgb: Rgb): Color {
  return filterOf(rgb, false).color;
}

export function painted({ rgb, texture, vertexColors }: Paint): Look {
  return { ...MID_GREY, color: toAlbedo(rgb), texture, vertexColors };
}

/** For the look that is `painted` with the same paint. */
export function filterFrom({ rgb, texture, vertexColors }: Paint): Filter {
  return filterOf(rgb, Boolean(texture || vertexColors));
}
