import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { PACK_EXTENSION } from '../formats/pack-format.js';
import { OutputError } from '../model/errors.js';
import { checkCreatable } from './folder.js';
import { isFileOfBake } from './manifest.js';
import { renamePatiently } from './rename.js';
import { explainWriteError } from './write-error.js';

/**
 * Writes a picture or a pack of the bake in `folder` to `file`, or else to the first free `view-N.png` in that folder.
 * Of a bake's own files it may replace only a preview. Returns the path.
 */
export async function saveBeside(bytes: Uint8Array, folder: string, file = firstFreeName(folder)): Promise<string> {
  const partial = join(dirname(file), `.kiln-partial-${process.pid}`);
  try {
    checkCreatable(dirname(file));
    const isStored = [folder, dirname(file)].some((place) => isFileOfBake(place)(file));
    if (isStored && !/^preview.*\.png$/.test(basename(file))) {
      throw new OutputError(`${file}: this file is part of a bake; choose another name`);
    }
    await mkdir(dirname(file), { recursive: true });
    await writeFile(partial, bytes, { flush: true });
    renamePatiently(partial, file);
    return file;
  } catch (error) {
    if (existsSync(partial)) await rm(partial);
    throw explainWriteError(error, file);
  }
}

/** A pack may replace an earlier pack, but no other GLB: that could be the very model that was baked. */
export async function checkNoModel(file: string): Promise<void> {
  const bytes = await readFile(file).catch(() => undefined);
  if (bytes?.length && !bytes.includes(`"${PACK_EXTENSION}"`))
    throw new OutputError(`${file}: this file is there already, and kiln pack did not write it; choose another name`);
}

function firstFreeName(folder: string): string {
  let number = 1;
  while (existsSync(join(folder, `view-${number}.png`))) number++;
  return join(folder, `view-${number}.png`);
}
