import { existsSync, mkdirSync, rmdirSync } from 'node:fs';
import { open, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { FILES } from './file-names.js';
import { commit, createStaging, discard, generationOf, recoverFolder } from './journal.js';
import { formatManifest, type Manifest, readManifest, refuseForeignFiles, refuseInputs } from './manifest.js';
import { explainWriteError } from './write-error.js';

/** Writes one file of the new bake. */
export type WriteFile = (
  name: string,
  contents: string | Uint8Array | Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
) => Promise<void>;

/** Names that every bake needs. The others are checked when they are known. */
const NEEDED = [...Object.values(FILES), 'lightmap-0.exr', 'lightmap-0.png'];

/**
 * Throws an `OutputError` unless a bake can be saved in `folder` without harm to `inputs` or to anyone else's files.
 * It creates nothing that lasts.
 */
export async function checkWritable(folder: string, inputs: readonly string[]): Promise<void> {
  try {
    checkCreatable(folder);
    await readSteadily(folder, () => {
      refuseInputs(folder, inputs);
      refuseForeignFiles(folder, NEEDED, readManifest(folder));
    });
  } catch (error) {
    throw explainWriteError(error, folder);
  }
}

/** Throws the system's error unless files can be made in `folder`, or it can be made. It leaves nothing behind. */
export function checkCreatable(folder: string): void {
  let nearest = resolve(folder);
  while (!existsSync(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);
  rmdirSync(createStaging(nearest));
}

/** Replaces the bake in `folder` with the files that `produce` writes: all of them, or if anything fails, none. */
export async function replaceBake(
  folder: string,
  { inputs = [], signal }: { inputs?: readonly string[]; signal?: AbortSignal },
  produce: (write: WriteFile) => Promise<void>,
): Promise<void> {
  await checkWritable(folder, inputs);
  let staging: string | undefined;
  try {
    mkdirSync(folder, { recursive: true });
    const directory = createStaging(folder);
    staging = directory;
    const manifest: Manifest = new Map();
    // Nothing but the commit waits for the disk.
    const flushes: Promise<void>[] = [];
    const write: WriteFile = async (name, contents) => {
      const file = await open(join(directory, name), 'w');
      try {
        await writeFile(file, contents, { signal });
        manifest.set(name, (await file.stat()).size);
      } finally {
        flushes.push(file.sync().finally(() => file.close()));
        flushes.at(-1)?.catch(() => {});
      }
    };
    await produce(write);
    await write(FILES.manifest, formatManifest(manifest));
    await Promise.all(flushes);
    signal?.throwIfAborted();
    await commit(folder, directory);
  } catch (error) {
    if (staging) discard(folder, staging);
    signal?.throwIfAborted();
    throw explainWriteError(error, folder);
  }
}

/** Runs `read` on a whole bake: again, if another bake replaced it meanwhile. */
export async function readSteadily<T>(folder: string, read: () => T | Promise<T>): Promise<T> {
  for (;;) {
    await recoverFolder(folder);
    const before = generationOf(folder);
    const isSteady = (): boolean => before !== undefined && before === generationOf(folder);
    try {
      const result = await read();
      if (isSteady()) return result;
    } catch (error) {
      if (isSteady()) throw error;
    }
  }
}
