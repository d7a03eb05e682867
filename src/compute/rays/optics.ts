import type { Rgb } from '../../model/color.js';
import { scale } from '../../model/geometry/vector.js';
import { albedoOf, type Filter, largestOf, MAX_ALBEDO, type Material } from '../../model/material.js';
import type { Arena } from '../arena.js';
import { type Data, MIRRORS, REFRACTS, TINTS, TRANSLUCENT, TWO_SIDED } from '../boundary.js';

type Columns = 'color' | 'transmission' | 'mirrored' | 'refracted' | 'tint' | 'mirror' | 'translucency' | 'interior';

/** The least albedo of a translucent sheet, for its translucency: a black tile would pass nothing on to the matrix. */
const FAINT = 1e-3;

function isSolid({ ior, transmission }: Material): boolean {
  return ior !== undefined && transmission > 0;
}

function traitsOf(material: Material): number {
  const { tint, absorption, mirror, translucency, twoSided } = material;
  const hasHue = mirror && (mirror.textured || mirror.color.some((share) => share !== mirror.color[0]));
  return (
    (tint || absorption || hasHue ? TINTS : 0) |
    (largestOf(mirror) > 0 ? MIRRORS : 0) |
    (isSolid(material) ? REFRACTS : 0) |
    (largestOf(translucency) > 0 ? TRANSLUCENT : 0) |
    (twoSided ? TWO_SIDED : 0)
  );
}

function vectorOf(filter: Filter | undefined, factor: number, fallback: number): number[] {
  return filter ? [...scale(filter.color, factor), Number(filter.textured)] : [fallback, fallback, fallback, 0];
}

/** A material's shares of all light, as the chances of what a ray does and the colours that it then takes. */
function rowOf(material: Material): Record<Columns, number | number[]> {
  const { transmission, mirror, translucency, absorption = [0, 0, 0] as Rgb, ior = 1 } = material;
  const passed = isSolid(material) ? 0 : transmission;
  const landing = Math.max(1e-6, 1 - transmission - largestOf(mirror));
  const crossing = vectorOf(translucency, 1 / landing, 0).map((share, c) =>
    c < 3 ? Math.min(MAX_ALBEDO, share) : share,
  );
  const color = albedoOf(material).map((share, c) => {
    const albedo = mirror ? (share * (1 - transmission)) / landing : share;
    return crossing[c] > 0 ? Math.max(FAINT * crossing[c], Math.min(albedo, MAX_ALBEDO - crossing[c])) : albedo;
  });
  return {
    color: [...color, 1],
    transmission: passed,
    mirrored: largestOf(mirror) / (1 - passed || 1),
    refracted: transmission - passed,
    tint: vectorOf(material.tint, 1, 1),
    mirror: vectorOf(mirror, 1 / (largestOf(mirror) || 1), 1),
    translucency: crossing,
    interior: [...absorption, ior],
  };
}

/** The columns of the materials' table that say what becomes of the light that meets them. */
export function tabulateOptics(
  arena: Arena,
  list: readonly Material[],
): Pick<Data['materials'], Columns | 'traits' | 'optics'> {
  const rows = list.map(rowOf);
  const column = (name: Columns): Float32Array =>
    arena.copy(
      Float32Array,
      rows.flatMap((row) => row[name]),
    );
  const traits = arena.copy(Uint8Array, list.map(traitsOf));
  return {
    traits,
    optics: traits.reduce((all, own) => all | own, 0),
    color: column('color'),
    transmission: column('transmission'),
    mirrored: column('mirrored'),
    refracted: column('refracted'),
    tint: column('tint'),
    mirror: column('mirror'),
    translucency: column('translucency'),
    interior: column('interior'),
  };
}
