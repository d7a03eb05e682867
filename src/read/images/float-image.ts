import { withWorkers } from '../../compute/node/thread-pool.js';
import type { Workers } from '../../compute/workers.js';
import { KilnError, type Place, WorkerError } from '../../model/errors.js';
import type { FloatImage } from '../../model/scene.js';
import { brokenImage, checkImageSize } from './checks.js';
import { asBuffer, decodeExr } from './exr.js';
import { EXR_MAGIC, readExrLayout } from './exr-layout.js';
import { DECODE_HDR, readHdrHeader } from './hdr.js';
import { decodePfm, readPfmHeader } from './pfm.js';

/** A larger image is decoded on a thread of its own, so that the main one can still be interrupted. */
const MAIN_THREAD_PIXELS = 2 ** 20;

/** Decodes an EXR, Radiance HDR or PFM file. For bytes in any other format, it gives nothing. */
export async function decodeFloatImage(
  bytes: Uint8Array,
  name: string,
  place: Place,
  signal?: AbortSignal,
): Promise<FloatImage | undefined> {
  const file = asBuffer(bytes);
  const isExr = file.length >= 4 && file.readUInt32LE(0) === EXR_MAGIC;
  const isPfm = /^P[Ff]\s/.test(file.toString('latin1', 0, 3));
  if (!isExr && !isPfm && file.toString('latin1', 0, 2) !== '#?') return undefined;
  const decode = async (workers?: Workers): Promise<FloatImage> => {
    if (isExr) return decodeExr(file, workers);
    if (isPfm) return decodePfm(file);
    return workers ? workers.run(DECODE_HDR, file) : DECODE_HDR.run(file);
  };
  try {
    const header = (isExr ? readExrLayout : isPfm ? readPfmHeader : readHdrHeader)(file);
    const { width, height } = header;
    checkImageSize(width, height, name, place);
    if ('display' in header) checkImageSize(header.display.width, header.display.height, name, place);
    return await (width * height <= MAIN_THREAD_PIXELS ? decode() : withWorkers({ threads: 1, signal }, decode));
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof WorkerError) throw brokenImage(name, place, error.cause);
    throw error instanceof KilnError ? error : brokenImage(name, place, error);
  }
}
