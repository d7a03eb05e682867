import { Worker } from 'node:worker_threads';
import { OptionError, WorkerError } from '../../model/errors.js';
import { once } from '../../model/once.js';
import type { Task, WorkerOptions, Workers } from '../workers.js';
import { countCores } from './cores.js';
import type { Reply, TaskMessage } from './worker.js';

const MAX_THREADS = 256;

interface Job {
  message: TaskMessage;
  context: unknown;
  /** If the task stays warm: the threads that have run it. */
  warm?: Set<Worker>;
  fillsIn?: boolean;
  resolve: (output: never) => void;
  reject: (reason: unknown) => void;
}

/**
 * Workers on Node's threads.
 * Pool libraries were slower to start, which a small bake feels, and one left its task hanging when a thread exited.
 */
export class ThreadPool implements Workers {
  readonly limit: number;
  readonly signal?: AbortSignal;
  /** Each thread, and what it is doing. */
  readonly #busy = new Map<Worker, Job | undefined>();
  /** That of each thread's last task. */
  readonly #contexts = new Map<Worker, unknown>();
  readonly #waiting: Job[] = [];
  readonly #warm = new Map<string, Set<Worker>>();
  readonly #onAbort = (): void => this.#stop(this.signal?.reason);
  /** Once set, nothing more can run. */
  #stopped?: { reason: unknown };

  /** A `lazy` pool has one thread until `startAll`. */
  constructor({ threads = Math.min(MAX_THREADS, countCores()), signal }: WorkerOptions = {}, lazy = false) {
    if (!Number.isInteger(threads) || threads < 1 || threads > MAX_THREADS) {
      throw new OptionError(`threads must be a whole number from 1 to ${MAX_THREADS}, not ${threads}`);
    }
    this.limit = threads;
    this.signal = signal;
    signal?.addEventListener('abort', this.#onAbort);
    for (let i = 0; i < (lazy ? 1 : threads); i++) this.#start();
  }

  get threads(): number {
    return this.#busy.size;
  }

  startAll(): void {
    while (this.threads < this.limit && !this.#stopped) this.#start();
  }

  run<Input, Output, Context>(task: Task<Input, Output, Context>, input: Input, context?: Context): Promise<Output> {
    const { url, run, staysWarm, fillsIn } = task;
    return new Promise((resolve, reject) => {
      if (this.#stopped) throw this.#stopped.reason;
      const warm = staysWarm ? once(this.#warm, url, () => new Set<Worker>()) : undefined;
      const place = fillsIn ? this.#waiting.length : this.#waiting.findLastIndex((job) => !job.fillsIn) + 1;
      this.#waiting.splice(place, 0, {
        message: { url, name: run.name, input },
        context,
        warm,
        fillsIn,
        resolve,
        reject,
      });
      this.#dispatch();
    });
  }

  async close(): Promise<void> {
    this.signal?.removeEventListener('abort', this.#onAbort);
    this.#stop(new WorkerError('the worker threads have ended'));
    await Promise.all([...this.#busy.keys()].map((worker) => worker.terminate()));
  }

  #start(): void {
    // The program's own flags, such as --input-type or a loader, are not meant for Kiln's threads.
    const worker = new Worker(new URL('worker.js', import.meta.url), { execArgv: [] });
    this.#busy.set(worker, undefined);
    worker.on('message', (reply: Reply) => {
      const job = this.#busy.get(worker);
      this.#busy.set(worker, undefined);
      this.#dispatch();
      if ('error' in reply) job?.reject(workerError(reply.error));
      else job?.resolve(reply.output as never);
    });
    worker.on('error', (error) => this.#stop(workerError(error)));
    worker.on('exit', () => this.#stop(workerError('it ended without an answer')));
  }

  #dispatch(): void {
    for (const [worker, running] of this.#busy) {
      const next = running ? -1 : this.#waiting.findIndex((job) => this.#suits(job, worker));
      if (next < 0) continue;
      const [job] = this.#waiting.splice(next, 1);
      this.#busy.set(worker, job);
      job.warm?.add(worker);
      const { message, context } = job;
      worker.postMessage(this.#contexts.get(worker) === context ? message : { ...message, context });
      this.#contexts.set(worker, context);
      // A thread that was passed over may now suit a task that stays warm.
      if (job.warm) this.#dispatch();
    }
  }

  #suits({ warm }: Job, worker: Worker): boolean {
    return !warm || warm.has(worker) || [...warm].every((other) => this.#busy.get(other)?.warm === warm);
  }

  /** Rejects all that is running or waiting, without waiting for the threads. */
  #stop(reason: unknown): void {
    this.#stopped ??= { reason };
    for (const job of [...this.#busy.values(), ...this.#waiting.splice(0)]) job?.reject(this.#stopped.reason);
  }
}

function workerError(cause: unknown): WorkerError {
  const reason = cause instanceof Error ? cause.message : String(cause);
  return new WorkerError(`a worker thread failed (${reason}); if memory ran out, use a larger texel size`, { cause });
}

/** Starts workers, lends them to `work`, and ends them however that turns out. */
export async function withWorkers<T>(
  options: WorkerOptions,
  work: (workers: ThreadPool) => Promise<T>,
  lazy = false,
): Promise<T> {
  options.signal?.throwIfAborted();
  const workers = new ThreadPool(options, lazy);
  try {
    return await work(workers);
  } finally {
    await workers.close();
  }
}
