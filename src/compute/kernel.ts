import { readFile } from 'node:fs/promises';
import { Arena } from './arena.js';
import { type Bindings, RUN_ITEMS } from './run-items.js';
import { sharedArray } from './shared.js';
import type { Workers } from './workers.js';

/** Objects named as the namespaces in `kernel/core/data.ts`. Their arrays must lie in the kernel's arena. */
export type JobData = Record<string, object | undefined>;

export interface JobOptions {
  /** Makes the job's random numbers. */
  seed?: number;
  /** Bytes of work space for each thread, if it needs more than the usual. Its contents are arbitrary. */
  workBytes?: number;
  /** Whether this is the long job of its stage, whose progress is worth telling. */
  long?: boolean;
}

/** Where each part of `thread` lies in a thread's own memory. */
const THREAD_LAYOUT = { lanes: 0, table: 192, landings: 576, stack: 3136, work: 8192 };
const WORK_BYTES = 2 ** 20;
const PROGRESS_MILLISECONDS = 100;

let compiled: Promise<WebAssembly.Module> | undefined;

/**
 * Runs the jobs of the WebAssembly kernel on worker threads. An item of a job is a pure function of the job's data,
 * its own number and the seed, so the result does not depend on which thread takes it.
 */
export class Kernel {
  readonly arena = new Arena();
  readonly workers: Workers;
  /** Called now and then during a long job, with the share of its items that are under way or done. */
  onProgress?: (fraction: number) => void;
  /** Each thread's own memory. A worker runs one job at a time, but jobs may overlap, so each borrows from here. */
  readonly #spare: Uint8Array[];

  constructor(workers: Workers) {
    this.workers = workers;
    // Two jobs overlap at most: one that cannot be split, and one that fills the other threads.
    const bytes = THREAD_LAYOUT.work + WORK_BYTES;
    this.#spare = Array.from({ length: 2 * workers.threads }, () => this.arena.array(Uint8Array, bytes));
  }

  async run(name: string, count: number, data: JobData, options: JobOptions = {}): Promise<void> {
    compiled ??= readFile(new URL('../kernel.wasm', import.meta.url)).then(WebAssembly.compile);
    const module = await compiled;
    const { seed = 0, workBytes = 0, long } = options;
    const shared = bind({ ...data, job: { seed } });
    const cursor = sharedArray(Int32Array, 1);
    const chunk = Math.ceil(count / (256 * this.workers.threads));
    const own = this.#spare.splice(0, Math.min(count, this.workers.threads));
    const free = workBytes > WORK_BYTES ? this.arena.mark() : undefined;
    const timer = long
      ? setInterval(() => this.onProgress?.(Math.min(1, cursor[0] / count)), PROGRESS_MILLISECONDS)
      : undefined;
    try {
      await Promise.all(
        own.map(({ byteOffset }) => {
          const bindings = { ...shared };
          for (const [part, offset] of Object.entries(THREAD_LAYOUT)) bindings[`thread.${part}`] = byteOffset + offset;
          if (free) bindings['thread.work'] = this.arena.array(Uint8Array, workBytes).byteOffset;
          return this.workers.run(RUN_ITEMS, {
            module,
            memory: this.arena.memory,
            bindings,
            name,
            count,
            chunk,
            cursor,
          });
        }),
      );
    } finally {
      clearInterval(timer);
      free?.();
      this.#spare.push(...own);
    }
  }
}

function bind(data: JobData): Bindings {
  const bindings: Bindings = {};
  for (const [space, fields] of Object.entries(data)) {
    for (const [field, value] of Object.entries(fields ?? {})) {
      if (ArrayBuffer.isView(value)) bindings[`${space}.${field}`] = value.byteOffset;
      else if (typeof value === 'number') bindings[`${space}.${field}`] = value;
    }
  }
  return bindings;
}
