import { type Masks, type RawFormat, setMasked, unpackMasked } from './raw-image.js';

/** Fills the 16 RGBA pixels of a 4 × 4 block from the bytes at `at`. They start as opaque black. */
type BlockReader = (file: Buffer, at: number, block: Uint8Array) => void;

const BLOCKS: Record<string, [size: number, read: BlockReader]> = {
  BC1: [8, (file, at, block) => readColors(file, at, block, true)],
  BC2: [
    16,
    (file, at, block) => {
      readColors(file, at + 8, block, false);
      for (let i = 0; i < 16; i++) block[4 * i + 3] = 17 * ((file[at + (i >> 1)] >> (4 * (i & 1))) & 15);
    },
  ],
  BC3: [
    16,
    (file, at, block) => {
      readColors(file, at + 8, block, false);
      readRamp(file, at, block, 3);
    },
  ],
  BC4: [8, (file, at, block) => readRamp(file, at, block, 0, 1, 2)],
  BC5: [
    16,
    (file, at, block) => {
      readRamp(file, at, block, 0);
      readRamp(file, at + 8, block, 1);
    },
  ],
};

/** The four letters of the old header, and the numbers of Direct3D 10's. */
const CODES = {
  BC1: ['DXT1', 70, 71, 72],
  BC2: ['DXT2', 'DXT3', 73, 74, 75],
  BC3: ['DXT4', 'DXT5', 76, 77, 78],
  BC4: ['ATI1', 'BC4U', 79, 80],
  BC5: ['ATI2', 'BC5U', 82, 83],
};
const PLAIN_CODES: [codes: number[], Masks][] = [
  [
    [27, 28, 29],
    [0xff, 0xff00, 0xff0000, 0xff000000],
  ],
  [
    [87, 90, 91],
    [0xff0000, 0xff00, 0xff, 0xff000000],
  ],
  [
    [88, 92, 93],
    [0xff0000, 0xff00, 0xff],
  ],
];
const FLAGS = { alpha: 3, letters: 4, grey: 0x20000 };

/** DirectDraw's textures. Only the first and largest image is read. */
export const DDS: RawFormat = {
  matches: (file) => file.toString('latin1', 0, 4) === 'DDS ',
  measure: (file) => [file.readUInt32LE(16), file.readUInt32LE(12)],
  decode(file, width, height) {
    const flags = file.readUInt32LE(80);
    const letters = file.toString('latin1', 84, 88);
    if (!(flags & FLAGS.letters)) {
      const [bits, red, green, blue, alpha] = [88, 92, 96, 100, 104].map((at) => file.readUInt32LE(at));
      const masks = [...(flags & FLAGS.grey ? [red, red, red] : [red, green, blue]), flags & FLAGS.alpha ? alpha : 0];
      return unpackMasked(file, width, height, bits / 8, masks, (y) => 128 + (y * width * bits) / 8);
    }
    const [code, start] = letters === 'DX10' ? [file.readUInt32LE(128), 148] : [letters, 128];
    const [, masks] = PLAIN_CODES.find(([codes]) => codes.includes(Number(code))) ?? [];
    if (masks) return unpackMasked(file, width, height, 4, masks, (y) => start + y * width * 4);
    const [kind] = Object.entries(CODES).find(([, codes]) => codes.includes(code)) ?? [];
    if (!kind) throw new Error('its compression is not one of BC1 to BC5');
    return unpackBlocks(file, start, width, height, ...BLOCKS[kind]);
  },
};

function unpackBlocks(
  file: Buffer,
  start: number,
  width: number,
  height: number,
  size: number,
  read: BlockReader,
): Uint8Array {
  if (start + size * Math.ceil(width / 4) * Math.ceil(height / 4) > file.length) throw new Error('it is cut short');
  const pixels = new Uint8Array(width * height * 4);
  const block = new Uint8Array(64).map((_, i) => (i % 4 === 3 ? 255 : 0));
  for (let top = 0, at = start; top < height; top += 4) {
    for (let left = 0; left < width; left += 4, at += size) {
      read(file, at, block);
      const length = 4 * Math.min(4, width - left);
      for (let y = 0; y < Math.min(4, height - top); y++)
        for (let i = 0; i < length; i++) pixels[4 * ((top + y) * width + left) + i] = block[16 * y + i];
    }
  }
  return pixels;
}

const RGB_565 = [0xf800, 0x7e0, 0x1f];
const palette = new Uint8Array(16);

/** Two colours, and two bits a pixel that pick one or a mix. In BC1, colours in rising order leave a pick for a hole. */
function readColors(file: Buffer, at: number, block: Uint8Array, mayCut: boolean): void {
  const [first, second] = [file.readUInt16LE(at), file.readUInt16LE(at + 2)];
  setMasked(palette, 0, first, RGB_565);
  setMasked(palette, 4, second, RGB_565);
  const cuts = mayCut && first <= second;
  for (let c = 0; c < 4; c++) {
    palette[8 + c] = cuts ? (palette[c] + palette[4 + c]) / 2 : (2 * palette[c] + palette[4 + c]) / 3;
    palette[12 + c] = cuts ? 0 : (palette[c] + 2 * palette[4 + c]) / 3;
  }
  const picks = file.readUInt32LE(at + 4);
  for (let i = 0; i < 64; i++) block[i] = palette[4 * ((picks >>> (2 * (i >> 2))) & 3) + (i & 3)];
}

/** Two levels, and three bits a pixel that pick one or a mix. Levels in rising order leave picks for 0 and 255. */
function readRamp(file: Buffer, at: number, block: Uint8Array, ...channels: number[]): void {
  const [first, second] = [file[at], file[at + 1]];
  const steps = first > second ? 7 : 5;
  for (let i = 0; i < 16; i++) {
    const pick = (file.readUIntLE(at + 2 + 3 * (i >> 3), 3) >> (3 * (i & 7))) & 7;
    const share = pick < 2 ? pick : (pick - 1) / steps;
    for (const c of channels) block[4 * i + c] = pick > steps ? 255 * (pick - 6) : first + (second - first) * share;
  }
}
