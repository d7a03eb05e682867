import type { ArrayType, NumberArray } from './shared.js';

/** With the type that its value must have. */
export type Field = [table: string, name: string, type: ArrayType<NumberArray> | NumberConstructor];

/** One function of the kernel, and all the data that it can reach. */
export interface Job {
  name: string;
  /** The number by which the kernel knows it. */
  index: number;
  /** Places in `FIELDS`. It may read those that it writes, too. */
  reads: number[];
  writes: number[];
}

export function fieldIn(data: object, table: string, field: string): number | NumberArray | undefined {
  return (data as Record<string, Record<string, number | NumberArray> | undefined>)[table]?.[field];
}

export interface JobOptions {
  /** Whether this is the long job of its stage, whose progress is worth telling. */
  long?: boolean;
  /** The most items that a thread takes at once, if a few of them may hold much of the work. */
  grain?: number;
}

export interface JobRunner {
  run(job: Job, count: number, data: object, options?: JobOptions): Promise<void>;
}

/** Runs a job's items, from 0 up to `count`. The arrays in `data` must be whole, live arrays of the runner's arena. */
export type JobFunction<Data> = Job &
  ((runner: JobRunner, count: number, data: Data, options?: JobOptions) => Promise<void>);

export function defineJob<Data extends object>(job: Job): JobFunction<Data> {
  const run = (runner: JobRunner, count: number, data: Data, options?: JobOptions): Promise<void> =>
    runner.run(job, count, data, options);
  return Object.defineProperties(run, Object.getOwnPropertyDescriptors(job)) as JobFunction<Data>;
}

/**
 * Awaits work that overlaps. If one part opens a scope of the arena, no other may allocate meanwhile.
 * Even after a failure it waits for all, so that no thread is left at work in memory that is about to be freed.
 */
export async function together<Work extends readonly unknown[] | []>(
  work: Work,
): Promise<{ -readonly [Place in keyof Work]: Awaited<Work[Place]> }> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
