import type { Data } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';

/** The head of a list that a job's items append to. They go on counting when it is full. */
export interface List {
  capacity: number;
  count: Int32Array;
}

/** Has `fill` allocate a list and run the job that fills it; and again, with more room, for as long as it overflows. */
export async function collect<T>(kernel: Kernel, capacity: number, fill: (list: List) => Promise<T>): Promise<T> {
  const count = kernel.arena.array(Int32Array, 1);
  const fits = (): boolean => count[0] <= capacity;
  const filled = await kernel.arena.scope(() => fill({ capacity, count }), fits);
  return fits() ? filled : collect(kernel, Math.max(count[0], 2 * capacity), fill);
}

export function allocateDictionary(
  { arena, workers }: Kernel,
  capacity: number,
  count: Int32Array = arena.array(Int32Array, 1),
): Data['dictionary'] {
  // Each thread may add one more key before it sees that there is no room.
  const slots = Math.ceil(1.5 * capacity) + workers.limit + 1;
  return { capacity, count, slots, entries: arena.array(Float64Array, slots) };
}
