import { type Color, color, type Light, light, type Rgb } from './color.js';

/** Above this albedo a closed room would hold light almost for ever. The bake applies the cap. */
export const MAX_ALBEDO = 0.99;

export interface Material {
  id: string;
  /** Diffuse albedo. The texture and vertex colours multiply it. */
  color: Color;
  texture?: Texture;
  /** Where texture alpha times vertex alpha is below this, there is no surface. */
  alphaCutoff?: number;
  /**
   * If true, and there is no cutoff, the surface covers only its alpha's share: a share of
   * 1 - (1 - transmission) * alpha passes through.
   */
  alphaBlend: boolean;
  /** The share of light that passes straight through, from 0 to 1. The rest meets the surface. */
  transmission: number;
  /** Multiplies what passes. The rest of that is absorbed. */
  tint?: Filter;
  /** With `transmission`: the index of refraction of the solid behind its faces, which then bend and reflect what passes. */
  ior?: number;
  /** Within that solid, for each metre: light falls as exp(-absorption * distance). */
  absorption?: Rgb;
  /** The share of all light that it reflects as an ideal mirror. */
  mirror?: Filter;
  /** The share of all light that leaves its other side diffusely. Such a material is two-sided. */
  translucency?: Filter;
  /** In cd/m². */
  emission: Light;
  emissionTexture?: Texture;
  /** If false, nothing draws it. Its `transmission` is then 1, so it only gives light. */
  visible?: boolean;
  twoSided: boolean;
  emits: 'front' | 'both';
  /** The light group of its emission. */
  group?: string;
  /** For the preview only: a display colour that is added after exposure. */
  flat: Color;
  /** For the preview only: the Phong highlight. */
  specular: Color;
  shininess: number;
  /** What a glTF file said of this material. Only the glTF reader and writer look inside. */
  gltf?: unknown;
}

/** A share of each channel. The largest of `mirror`, that of `translucency`, and `transmission` add up to at most 1. */
export interface Filter {
  color: Color;
  /** Whether the texture and vertex colours multiply it. */
  textured: boolean;
}

/** Of its channels, or 0 if there is none. */
export function largestOf(filter: Filter | undefined): number {
  return filter ? Math.max(...filter.color) : 0;
}

/** What becomes of the light that meets a material. */
export type Optics = Pick<
  Material,
  'color' | 'transmission' | 'tint' | 'ior' | 'absorption' | 'mirror' | 'translucency'
>;

/** Its colour, but no more than a mirror and translucency leave of the light that does not pass. */
export function albedoOf({ color: own, transmission, mirror, translucency }: Optics): Color {
  if (!(mirror || translucency) || transmission === 1) return own;
  const [red, green, blue] = own.map((share, c) =>
    Math.max(0, Math.min(share, 1 - (largestOf(mirror) + (translucency?.color[c] ?? 0)) / (1 - transmission))),
  );
  return color(red, green, blue);
}

/** The shares of light that a stand-in lets through: for a solid's face, and for a texture that tints. */
const SHOWN_CLEAR = { solid: 0.8, textured: 0.4 };

/** The diffuse, blended surface that stands in for a material where no rays can be traced. */
export function lookOf(material: Optics): { color: Color; opacity: number } {
  const { transmission, tint, ior, mirror, translucency } = material;
  if (!(tint || ior || mirror || translucency)) return { color: material.color, opacity: 1 - transmission };
  const hue = tint?.color ?? color(1);
  const clear =
    transmission * Math.min(...hue) * (ior ? SHOWN_CLEAR.solid : 1) * (tint?.textured ? SHOWN_CLEAR.textured : 1);
  const [red, green, blue] = albedoOf(material).map((share, c) => {
    const scattered = share * (1 - transmission) + (mirror?.color[c] ?? 0) + (translucency?.color[c] ?? 0);
    return Math.min(1, (scattered + transmission * hue[c] - clear) / (1 - clear || 1));
  });
  return { color: color(red, green, blue), opacity: 1 - clear };
}

export type Wrap = 'repeat' | 'clamp' | 'mirror';

export interface Texture {
  image: TextureImage;
  /** An index into the mesh's `uvSets`. A mesh that lacks the set reads the texture at (0, 0). */
  uvSet: number;
  /** [a, b, c, d, e, f] takes (u, v) to (a u + c v + e, b u + d v + f). */
  transform: readonly [number, number, number, number, number, number];
  wrapU: Wrap;
  wrapV: Wrap;
}

export interface TextureImage {
  name: string;
  width: number;
  height: number;
  /** sRGB with linear, straight alpha: four bytes a pixel, row by row from the top, in shared memory. */
  pixels: Uint8Array;
  /** If `pixels` has only one in so many of the file's columns and rows: a power of two. */
  thinning?: number;
  /** The image as a file that glTF can hold. */
  file: { bytes: Uint8Array; mimeType: string };
}

export const MATERIAL_DEFAULTS: Readonly<Omit<Material, 'id'>> = {
  color: color(0.8),
  alphaBlend: false,
  transmission: 0,
  emission: light(0),
  twoSided: false,
  emits: 'front',
  flat: color(0),
  specular: color(0),
  shininess: 32,
};
