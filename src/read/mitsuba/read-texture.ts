import { linearToSrgb } from '../../model/color.js';
import type { Texture, Wrap } from '../../model/material.js';
import { combineTextures } from '../images/combine-textures.js';
import { readScaledTexture, repeating } from '../images/read-texture.js';
import { encodeTextureImage } from '../images/texture-image.js';
import { fail } from '../input/problems.js';
import { ANY_NUMBER, BOOLEAN, MAX_MAGNITUDE, oneOf, TEXT } from '../input/values.js';
import type { Paint } from './paint.js';
import type { Plugin } from './plugin.js';

const CHANNELS = ['r', 'g', 'b', 'a', 'y'] as const;
/** The pixels across one repeat of a pattern: enough that filtering leaves its edges sharp. */
const PATTERN_SIDE = 256;

/** A `bitmap`. One that is missing is grey, or as light black. */
export async function readBitmap(plugin: Plugin, isLight: boolean): Promise<Paint> {
  const [name, place] = await plugin.filename();
  const { texture, gain } = await readScaledTexture(name, place, plugin.file.reading, isLight);
  const placement = readPlacement(plugin);
  if (!texture) return { rgb: [gain / 2, gain / 2, gain / 2] };
  const isFloat = /\.(exr|hdr|rgbe|pfm)$/i.test(name);
  return { rgb: [gain, gain, gain], texture: { ...(await reinterpret(texture, plugin, isFloat)), ...placement } };
}

/** Kiln takes an image's bytes as sRGB, so one with another curve, or one channel of it, is made into a new image. */
async function reinterpret(texture: Texture, plugin: Plugin, isFloat: boolean): Promise<Texture> {
  // A gamma of 0 is the file's own, and one of -1 is sRGB.
  const gamma = isFloat ? 0 : plugin.value('raw', BOOLEAN) ? 1 : (plugin.value('gamma', ANY_NUMBER) ?? 0);
  const channel = CHANNELS.indexOf(plugin.value('channel', oneOf(CHANNELS)) ?? 'y') % 4;
  const isWhole = !plugin.parameter('channel');
  if (gamma <= 0 && isWhole) return texture;
  const curve = (value: number): number => (gamma > 0 ? linearToSrgb(value) ** gamma : value);
  return combineTextures([texture], (out, [texel]) => {
    for (let c = 0; c < 3; c++) out[c] = channel === 3 ? texel[3] : curve(texel[isWhole ? c : channel]);
  });
}

/** A pattern that is white where `isSet`, and black elsewhere, in each square of UV space. */
export async function drawPattern(plugin: Plugin, isSet: (u: number, v: number) => boolean): Promise<Paint> {
  const pixels = new Uint8Array(4 * PATTERN_SIDE ** 2).fill(255);
  for (let pixel = 0; pixel < PATTERN_SIDE ** 2; pixel++) {
    const [x, y] = [pixel % PATTERN_SIDE, Math.floor(pixel / PATTERN_SIDE)];
    if (!isSet((x + 0.5) / PATTERN_SIDE, (y + 0.5) / PATTERN_SIDE)) pixels.fill(0, 4 * pixel, 4 * pixel + 3);
  }
  const image = await encodeTextureImage(plugin.type, { width: PATTERN_SIDE, height: PATTERN_SIDE, pixels });
  return { rgb: [1, 1, 1], texture: { ...repeating(image), ...readPlacement(plugin) } };
}

function readPlacement(plugin: Plugin): Pick<Texture, 'transform' | 'wrapU' | 'wrapV'> {
  const number = (name: string): number | undefined => plugin.value(name, ANY_NUMBER);
  const wrap = (name: string): Wrap => {
    const mode = plugin.value(name, TEXT) ?? plugin.value('wrap_mode', TEXT) ?? 'repeat';
    return mode === 'repeat' || mode === 'mirror' ? mode : 'clamp';
  };
  // Mitsuba 3 has `to_uv`, and 0.x the scales and offsets.
  const [[a, b], [c, d], , [e, f]] = plugin.transform('to_uv');
  const [u, v] = ['uscale', 'vscale'].map((name) => number(name) ?? number('uvscale') ?? 1);
  const transform = [a * u, b * u, c * v, d * v, e + (number('uoffset') ?? 0), f + (number('voffset') ?? 0)] as const;
  if (!transform.every((value) => Math.abs(value) <= MAX_MAGNITUDE))
    fail("this texture's scale is too large", plugin.place);
  return { transform, wrapU: wrap('wrap_mode_u'), wrapV: wrap('wrap_mode_v') };
}
