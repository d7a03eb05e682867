import { color, type Rgb } from '../../model/color.js';
import { add, scale } from '../../model/geometry/vector.js';
import { type Filter, MATERIAL_DEFAULTS, type Material, type Optics } from '../../model/material.js';

/** For a shape that names no material. */
export const DEFAULT_MATERIAL: Material = { ...MATERIAL_DEFAULTS, id: 'default' };

/** For faces with vertex colours and no material, which are to show those colours as they are. */
export const VERTEX_COLOR_MATERIAL: Material = { ...MATERIAL_DEFAULTS, id: 'vertex-color', color: color(1) };

/** One face of glass, which reflects about 4% of the light from either side and passes the rest. */
export const CLEAR_GLASS = { color: color(1), transmission: 0.96, twoSided: true } satisfies Partial<Material>;

export function filterOf([red, green, blue]: Rgb, textured: boolean): Filter {
  return { color: color(Math.min(1, red), Math.min(1, green), Math.min(1, blue)), textured };
}

/** The fields of a material that passes this share of each channel, times its texture if that is to count. */
export function passing(shares: Rgb, textured: boolean): Pick<Material, 'transmission' | 'tint'> {
  const transmission = Math.max(...shares);
  if (transmission === 0 || (!textured && Math.min(...shares) === transmission)) return { transmission };
  return { transmission, tint: filterOf(scale(shares, 1 / transmission), textured) };
}

/** The index of refraction of crown glass, which is Mitsuba's default. */
export const BK7 = 1.5046;

/** The material of a surface that covers only this share of its area. A solid with holes in it does not refract. */
export function covering<Look extends Optics>(material: Look, share: number): Look {
  if (share === 1) return material;
  const { ior = 1, absorption: _, tint, mirror, translucency, ...rest } = material;
  const through = share * material.transmission * passedByFace(ior);
  const transmission = 1 - share + through;
  const scaled = ({ color, textured }: Filter): Filter => filterOf(scale(color, share), textured);
  const paled = ({ color, textured }: Filter): Filter =>
    filterOf(scale(add(scale(color, through), [1 - share, 1 - share, 1 - share]), 1 / transmission), textured);
  return {
    ...rest,
    transmission,
    ...(tint && { tint: paled(tint) }),
    ...(mirror && { mirror: scaled(mirror) }),
    ...(translucency && { translucency: scaled(translucency) }),
  } as Look;
}

/** A clear solid. As a flat pane, it becomes what `CLEAR_GLASS` is. */
export function solidGlass(ior: number): Pick<Material, 'color' | 'transmission' | 'ior' | 'twoSided'> {
  return { ...CLEAR_GLASS, transmission: 1, ior };
}

/** The share of light that gets through a face of this index of refraction, head on. */
export function passedByFace(ior: number): number {
  return 1 - ((ior - 1) / (ior + 1)) ** 2;
}

/** How much of a metal's reflection is a mirror's, by its roughness as glTF has it. The rest counts as diffuse. */
export function smoothnessOf(roughness: number): number {
  return Math.max(0, Math.min(1, (0.3 - roughness) / 0.1));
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
