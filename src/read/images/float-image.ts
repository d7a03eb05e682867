import { withWorkers } from '../../compute/node/thread-pool.js';
import { type Place, WorkerError } from '../../model/errors.js';
import type { FloatImage } from '../../model/scene.js';
import { brokenImage, checkImageSize } from './checks.js';
import { DECODE_EXR, measureExr } from './exr.js';
import { DECODE_HDR, measureHdr } from './hdr.js';

/** A larger image is decoded on a thread of its own, so that the main one can still be interrupted. */
const MAIN_THREAD_PIXELS = 2 ** 20;

/** Decodes an EXR or Radiance HDR file. For bytes in any other format, it gives nothing. */
export async function decodeFloatImage(
  bytes: Uint8Array,
  name: string,
  place: Place,
  signal?: AbortSignal,
): Promise<FloatImage | undefined> {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const exrSize = measureExr(file);
  const size = exrSize ?? measureHdr(file);
  if (!size) return undefined;
  const [width, height] = size;
  if (!(width > 0 && height > 0)) throw brokenImage(name, place, 'its header gives no usable size');
  checkImageSize(width, height, name, place);
  const task = exrSize ? DECODE_EXR : DECODE_HDR;
  try {
    if (width * height <= MAIN_THREAD_PIXELS) return await task.run(bytes);
    return await withWorkers({ threads: 1, signal }, (workers) => workers.run(task, bytes));
  } catch (error) {
    signal?.throwIfAborted();
    throw brokenImage(name, place, error instanceof WorkerError ? error.cause : error);
  }
}
