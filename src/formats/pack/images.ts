import sharp from 'sharp';
import type { Task, Workers } from '../../compute/workers.js';
import { LimitError } from '../../model/errors.js';
import { percentilesOf } from '../../model/percentiles.js';
import type { FloatImage } from '../../model/scene.js';
import { encodeExr } from '../exr.js';
import { encodeLogImage, LOG_CODES, type LogScale } from '../log-image.js';
import type { PackedImage, PackTextures } from '../pack-format.js';

export interface EncodedImage {
  entry: PackedImage;
  bytes: Uint8Array;
}

/** In the light's own scale. It is about one level of an 8-bit display at its brightest, so it shows no bands. */
const FINE_STEP = 0.015;
/** Of the value that shows as white. Below it a display's levels are even, and wider than these steps. */
const TOE_SHARE = 1 / 16;
const LIMITS = { webpSide: 16_383, ktx2Pixels: 12 * 2 ** 20 };

export interface ImageOptions {
  textures: PackTextures;
  /** The least value that a camera of the bake shows as white. */
  white: number;
  /** Multiplies the steps of a WebP, for a picture whose own detail hides them. */
  coarseness?: number;
  /** Keeps a WebP's steps fine throughout, for a picture whose pixels are drawn so large that no detail hides them. */
  isEven?: boolean;
}

/** Encodes the image that `entry` describes as an EXR. */
export async function packImage(
  image: FloatImage,
  entry: PackedImage,
  { textures, white, coarseness = 1, isEven = false }: ImageOptions,
  workers: Workers,
): Promise<EncodedImage> {
  const { width, height } = image;
  const file = entry.file.replace(/exr$/, textures);
  const fits =
    textures === 'webp' ? Math.max(width, 2 * height) <= LIMITS.webpSide : width * height <= LIMITS.ktx2Pixels;
  if (!fits) {
    const size = textures === 'webp' ? 4096 : 2048;
    throw new LimitError({
      message: `${file} would be ${width} by ${height}, which is too large; bake with --atlas-size ${size}`,
    });
  }
  if (textures === 'webp') {
    const { bytes, log } = await workers.run(ENCODE_WEBP, { image, white, step: FINE_STEP * coarseness, isEven });
    return { entry: { file, width, height, scale: entry.scale, log }, bytes };
  }
  // The format's greatest value is a little below that of half floats.
  const scale = 2 * entry.scale;
  return {
    entry: { file, width, height, scale },
    bytes: await workers.run(ENCODE_KTX2, await encodeExr(image, scale, workers)),
  };
}

export async function encodeWebp(job: {
  image: FloatImage;
  white: number;
  step: number;
  isEven: boolean;
}): Promise<{ bytes: Uint8Array; log: LogScale }> {
  const { image, white, step, isEven } = job;
  const brightest = image.pixels.reduce((a, b) => Math.max(a, b), 0);
  // A page may expose for a room that is darker than any camera's.
  const dim = 2 * percentilesOf(image.pixels)(0.05) || Infinity;
  const toe = Math.max(Math.min(TOE_SHARE * white, dim), brightest / Math.expm1(step * (LOG_CODES - 1)), 1e-30);
  const raw = { width: image.width, height: 2 * image.height, channels: 3 } as const;
  const levels = sharp(encodeLogImage(image, { toe, step }, isEven), { raw, limitInputPixels: false });
  return { bytes: await levels.webp({ lossless: true, effort: 2 }).toBuffer(), log: { toe, step } };
}

const ENCODE_WEBP = { url: import.meta.url, run: encodeWebp };

/** From the bytes of an EXR to UASTC HDR. */
export async function encodeKtx2(exr: Uint8Array): Promise<Uint8Array> {
  const { encodeToKTX2 } = await import('ktx2-encoder');
  // The encoder has no setting to keep it quiet. This runs on a worker, whose console nothing else uses.
  console.log = (): void => {};
  const colors = { isPerceptual: false, isSetKTX2SRGBTransferFunc: false };
  return encodeToKTX2(exr, { isHDR: true, imageType: 'exr', hdrQualityLevel: 0, generateMipmap: false, ...colors });
}

const ENCODE_KTX2: Task<Uint8Array, Uint8Array> = { url: import.meta.url, run: encodeKtx2 };
