import { lstat, stat } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isBakeFileName } from '../store/file-names.js';
import { ROUTES } from './routes.js';

const TYPES: Record<string, string> = {
  '.js': 'text/javascript; charset=utf-8',
  '.html': 'text/html; charset=utf-8',
  '.json': 'application/json',
  '.png': 'image/png',
};

/** A path of plain names, none of them hidden or `..`. */
function isScriptName(name: string): boolean {
  return /^([\w-]+\/)*[\w-][\w.-]*\.js$/.test(name);
}

/** The folder of a module, wherever the package manager put it. */
function folderOf(module: string): string {
  return fileURLToPath(new URL('.', import.meta.resolve(module)));
}

/**
 * The file that a URL's path names, if the viewer may serve it: a script of Kiln or three.js, or a file of the bake.
 * The user's other files in the folder stay private, and so does whatever a link there leads to.
 */
export async function findFile(pathname: string, folder: string): Promise<{ path: string; type: string } | undefined> {
  const shelves = [
    { route: ROUTES.bake, root: folder, allows: isBakeFileName },
    { route: ROUTES.kiln, root: folderOf('../index.js'), allows: isScriptName },
    { route: ROUTES.three, root: folderOf('three'), allows: isScriptName },
    { route: ROUTES.threeAddons, root: folderOf('three/addons'), allows: isScriptName },
  ];
  const shelf = shelves.find(({ route }) => pathname.startsWith(route));
  if (!shelf) return undefined;
  try {
    const name = decodeURIComponent(pathname.slice(shelf.route.length));
    if (!shelf.allows(name)) return undefined;
    const path = join(shelf.root, name);
    const entry = await (shelf.route === ROUTES.bake ? lstat : stat)(path);
    return entry.isFile() ? { path, type: TYPES[extname(name)] ?? 'application/octet-stream' } : undefined;
  } catch {
    // A malformed name and a missing file get the same answer as a forbidden one.
    return undefined;
  }
}
