/** Four bytes a pixel, row by row from the top. */
export interface RawImage {
  width: number;
  height: number;
  pixels: Uint8Array;
}

/** A format that sharp does not read. Its functions throw a plain `Error` if the file is damaged. */
export interface RawFormat {
  matches(file: Buffer, name: string): boolean;
  /** From the header alone, so that a huge image can be refused at no cost. */
  measure(file: Buffer): [width: number, height: number];
  decode(file: Buffer, width: number, height: number): Uint8Array | Promise<Uint8Array>;
}

/** The bits of a pixel that hold red, green, blue and alpha. A channel with none is 0, or for alpha 255. */
export type Masks = readonly number[];

/** Reads rows of pixels that are `size` bytes each. `rowAt` gives the offset of a row, counted from the top. */
export function unpackMasked(
  file: Buffer,
  width: number,
  height: number,
  size: number,
  masks: Masks,
  rowAt: (y: number) => number,
): Uint8Array {
  if (![1, 2, 3, 4].includes(size)) throw new Error(`it has ${8 * size} bits a pixel`);
  if (Math.max(rowAt(0), rowAt(height - 1)) + width * size > file.length) throw new Error('it is cut short');
  const pixels = new Uint8Array(width * height * 4);
  for (let y = 0, out = 0; y < height; y++) {
    for (let x = 0, at = rowAt(y); x < width; x++, at += size, out += 4)
      setMasked(pixels, out, file.readUIntLE(at, size), masks);
  }
  return pixels;
}

export function setMasked(pixels: Uint8Array, at: number, value: number, masks: Masks): void {
  for (let c = 0; c < 4; c++)
    pixels[at + c] = masks[c] ? (255 * ((value & masks[c]) >>> 0)) / masks[c] + 0.5 : c === 3 ? 255 : 0;
}
