import { color, isBlack, type Rgb } from '../../model/color.js';
import { scale } from '../../model/geometry/vector.js';
import type { Material, Optics } from '../../model/material.js';
import { CLEAR_GLASS, covering, filterOf, smoothnessOf, solidGlass } from '../graph/stock-materials.js';

export interface MtlValues {
  colors: Partial<Record<'kd' | 'ks' | 'ke' | 'tf', Rgb>>;
  numbers: Partial<Record<'d' | 'tr' | 'illum' | 'ni' | 'ns' | 'pm' | 'pr', number>>;
}

/** A Kd below this is as good as none. */
const DARK = 0.05;
/** Blender writes this Ns for a roughness of 0.3. */
const SHINY = 490;
/** Some exporters write as Tf what glass stops. Nobody means glass to pass as little as this, so it is taken that way. */
const MURKY = 0.1;

function isGrey(rgb: Rgb): boolean {
  return Math.min(...rgb) === Math.max(...rgb);
}

/** Exporters write a Ks for every material, whatever it looks like; so it counts only where illum asks for a mirror. */
function reflection(
  { colors: { ks }, numbers: { illum, ns = SHINY, pm, pr } }: MtlValues,
  albedo: Rgb,
  textured: boolean,
): Optics {
  const diffuse = { color: color(...albedo), transmission: 0 };
  if (pm !== undefined && pr !== undefined) {
    const share = Math.max(0, Math.min(1, pm)) * smoothnessOf(pr);
    if (share === 0) return diffuse;
    return { ...diffuse, color: color(...scale(albedo, 1 - share)), mirror: filterOf(scale(albedo, share), textured) };
  }
  const isMirror = (illum === 3 || illum === 5) && (ns >= SHINY || Math.max(...albedo) < DARK);
  return isMirror && ks && !isBlack(ks) ? { ...diffuse, mirror: filterOf(ks, false) } : diffuse;
}

/** What becomes of the light that meets a material of this albedo. */
export function readOptics(
  values: MtlValues,
  given: Rgb,
  textured: boolean,
): Optics & Partial<Pick<Material, 'twoSided'>> {
  const { tf } = values.colors;
  const { d, tr = 0, illum = 0, ni = 1 } = values.numbers;
  const albedo = filterOf(given, textured).color;
  // Some exporters write Tr as opacity. Nobody means a surface to vanish, so Tr 1 is taken that way.
  const dissolved = Math.min(1, Math.max(0, d === undefined ? (tr >= 1 ? 0 : tr) : 1 - d));
  const refracts = illum === 6 || illum === 7;
  const dark = Math.max(...albedo) < DARK;
  // Maya writes illum 4 and a grey Tf for everything, so there only a colour tells of glass.
  const hue = tf && !isGrey(tf) && [4, 6, 7, 9].includes(illum) ? { tint: filterOf(tf, false) } : undefined;
  const ior = refracts && ni > 1 ? Math.min(ni, 10) : undefined;
  if (dissolved === 0 && (refracts ? dark || (tf && !isBlack(tf)) : dark && hue)) {
    const grey = !tf ? 1 : tf[0] <= MURKY ? 1 - tf[0] : tf[0];
    return {
      ...(ior ? solidGlass(ior) : CLEAR_GLASS),
      ...(hue ?? (grey < 1 && { tint: filterOf([grey, grey, grey], false) })),
    };
  }
  return {
    ...covering(reflection(values, albedo, textured), 1 - dissolved),
    ...(dissolved > 0 && { ...hue, ...(ior && { ior }) }),
  };
}
