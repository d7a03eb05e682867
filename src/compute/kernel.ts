import { Arena } from './arena.js';
import { FIELDS, SCRATCH_BYTES } from './boundary.js';
import type { Device } from './device.js';
import { fieldIn, type Job, type JobOptions, type JobRunner, together } from './job.js';
import { type ItemsInput, type KernelContext, RUN_ITEMS } from './run-items.js';
import { sharedArray } from './shared.js';
import type { Workers } from './workers.js';

const PROGRESS_MILLISECONDS = 100;
const MAX_OVERLAPPING_JOBS = 1024;
const THREAD_FIELDS = ['index', 'scratch'].map((field) =>
  FIELDS.findIndex(([table, name]) => table === 'thread' && name === field),
);

/**
 * Runs the jobs of the WebAssembly kernel on workers. An item of a job is a pure function of the job's data and its
 * own number, so the result does not depend on which thread takes it. Jobs may overlap: each waits for a worker.
 */
export class Kernel implements JobRunner {
  readonly arena = new Arena();
  readonly workers: Workers;
  /** Called now and then during a long job, with the share of its items that are under way or done. */
  onProgress?: (fraction: number) => void;
  /** Called once, when the next long job is under way. It must not throw. */
  meanwhile?: () => void;
  /** Traces hemisphere rays in place of the workers. */
  device?: Device;
  readonly #context: KernelContext;
  /** The places in `cursors` that no job holds. */
  readonly #idleCursors = Array.from({ length: MAX_OVERLAPPING_JOBS }, (_, place) => place);

  constructor(workers: Workers, module: WebAssembly.Module) {
    this.workers = workers;
    const desks = Array.from({ length: workers.limit }, () => ({
      bindings: this.arena.array(Float64Array, FIELDS.length),
      scratch: this.arena.array(Uint8Array, SCRATCH_BYTES).byteOffset,
    }));
    this.#context = {
      module,
      memory: this.arena.memory,
      cursors: sharedArray(Int32Array, MAX_OVERLAPPING_JOBS),
      desks,
      held: sharedArray(Int32Array, workers.limit),
      threadFields: THREAD_FIELDS,
    };
  }

  async run(job: Job, count: number, data: object, { long, grain = Infinity }: JobOptions = {}): Promise<void> {
    const { threads } = this.workers;
    const { cursors } = this.#context;
    const bindings = this.#bind(job, data);
    const cursor = this.#idleCursors.pop();
    if (cursor === undefined) throw new RangeError(`${job.name}: over ${MAX_OVERLAPPING_JOBS} jobs overlap`);
    cursors[cursor] = 0;
    const input: ItemsInput = { bindings, job: { name: job.name, index: job.index }, count, threads, grain, cursor };
    const report = (): void => this.onProgress?.(Math.min(1, cursors[cursor] / count));
    const timer = long ? setInterval(report, PROGRESS_MILLISECONDS) : undefined;
    const tasks = Array.from({ length: Math.min(count, threads) }, () =>
      this.workers.run(RUN_ITEMS, input, this.#context),
    );
    if (long) {
      this.meanwhile?.();
      this.meanwhile = undefined;
    }
    await together(tasks).finally(() => {
      clearInterval(timer);
      this.#idleCursors.push(cursor);
    });
  }

  #bind({ name, reads, writes }: Job, data: object): Float64Array {
    const bindings = new Float64Array(FIELDS.length);
    for (const place of reads.concat(writes)) {
      const [table, field, type] = FIELDS[place];
      const value = fieldIn(data, table, field);
      if (value === undefined || value.constructor !== type)
        throw new TypeError(`${name}: ${table}.${field} must be a ${(type as NumberConstructor).name}`);
      if (typeof value !== 'number' && !this.arena.holds(value))
        throw new RangeError(`${name}: ${table}.${field} is not a live array of the arena`);
      bindings[place] = typeof value === 'number' ? value : value.byteOffset;
    }
    return bindings;
  }
}
