import { once } from '../model/once.js';

/** What all the jobs of a kernel share. Sending such objects to a thread takes longer than many a job does. */
export interface KernelContext {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  /** For each job that is under way: the next item that no thread has taken. */
  cursors: Int32Array;
  /** For each thread that is running: room in the arena for a job's bindings, and the address of its scratch memory. */
  desks: { bindings: Float64Array; scratch: number }[];
  /** Whether some thread holds each of those. */
  held: Int32Array;
  /** The places of `thread.index` and `thread.scratch` in `bindings`. */
  threadFields: number[];
}

export interface ItemsInput {
  /** The kernel's fields, in the order of `FIELDS`: numbers, and addresses of arrays. Those out of reach are 0. */
  bindings: Float64Array;
  job: { name: string; index: number };
  count: number;
  /** That share the items. */
  threads: number;
  /** The most items in a chunk. */
  grain: number;
  /** Its place in `cursors`. */
  cursor: number;
}

/** A thread's share of a job is so many of its first chunks. The last are this much smaller. */
const CHUNKS = 64;
const LAST_CHUNK = 1 / 32;

interface Instance {
  /** Forgets the last job, and takes the bindings that lie at an address. */
  restart(bindings: number): void;
  runRange(job: number, start: number, end: number): void;
}

/** This thread's. */
const instances = new WeakMap<KernelContext, Instance>();

/** Runs items of a job until none is left. Every thread of the job runs this at once. */
export function runItems(input: ItemsInput, context: KernelContext): void {
  const { module, memory, cursors, desks, held, threadFields } = context;
  const { job, count, cursor } = input;
  const thread = desks.findIndex((_, i) => Atomics.compareExchange(held, i, 0, 1) === 0);
  if (thread < 0) throw new Error(`${job.name}: more threads are running than there is scratch memory for`);
  try {
    const { bindings, scratch } = desks[thread];
    bindings.set(input.bindings);
    bindings[threadFields[0]] = thread;
    bindings[threadFields[1]] = scratch;
    const instantiate = (): Instance => new WebAssembly.Instance(module, { env: { memory } }).exports as never;
    const instance = once(instances, context, instantiate);
    instance.restart(bindings.byteOffset);
    takeChunks(instance, input, cursors);
  } catch (cause) {
    Atomics.store(cursors, cursor, count);
    throw new Error(`${job.name}: ${(cause as Error).message}`, { cause });
  } finally {
    Atomics.store(held, thread, 0);
  }
}

/** Chunks shrink toward the end, so that the threads finish together. */
function takeChunks(
  { runRange }: Instance,
  { job, count, threads, grain, cursor }: ItemsInput,
  cursors: Int32Array,
): void {
  for (let end = 0; end < count; ) {
    const size = Math.min(grain, Math.ceil((count - (1 - LAST_CHUNK) * end) / (CHUNKS * threads)));
    const start = Atomics.add(cursors, cursor, size);
    end = Math.min(count, start + size);
    runRange(job.index, start, end);
  }
}

export const RUN_ITEMS = { url: import.meta.url, run: runItems };
