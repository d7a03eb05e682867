import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { Tinypool } from 'tinypool';
import { OptionError, WorkerError } from '../errors.js';

export interface WorkerOptions {
  /** Worker threads. The default is one for each core. The result does not depend on it. */
  threads?: number;
  /** Stops the work, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** A function that a worker can run: it is exported, under its own name, by the module at `url`. */
export interface Task<Input, Output> {
  url: string;
  run: (input: Input) => Output | Promise<Output>;
}

const MAX_THREADS = 256;

/** Threads that run tasks. Input and output are cloned, but arrays in shared memory are passed as they are. */
export class Workers {
  readonly threads: number;
  readonly signal?: AbortSignal;
  readonly #pool: Tinypool;
  /** Rejects what is running, without waiting for the threads. */
  readonly #pending = new Set<(reason: unknown) => void>();
  readonly #onAbort = (): void => this.#fail(this.signal?.reason);

  constructor({ threads = availableParallelism(), signal }: WorkerOptions = {}) {
    if (!Number.isInteger(threads) || threads < 1 || threads > MAX_THREADS) {
      throw new OptionError(`threads must be a whole number from 1 to ${MAX_THREADS}, not ${threads}`);
    }
    this.threads = threads;
    this.signal = signal;
    this.#pool = new Tinypool({ minThreads: threads, maxThreads: threads, useAtomics: false });
    this.#pool.on('error', (error) => this.#fail(workerError(error)));
    signal?.addEventListener('abort', this.#onAbort);
  }

  run<Input, Output>({ url, run }: Task<Input, Output>, input: Input): Promise<Output> {
    return new Promise((resolve, reject) => {
      this.signal?.throwIfAborted();
      this.#pending.add(reject);
      this.#pool
        .run(input, { filename: url, name: run.name })
        .then(resolve, (error) => reject(workerError(error)))
        .finally(() => this.#pending.delete(reject));
    });
  }

  /** Lets events in during long work on the main thread, and throws if one of them stopped it. */
  async breathe(): Promise<void> {
    await setImmediate();
    this.signal?.throwIfAborted();
  }

  async close(): Promise<void> {
    this.signal?.removeEventListener('abort', this.#onAbort);
    await this.#pool.destroy();
  }

  #fail(reason: unknown): void {
    for (const reject of this.#pending) reject(reason);
  }
}

function workerError(cause: unknown): WorkerError {
  const reason = cause instanceof Error ? cause.message : String(cause);
  return new WorkerError(`a worker thread failed (${reason}); if memory ran out, use a larger texel size`, { cause });
}

/** Starts workers, lends them to `work`, and ends them however that turns out. */
export async function withWorkers<T>(options: WorkerOptions, work: (workers: Workers) => Promise<T>): Promise<T> {
  options.signal?.throwIfAborted();
  const workers = new Workers(options);
  try {
    return await work(workers);
  } finally {
    await workers.close();
  }
}
