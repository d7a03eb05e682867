import { access, constants, readFile, stat } from 'node:fs/promises';
import { InputError, LimitError, type Place } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';

/** Reads a mesh or image file. `place` is where the file was named. */
export async function readBytes(file: string, place: Place = { file }): Promise<Uint8Array> {
  await checkFile(file, place);
  return readFile(file).catch((cause) => failToRead(file, place, cause));
}

/** Throws an `InputError` unless `file` is an ordinary, readable file of at most `limit` bytes. */
export async function checkFile(file: string, place: Place, limit: number = LIMITS.fileBytes): Promise<void> {
  const fail = (cause: Error): never => failToRead(file, place, cause);
  const [stats] = await Promise.all([stat(file), access(file, constants.R_OK)]).catch(fail);
  if (!stats.isFile()) fail(new Error('it is not a file'));
  if (stats.size > limit) {
    throw new LimitError({ message: `${file} is over ${limit / 2 ** 20} MB; split or shrink it`, place });
  }
}

function failToRead(file: string, place: Place, cause: NodeJS.ErrnoException): never {
  const reason = cause.code === 'ENOENT' ? 'it does not exist; check the path' : cause.message;
  throw new InputError({ message: `cannot read ${file}: ${reason}`, place }, { cause });
}
