import { closeSync, fsyncSync, openSync, renameSync } from 'node:fs';
import { OutputError } from '../model/errors.js';
import { codeOf } from './write-error.js';

/** What Windows says of a file that another program has open. A virus scanner or an indexer soon lets go. */
const IN_USE = ['EPERM', 'EBUSY', 'EACCES'];
/** In milliseconds, 1.5 s in all. */
const WAITS = [10, 20, 40, 80, 150, 300, 400, 500];

/**
 * Renames, and tries again for a while if the file is in use; then it throws an `OutputError` that names `subject`.
 * It blocks as it waits, so that nothing else in the process can come between the steps of a commit.
 */
export function renamePatiently(from: string, to: string, subject = to): void {
  for (let tries = 0; ; tries++) {
    try {
      renameSync(from, to);
      return;
    } catch (cause) {
      if (!IN_USE.includes(codeOf(cause))) throw cause;
      if (tries === WAITS.length)
        throw new OutputError(`${subject}: it is open in another program, or protected; close it, and try again`, {
          cause,
        });
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, WAITS[tries]);
    }
  }
}

/** Makes the names in a directory outlast a power cut, where the system offers that. Windows does not. */
export function flushDirectory(directory: string): void {
  try {
    const descriptor = openSync(directory, 'r');
    try {
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
  } catch {
    // The files themselves have been flushed.
  }
}
