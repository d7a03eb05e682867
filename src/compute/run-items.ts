/** The kernel's imports, by their full names such as `texels.origins`: numbers, and addresses of arrays. */
export type Bindings = Record<string, number>;

export interface ThreadJob {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  bindings: Bindings;
  name: string;
  count: number;
  /** Items to take at a time. */
  chunk: number;
  /** The next item that no thread has taken. */
  cursor: Int32Array;
}

/** Runs items of a kernel job until none is left. Every thread of the job runs this at once. */
export function runItems({ module, memory, bindings, name, count, chunk, cursor }: ThreadJob): void {
  const data: Bindings = {};
  for (const { name: field } of WebAssembly.Module.imports(module)) data[field] = bindings[field] ?? 0;
  const runItem = new WebAssembly.Instance(module, { env: { memory }, 'data.kernel': data }).exports[name] as (
    item: number,
  ) => void;
  for (let start = Atomics.add(cursor, 0, chunk); start < count; start = Atomics.add(cursor, 0, chunk)) {
    for (let item = start, end = Math.min(count, start + chunk); item < end; item++) runItem(item);
  }
}

export const RUN_ITEMS = { url: import.meta.url, run: runItems };
