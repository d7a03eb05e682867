import { InputError, LimitError, type Place } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';

/** Refuses an image by the size in its header, before any memory is spent on it. */
export function checkImageSize(width: number, height: number, name: string, place: Place): void {
  const isThin = width * height <= LIMITS.imagePixels;
  if (isThin && Math.max(width, height) <= LIMITS.imageSide) return;
  const limit = (isThin ? LIMITS.imageSide : LIMITS.imagePixels).toLocaleString('en');
  throw new LimitError({
    message: `the image ${name} is ${width} by ${height}, over ${limit} pixels${isThin ? ' long' : ''}; shrink it`,
    place,
  });
}

/** The error for an image that its decoder gave up on. */
export function brokenImage(name: string, place: Place, cause: unknown): InputError {
  const isCut = cause instanceof RangeError && /out of range|past the file|outside/.test(cause.message);
  const reason = isCut
    ? 'it is cut short'
    : (cause instanceof Error ? cause.message : String(cause)).split('\n')[0].replace(/^THREE\.\w+: /, '');
  const message = `cannot decode the image ${name} (${reason}); save it again as PNG, JPEG, WebP, HDR or EXR`;
  return new InputError({ message, place }, { cause });
}
