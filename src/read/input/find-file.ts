import { readdir, stat } from 'node:fs/promises';
import { dirname, isAbsolute, join, parse } from 'node:path';

/**
 * The file that the file `from` means by `name`, if there is one. Paths written on Windows or macOS work everywhere:
 * a backslash parts folders, and case and the encoding of accents matter only where they tell two files apart.
 * If an absolute path, from the author's own machine, leads nowhere, its last parts are tried beside `from`.
 */
export async function findFile(name: string, from: string): Promise<string | undefined> {
  const exact = pathFrom(name, from);
  if (await stat(exact).catch(() => undefined)) return exact;
  const parts = name.split(/[\\/]+/).filter((part) => part !== '');
  if (!/^([a-z]:)?[\\/]/i.test(name)) return findLoosely(dirname(from), parts);
  return (
    (await findLoosely(parse(exact).root || '/', parts)) ??
    (await findLoosely(dirname(from), parts.slice(-2))) ??
    findLoosely(dirname(from), parts.slice(-1))
  );
}

/** The path that `name` spells out, seen from the file `from`. */
export function pathFrom(name: string, from: string): string {
  const path = name.replaceAll('\\', '/');
  return isAbsolute(path) ? path : join(dirname(from), path);
}

async function findLoosely(folder: string, parts: string[]): Promise<string | undefined> {
  const fold = (name: string): string => name.normalize().toLowerCase();
  let path = folder;
  for (const part of parts) {
    const entries = ['.', '..', ...(await readdir(path).catch(() => [])).sort()];
    const entry = entries.includes(part) ? part : entries.find((other) => fold(other) === fold(part));
    if (entry === undefined) return undefined;
    path = join(path, entry);
  }
  return path;
}
