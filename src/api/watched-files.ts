import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';

/** Polling, unlike change events, works on network drives and with editors that save by renaming. */
const POLL_MILLISECONDS = 50;

/** What changes when a file is saved, removed or restored. */
function stampOf(file: string): string {
  try {
    const { ctimeMs, size, ino } = statSync(file);
    return `${ctimeMs} ${size} ${ino}`;
  } catch {
    return 'missing';
  }
}

/** Files, each as it was last seen. A save during a bake is therefore noticed after it. */
export class WatchedFiles {
  readonly #stamps = new Map<string, string>();

  add(files: readonly string[]): void {
    for (const file of files.map((name) => resolve(name))) {
      if (!this.#stamps.has(file)) this.#stamps.set(file, stampOf(file));
    }
  }

  /** Resolves once a file has changed, and then all have rested for a moment. */
  async nextSave(signal?: AbortSignal): Promise<void> {
    for (let saved = false, moving = true; moving || !saved; saved ||= moving) {
      await setTimeout(POLL_MILLISECONDS, undefined, { signal });
      moving = false;
      for (const [file, before] of this.#stamps) {
        this.#stamps.set(file, stampOf(file));
        moving ||= this.#stamps.get(file) !== before;
      }
    }
  }
}
