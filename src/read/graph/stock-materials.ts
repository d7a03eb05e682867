import { color, type Rgb } from '../../model/color.js';
import { MATERIAL_DEFAULTS, type Material } from '../../model/material.js';

/** For a shape that names no material. */
export const DEFAULT_MATERIAL: Material = { ...MATERIAL_DEFAULTS, id: 'default' };

/** For faces with vertex colours and no material, which are to show those colours as they are. */
export const VERTEX_COLOR_MATERIAL: Material = { ...MATERIAL_DEFAULTS, id: 'vertex-color', color: color(1) };

/** One face of glass, which reflects about 4% of the light from either side and passes the rest. */
export const CLEAR_GLASS = { color: color(1), transmission: 0.96, twoSided: true } satisfies Partial<Material>;

/** The fields of a material that passes this share of each channel, times its texture if that is to count. */
export function passing(shares: Rgb, textured: boolean): Pick<Material, 'transmission' | 'tint'> {
  const transmission = Math.max(...shares);
  if (transmission === 0 || (!textured && Math.min(...shares) === transmission)) return { transmission };
  const [red, green, blue] = shares.map((share) => share / transmission);
  return { transmission, tint: { color: color(red, green, blue), textured } };
}

/** An emitter that only gives light: all other light passes it. */
export const INVISIBLE = { visible: false, color: color(0), transmission: 1 } satisfies Partial<Material>;

/** Mitsuba's default, for a shape and for most BSDFs. */
export const MID_GREY: Material = { ...MATERIAL_DEFAULTS, id: 'default', color: color(0.5) };

/** Reflectance at normal incidence. */
export const METALS = new Map<string, Rgb>([
  ['none', [1, 1, 1]],
  ['ag', [0.97, 0.96, 0.92]],
  ['al', [0.91, 0.92, 0.92]],
  ['au', [1, 0.77, 0.34]],
  ['cr', [0.55, 0.56, 0.55]],
  ['cu', [0.95, 0.64, 0.54]],
]);
