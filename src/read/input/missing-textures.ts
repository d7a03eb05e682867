import { readdir } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import type { Place, Problem } from '../../model/errors.js';
import { pathFrom } from './find-file.js';
import { quote } from './problems.js';
import { findNearest } from './suggest.js';

const MAX_LISTED = 100;

/** The textures that a scene names and the disk lacks. A download often lacks them all, so they make one message. */
export class MissingTextures {
  readonly #byPath = new Map<string, { name: string; place: Place }>();

  add(name: string, place: Place): void {
    const path = pathFrom(name, place.file);
    if (!this.#byPath.has(path)) this.#byPath.set(path, { name, place });
  }

  /** Lists each file once, with the place of the first. */
  async describe(): Promise<Problem | undefined> {
    const { size } = this.#byPath;
    const listed = [...this.#byPath.values()].slice(0, MAX_LISTED);
    if (size === 0) return undefined;
    const names = listed.map(async ({ name, place }) => {
      const nearest = await findNearestFile(name, place);
      return quote(name) + (nearest ? ` (did you mean ${quote(nearest)}?)` : '');
    });
    const list = (await Promise.all(names)).join(', ') + (size > MAX_LISTED ? ' and others' : '');
    return {
      message: `${size > 1 ? `${size} textures are` : '1 texture is'} missing: ${list}`,
      place: listed[0].place,
    };
  }
}

/** The file that a name which leads nowhere is most likely a slip for. */
export async function findNearestFile(name: string, place: Place): Promise<string | undefined> {
  const path = pathFrom(name, place.file);
  return findNearest(basename(path), await readdir(dirname(path)).catch(() => []));
}
