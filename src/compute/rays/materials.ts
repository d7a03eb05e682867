import { srgbToLinear } from '../../model/color.js';
import { MAX_ALBEDO, type Material, type Texture, type TextureImage } from '../../model/material.js';
import type { Arena } from '../arena.js';
import { type Data, WRAP_CLAMP, WRAP_MIRROR, WRAP_REPEAT } from '../boundary.js';
import { tabulateOptics } from './optics.js';

export type MaterialTable = Data['materials'];

export type TextureTable = Data['textures'];

const WRAPS = { repeat: WRAP_REPEAT, clamp: WRAP_CLAMP, mirror: WRAP_MIRROR };

export function tabulateMaterials(
  arena: Arena,
  list: readonly Material[],
): { materials: MaterialTable; textures: TextureTable } {
  const used: Texture[] = [];
  const indexOf = (texture: Texture | undefined): number => (texture ? used.push(texture) - 1 : -1);
  const floats = (of: (material: Material) => number | number[]): Float32Array =>
    arena.copy(Float32Array, list.flatMap(of));
  const optics = tabulateOptics(arena, list);
  const alphaCutoff = floats(({ alphaCutoff, alphaBlend }) => alphaCutoff ?? (alphaBlend ? -1 : 0));
  const materials: MaterialTable = {
    maxAlbedo: MAX_ALBEDO,
    emission: floats(({ emission }) => [...emission, 0]),
    ...optics,
    alphaCutoff,
    porous: Number([...optics.transmission, ...alphaCutoff].some((value) => value !== 0)),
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
  return { materials, textures: tabulateTextures(arena, used) };
}

function tabulateTextures(arena: Arena, list: readonly Texture[]): TextureTable {
  const starts = new Map<TextureImage, number>();
  let total = 0;
  for (const image of new Set(list.map((texture) => texture.image))) {
    starts.set(image, total);
    total += image.width * image.height;
  }
  const pixels = arena.array(Uint8Array, 4 * total);
  for (const [image, start] of starts) pixels.set(image.pixels, 4 * start);
  const column = (of: (texture: Texture) => number): Int32Array => arena.copy(Int32Array, list.map(of));
  return {
    start: column(({ image }) => starts.get(image) ?? 0),
    width: column(({ image }) => image.width),
    height: column(({ image }) => image.height),
    wrapU: column(({ wrapU }) => WRAPS[wrapU]),
    wrapV: column(({ wrapV }) => WRAPS[wrapV]),
    pixels,
    linear: arena.copy(
      Float32Array,
      Array.from({ length: 256 }, (_, byte) => srgbToLinear(byte / 255)),
    ),
  };
}
