// Folders and workers for tests that save bakes. Both are cleared away when the test file ends.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { ThreadPool } from '../../dist/compute/node/thread-pool.js';
import { saveBake } from '../../dist/store/save-bake.js';
import { newFolder } from './scene-files.ts';

export function useStore() {
  const workers = new ThreadPool({ threads: 2 });
  afterAll(() => workers.close());
  const save = async (bake, options = {}, folder = newFolder()) => {
    await saveBake(bake, folder, options, workers);
    return folder;
  };
  return { workers, newFolder, save };
}

export function readLightmap(folder) {
  return JSON.parse(readFileSync(join(folder, 'lightmap.json'), 'utf8'));
}

/** Every entry of a folder, with the bytes of its files as text. */
export function contentsOf(folder) {
  const entries = readdirSync(folder, { withFileTypes: true });
  return Object.fromEntries(
    entries.map((entry) => [entry.name, entry.isFile() ? readFileSync(join(folder, entry.name), 'latin1') : 'folder']),
  );
}
