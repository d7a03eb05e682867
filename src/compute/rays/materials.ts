import { srgbToLinear } from '../../model/color.js';
import { MAX_ALBEDO, type Material, type Texture, type TextureImage } from '../../model/material.js';
import type { Arena } from '../arena.js';
import { type Data, WRAP_CLAMP, WRAP_MIRROR, WRAP_REPEAT } from '../boundary.js';
import { tabulateOptics } from './optics.js';

export type MaterialTable = Data['materials'];

export type TextureTable = Data['textures'];

const WRAPS = { repeat: WRAP_REPEAT, clamp: WRAP_CLAMP, mirror: WRAP_MIRROR };
/** Larger images are thinned to this. Dropping pixels, unlike averaging them, keeps the coverage of a cut-out. */
const MAX_TEXTURE_SIZE = 1024;

export function tabulateMaterials(
  arena: Arena,
  list: readonly Material[],
  maxSize = MAX_TEXTURE_SIZE,
): { materials: MaterialTable; textures: TextureTable } {
  const used: Texture[] = [];
  const indexOf = (texture: Texture | undefined): number => (texture ? used.push(texture) - 1 : -1);
  const floats = (of: (material: Material) => number | number[]): Float32Array =>
    arena.copy(Float32Array, list.flatMap(of));
  const materials: MaterialTable = {
    maxAlbedo: MAX_ALBEDO,
    emission: floats(({ emission }) => [...emission, 0]),
    ...tabulateOptics(arena, list),
    alphaCutoff: floats(({ alphaCutoff, alphaBlend }) => alphaCutoff ?? (alphaBlend ? -1 : 0)),
    emitsBoth: arena.copy(
      Uint8Array,
      list.map(({ emits }) => Number(emits === 'both')),
    ),
    texture: arena.copy(
      Int32Array,
      list.map(({ texture }) => indexOf(texture)),
    ),
    emissionTexture: arena.copy(
      Int32Array,
      list.map(({ emissionTexture }) => indexOf(emissionTexture)),
    ),
  };
  return { materials, textures: tabulateTextures(arena, used, maxSize) };
}

function tabulateTextures(arena: Arena, list: readonly Texture[], maxSize: number): TextureTable {
  const thinned = (size: number): number => Math.min(size, maxSize);
  const starts = new Map<TextureImage, number>();
  let total = 0;
  for (const image of new Set(list.map((texture) => texture.image))) {
    starts.set(image, total);
    total += thinned(image.width) * thinned(image.height);
  }
  const pixels = arena.array(Uint8Array, 4 * total);
  for (const [image, start] of starts) {
    const [width, height] = [thinned(image.width), thinned(image.height)];
    if (width === image.width && height === image.height) {
      pixels.set(image.pixels, 4 * start);
      continue;
    }
    for (let y = 0, at = 4 * start; y < height; y++) {
      const row = Math.floor(((y + 0.5) * image.height) / height) * image.width;
      for (let x = 0; x < width; x++) {
        const from = 4 * (row + Math.floor(((x + 0.5) * image.width) / width));
        for (let channel = 0; channel < 4; channel++) pixels[at++] = image.pixels[from + channel];
      }
    }
  }
  const column = (of: (texture: Texture) => number): Int32Array => arena.copy(Int32Array, list.map(of));
  return {
    start: column(({ image }) => starts.get(image) ?? 0),
    width: column(({ image }) => thinned(image.width)),
    height: column(({ image }) => thinned(image.height)),
    wrapU: column(({ wrapU }) => WRAPS[wrapU]),
    wrapV: column(({ wrapV }) => WRAPS[wrapV]),
    pixels,
    linear: arena.copy(
      Float32Array,
      Array.from({ length: 256 }, (_, byte) => srgbToLinear(byte / 255)),
    ),
  };
}
