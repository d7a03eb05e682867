import { OutputError } from '../model/errors.js';

const NO_ROOM = 'the disk is full; free some space, or write somewhere else';
const NOT_ALLOWED = 'permission to write here is denied; write somewhere else';
const NOT_A_FOLDER = 'a file stands where a folder is needed; write somewhere else';

const EXPLANATIONS: Record<string, string> = {
  ENOSPC: NO_ROOM,
  EDQUOT: NO_ROOM,
  EFBIG: 'a file would be larger than this disk or account allows; write somewhere else',
  EACCES: NOT_ALLOWED,
  EPERM: NOT_ALLOWED,
  EROFS: 'the disk is read-only; write somewhere else',
  ENOTDIR: NOT_A_FOLDER,
  EEXIST: NOT_A_FOLDER,
  EISDIR: 'a folder stands where a file is needed; write somewhere else',
};

/** The system's name for an error, such as `ENOENT`, or an empty string. */
export function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException | undefined)?.code ?? '';
}

/** An `OutputError` for a failed system call. Any other error is returned as it is. */
export function explainWriteError(error: unknown, path: string): unknown {
  if (!(error instanceof Error && 'syscall' in error)) return error;
  const explanation = EXPLANATIONS[codeOf(error)] ?? `it cannot be written (${codeOf(error)}); write somewhere else`;
  return new OutputError(`${path}: ${explanation}`, { cause: error });
}
