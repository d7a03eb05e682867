import { createHash, randomUUID } from 'node:crypto';
import { lstatSync, readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isRunning } from './journal.js';

/** What a process that watches a scene is doing about its next bake. */
export type Activity = { state: 'baking' } | { state: 'failed'; message: string };

/** The note lies outside the folder, which a failed bake must leave as it is, and which may be published. */
function noteFor(folder: string): string {
  return join(tmpdir(), `kiln-watch-${createHash('sha256').update(realpathSync(folder)).digest('hex').slice(0, 32)}`);
}

/** Tells the viewers of a folder, or with no activity takes the note away. A bake does not depend on it. */
export function postActivity(folder: string, activity?: Activity): void {
  const draft = join(tmpdir(), `kiln-watch-${randomUUID()}`);
  try {
    const note = noteFor(folder);
    if (!activity) {
      rmSync(note, { force: true });
      return;
    }
    writeFileSync(draft, JSON.stringify({ pid: process.pid, activity }), { flag: 'wx', mode: 0o600 });
    renameSync(draft, note);
  } catch {
    rmSync(draft, { force: true });
  }
}

/** Only a note from a running process of the same user counts. */
export function readActivity(folder: string): Activity | undefined {
  try {
    const note = noteFor(folder);
    const entry = lstatSync(note);
    if (!entry.isFile() || entry.uid !== (process.getuid?.() ?? entry.uid)) return undefined;
    const { pid, activity } = JSON.parse(readFileSync(note, 'utf8'));
    return isRunning(pid) ? activity : undefined;
  } catch {
    return undefined;
  }
}
