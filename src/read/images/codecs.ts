import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { compileFunction, runInNewContext } from 'node:vm';
import type { RawFormat } from './raw-image.js';

/*
 * The decoders that come with three.js. They are taken from `three-codecs`, Kiln's own copy of one release of it,
 * because the user's three.js may be any release, and older ones misread some files.
 */

const ADDONS = 'three-codecs/addons';
const THREE_FLOAT_TYPE = 1015;
const BASIS_RGBA = 13;

/** These decoders trust their input, and can loop for ever on a damaged file. Sound ones take a fortieth of this. */
function withDeadline<T>(pixels: number, decode: () => T): T {
  // They also warn of headers that they do not know, and the library never prints. Nothing else runs meanwhile.
  const { warn } = console;
  console.warn = () => {};
  try {
    return runInNewContext('decode()', { decode }, { timeout: Math.round(1500 + pixels / 100) });
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw cause;
    throw new Error('its data is damaged', { cause });
  } finally {
    console.warn = warn;
  }
}

/** RGBA floats of one part of an EXR file, from the bottom row up. */
export async function decodeExrPart(bytes: Uint8Array, part: number, pixels: number): Promise<Float32Array> {
  const { EXRLoader }: typeof import('three/addons/loaders/EXRLoader.js') = await import(
    `${ADDONS}/loaders/EXRLoader.js`
  );
  const loader = Object.assign(new EXRLoader(), { type: THREE_FLOAT_TYPE, part });
  return withDeadline(pixels, () => loader.parse(new Uint8Array(bytes).buffer).data as Float32Array);
}

export const TGA: RawFormat = {
  // It has no signature, and is common beside OBJ files.
  matches: (file, name) => /\.tga$/i.test(name) && file[2] < 12,
  measure: (file) => [file.readUInt16LE(12), file.readUInt16LE(14)],
  async decode(file, width, height) {
    // A run is 128 pixels at most. The decoder would make up the rest of a short file.
    if (file.length * 64 < width * height) throw new Error('it is cut short');
    const { TGALoader }: typeof import('three/addons/loaders/TGALoader.js') = await import(
      `${ADDONS}/loaders/TGALoader.js`
    );
    return withDeadline(width * height, () => new TGALoader().parse(new Uint8Array(file).buffer).data as Uint8Array);
  },
};

interface Basis {
  initializeBasis(): void;
  KTX2File: new (
    bytes: Uint8Array,
  ) => {
    isValid(): boolean;
    startTranscoding(): number;
    transcodeImage(out: Uint8Array, ...where: number[]): number;
    close(): void;
    delete(): void;
  };
}

let basis: Promise<Basis> | undefined;

/** The transcoder is a CommonJS script in a package of modules, so Node cannot load it by itself. */
async function loadBasis(): Promise<Basis> {
  const require = createRequire(import.meta.url);
  const path = require.resolve(`${ADDONS}/libs/basis/basis_transcoder.js`);
  const script = compileFunction(`${await readFile(path, 'utf8')}\nreturn BASIS;`, ['require', '__dirname'], {
    filename: path,
  });
  const module: Basis = await script(require, dirname(path))({ print() {}, printErr() {} });
  module.initializeBasis();
  return module;
}

/** Basis Universal, which is what `KHR_texture_basisu` allows. Only the largest image is read. */
export const KTX2: RawFormat = {
  matches: (file) => file.toString('latin1', 1, 7) === 'KTX 20',
  measure: (file) => [file.readUInt32LE(20), file.readUInt32LE(24)],
  async decode(file, width, height) {
    // The size of the largest image once it is unpacked, at no more than 16 bytes for a block of 4 × 4.
    if (file.readBigUInt64LE(96) > 6 * (width + 3) * (height + 3)) throw new Error('it is not ETC1S or UASTC');
    basis ??= loadBasis();
    const { KTX2File } = await basis;
    try {
      return withDeadline(width * height, () => {
        const image = new KTX2File(file);
        const pixels = new Uint8Array(width * height * 4);
        if (
          !image.isValid() ||
          !image.startTranscoding() ||
          !image.transcodeImage(pixels, 0, 0, 0, BASIS_RGBA, 0, -1, -1)
        )
          throw new Error('it is damaged, or is not ETC1S or UASTC');
        image.close();
        image.delete();
        return pixels;
      });
    } catch (error) {
      basis = undefined; // Its memory may be in any state.
      throw error;
    }
  },
};
