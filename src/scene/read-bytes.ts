import { readFile, stat } from 'node:fs/promises';
import { InputError, LimitError, type Place } from '../errors.js';
import { LIMITS } from '../limits.js';

/** Reads a mesh or image file. `place` is where the file was named. */
export async function readBytes(file: string, place: Place = { file }): Promise<Uint8Array> {
  const fail = (cause: NodeJS.ErrnoException): never => {
    const reason = cause.code === 'ENOENT' ? 'it does not exist; check the path' : cause.message;
    throw new InputError({ message: `cannot read ${file}: ${reason}`, place }, { cause });
  };
  const stats = await stat(file).catch(fail);
  if (!stats.isFile()) fail(new Error('it is not a file'));
  if (stats.size > LIMITS.fileBytes) {
    throw new LimitError({ message: `${file} is over ${LIMITS.fileBytes / 2 ** 20} MB; split or shrink it`, place });
  }
  return readFile(file).catch(fail);
}
