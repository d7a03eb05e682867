/** The kernel's imports, by their full names such as `texels.origins`: numbers, and addresses of arrays. */
export type Bindings = Record<string, number>;

export interface ItemsInput {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  bindings: Bindings;
  name: string;
  count: number;
  /** Items to take at a time. */
  chunk: number;
  /** The next item that no thread has taken. */
  cursor: Int32Array;
  /** The address of each thread's scratch memory, and whether some thread holds it. */
  scratch: { addresses: number[]; held: Int32Array };
}

/** Runs items of a job until none is left. Every thread of the job runs this at once. */
export function runItems({ module, memory, bindings, name, count, chunk, cursor, scratch }: ItemsInput): void {
  const index = scratch.addresses.findIndex((_, i) => Atomics.compareExchange(scratch.held, i, 0, 1) === 0);
  if (index < 0) throw new Error(`${name}: more threads are running than there is scratch memory for`);
  try {
    const own: Bindings = { ...bindings, 'thread.index': index, 'thread.scratch': scratch.addresses[index] };
    // One module holds every job, so it also imports the fields that this one cannot reach.
    const data = new Proxy(own, { get: (_, field: string) => own[field] ?? 0 });
    const runItem = new WebAssembly.Instance(module, { env: { memory }, data }).exports[name] as (item: number) => void;
    for (let start = Atomics.add(cursor, 0, chunk); start < count; start = Atomics.add(cursor, 0, chunk)) {
      for (let item = start, end = Math.min(count, start + chunk); item < end; item++) runItem(item);
    }
  } catch (cause) {
    Atomics.store(cursor, 0, count);
    throw new Error(`${name}: ${(cause as Error).message}`, { cause });
  } finally {
    Atomics.store(scratch.held, index, 0);
  }
}

export const RUN_ITEMS = { url: import.meta.url, run: runItems };
