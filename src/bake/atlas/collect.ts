import type { Kernel } from '../../compute/kernel.js';

/** The head of a list that a job's items append to. They go on counting when it is full. */
export interface List {
  capacity: number;
  count: Int32Array;
}

/** Has `fill` allocate a list and run the job that fills it; and once more, with enough room, if it overflowed. */
export async function collect<T>(kernel: Kernel, capacity: number, fill: (list: List) => Promise<T>): Promise<T> {
  const count = kernel.arena.array(Int32Array, 1);
  const fits = (): boolean => count[0] <= capacity;
  const filled = await kernel.arena.scope(() => fill({ capacity, count }), fits);
  return fits() ? filled : collect(kernel, count[0], fill);
}
