import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { OutputError } from '../model/errors.js';
import { FILES } from './file-names.js';
import { entryAt, readManifest, refuseForeignFiles } from './manifest.js';
import { flushDirectory, renamePatiently } from './rename.js';
import { codeOf, explainWriteError } from './write-error.js';

/*
 * A bake replaces the last one in three steps.
 *
 * 1. Its files, and a manifest of them, are written to a staging directory inside the folder, and flushed to disk.
 * 2. That directory is renamed to `.kiln-commit`. This is the moment the bake happens, and also the lock: the rename
 *    fails while another bake's commit is there.
 * 3. The old files move into the commit, and the new ones out into the folder. `lightmap.json` is taken away first and
 *    put in last, so a mix of two bakes never has one. Every step can be repeated, so whoever finds the commit of a dead
 *    process finishes it. If a file will not move, the steps are undone.
 */

const STAGING = /^\.kiln-staging-(\d+)-[\da-f-]{36}$/;
const COMMIT = '.kiln-commit';
/** An empty file in the commit, named for the process that is moving it. Renaming it takes the commit over. */
const OWNER = /^owner-(\d+)$/;
const OWN_NAME = `owner-${process.pid}`;
/** In the commit, this comes before the name of each file of the old bake. */
const OLD = 'old-';

/** Moving files takes milliseconds. After this many, the owner's id must have passed to some other process. */
const PATIENCE = 5000;

/** Makes a new staging directory in an existing folder. */
export function createStaging(folder: string): string {
  const staging = stagingPath(folder);
  mkdirSync(staging);
  return staging;
}

/** Removes a staging directory or a commit. It is renamed first, so that no one can go on to use a part of it. */
export function discard(folder: string, directory: string): void {
  const doomed = stagingPath(folder);
  try {
    renameSync(directory, doomed);
    rmSync(doomed, { recursive: true, maxRetries: 3, retryDelay: 10 });
  } catch {
    // Scraps harm nothing, and the next command tries again.
  }
}

/** Replaces the bake in `folder` with the files in `staging`, which include their manifest. */
export async function commit(folder: string, staging: string): Promise<void> {
  writeFileSync(join(staging, OWN_NAME), '');
  flushDirectory(staging);
  while (!tryRename(staging, join(folder, COMMIT), ['ENOTEMPTY', 'EEXIST'])) await recoverFolder(folder);
  flushDirectory(folder);
  moveIntoPlace(folder);
}

/** Finishes what a killed bake left half done in a folder, and waits for a running one to finish moving its files. */
export async function recoverFolder(folder: string): Promise<void> {
  try {
    for (const name of namesIn(folder)) {
      const pid = STAGING.exec(name)?.[1];
      if (pid && !isRunning(Number(pid))) discard(folder, join(folder, name));
    }
    while (!finishCommit(folder)) await sleep(10);
  } catch (error) {
    throw explainWriteError(error, folder);
  }
}

/** Differs after any commit, and is undefined during one. */
export function generationOf(folder: string): string | undefined {
  if (existsSync(join(folder, COMMIT))) return undefined;
  const manifest = existsSync(join(folder, FILES.manifest)) ? entryAt(join(folder, FILES.manifest)) : undefined;
  return `${manifest?.ino}:${manifest?.mtimeMs}`;
}

/** Returns false if another process is at work on the commit. */
function finishCommit(folder: string): boolean {
  const directory = join(folder, COMMIT);
  if (!existsSync(directory)) return true;
  const owner = namesIn(directory).find((name) => OWNER.test(name));
  const changed = statSync(directory, { throwIfNoEntry: false })?.ctimeMs ?? Date.now();
  const patient = Math.abs(Date.now() - changed) < PATIENCE;
  if (!owner) {
    if (patient) return false;
    throw new OutputError(`${directory}: Kiln did not make this, and needs its name; move it away`);
  }
  if (patient && owner !== OWN_NAME && isRunning(Number(OWNER.exec(owner)?.[1]))) return false;
  if (!tryRename(join(directory, owner), join(directory, OWN_NAME), ['ENOENT'])) return false;
  moveIntoPlace(folder);
  return true;
}

/** It never yields, so neither Ctrl-C nor another bake in this process can come between its steps. */
function moveIntoPlace(folder: string): void {
  const directory = join(folder, COMMIT);
  const previous = readManifest(folder);
  // Empty if only the removal of the directory is left to do.
  const next = readManifest(directory);
  const waiting = [...next.keys()].filter((name) => existsSync(join(directory, name)));
  try {
    refuseForeignFiles(folder, waiting, previous);
    if (next.size && waiting.length === next.size) {
      // A leftover that someone has changed is theirs now.
      const isReplaced = (name: string): boolean => {
        const entry = entryAt(join(folder, name));
        return entry !== undefined && (next.has(name) || (entry.isFile() && entry.size === previous.get(name)));
      };
      const old = [...previous.keys()].filter(isReplaced);
      for (const name of inOrder(old, [FILES.lightmap], [FILES.manifest]))
        renamePatiently(join(folder, name), join(directory, OLD + name), join(folder, name));
    }
    for (const name of inOrder(waiting, [], LAST)) renamePatiently(join(directory, name), join(folder, name));
  } catch (error) {
    if (next.size) moveBack(folder, [...next.keys()]);
    throw error;
  }
  flushDirectory(folder);
  discard(folder, directory);
}

/** Puts the old bake back. Each step leaves a state from which `moveIntoPlace` could go forward again. */
function moveBack(folder: string, next: string[]): void {
  const directory = join(folder, COMMIT);
  const moved = next.filter((name) => !existsSync(join(directory, name)));
  for (const name of inOrder(moved, LAST, []))
    renamePatiently(join(folder, name), join(directory, name), join(folder, name));
  const old = namesIn(directory).flatMap((name) => (name.startsWith(OLD) ? name.slice(OLD.length) : []));
  for (const name of inOrder(old, [FILES.manifest], [FILES.lightmap])) {
    if (!entryAt(join(folder, name))) renamePatiently(join(directory, OLD + name), join(folder, name));
  }
  discard(folder, directory);
}

const LAST = [FILES.lightmap, FILES.manifest];

function inOrder(names: string[], first: string[], last: string[]): string[] {
  const rank = (name: string): number => (first.includes(name) ? -2 : last.indexOf(name));
  return names.toSorted((a, b) => rank(a) - rank(b));
}

function stagingPath(folder: string): string {
  return join(folder, `.kiln-staging-${process.pid}-${randomUUID()}`);
}

function tryRename(from: string, to: string, expected: string[]): boolean {
  try {
    renamePatiently(from, to);
    return true;
  } catch (error) {
    // Windows says EPERM of a directory that is in the way.
    if (expected.includes(codeOf(error)) || (process.platform === 'win32' && existsSync(to))) return false;
    throw error;
  }
}

function namesIn(directory: string): string[] {
  try {
    return readdirSync(directory);
  } catch {
    return [];
  }
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
