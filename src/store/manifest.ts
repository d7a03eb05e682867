import { lstatSync, readFileSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { OutputError } from '../model/errors.js';
import { FILES, isBakeFileName } from './file-names.js';

/** The size in bytes of each file that Kiln wrote in a folder, by name. */
export type Manifest = Map<string, number>;

const MANIFEST_FORMAT = 'kiln-files';

export function formatManifest(manifest: Manifest): string {
  const files = Object.fromEntries([...manifest].sort(([a], [b]) => (a < b ? -1 : 1)));
  return `${JSON.stringify({ format: MANIFEST_FORMAT, version: 1, files }, null, 2)}\n`;
}

/** It lists itself too. Where there is none that can be read, it is empty: no file is known to be Kiln's. */
export function readManifest(folder: string): Manifest {
  try {
    const text = readFileSync(join(folder, FILES.manifest));
    const { format, files } = JSON.parse(text.toString());
    if (format !== MANIFEST_FORMAT) return new Map();
    const entries = Object.entries<number>(files).filter(([name]) => isBakeFileName(name));
    return new Map([...entries, [FILES.manifest, text.length]]);
  } catch {
    return new Map();
  }
}

/** Throws if something that Kiln did not write already has one of `names` in the folder. */
export function refuseForeignFiles(folder: string, names: Iterable<string>, manifest: Manifest): void {
  // On a disk that ignores case, a listed file may answer to another name.
  const own = identitiesOf(folder, manifest);
  const foreign = [...names].filter((name) => {
    const entry = entryAt(join(folder, name));
    return entry && (entry.isDirectory() || !(manifest.has(name) || own.has(identityOf(entry))));
  });
  if (!foreign.length) return;
  const them = foreign.length > 1 ? 'them' : 'it';
  throw new OutputError(
    `${folder}: the bake would replace ${foreign.join(', ')}, and Kiln has no record of writing ${them}; move ${them} away, or choose another folder`,
  );
}

/** Throws if one of `inputs` is a file of the bake in the folder, which the next bake would replace or remove. */
export function refuseInputs(folder: string, inputs: readonly string[]): void {
  const input = inputs.find(isFileOfBake(folder));
  if (input)
    throw new OutputError(`${input}: this input is part of the bake in ${folder}; choose another output folder`);
}

/** Tells whether a path leads, by any link or spelling, to a file of the bake in `folder`. */
export function isFileOfBake(folder: string): (path: string) => boolean {
  const own = identitiesOf(folder, readManifest(folder));
  return (path) => own.has(identityOf(statSync(path, { throwIfNoEntry: false })));
}

/** What is at a path, without following a link. */
export function entryAt(path: string): Stats | undefined {
  return lstatSync(path, { throwIfNoEntry: false });
}

function identitiesOf(folder: string, manifest: Manifest): Set<string | undefined> {
  return new Set([...manifest.keys()].flatMap((name) => identityOf(entryAt(join(folder, name))) ?? []));
}

function identityOf(entry: Stats | undefined): string | undefined {
  return entry && `${entry.dev}:${entry.ino}`;
}
