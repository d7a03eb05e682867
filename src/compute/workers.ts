export interface WorkerOptions {
  /** Worker threads. The default is one for each core, within a container's CPU quota. The result does not depend on it. */
  threads?: number;
  /** Stops the work, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** A function that a worker can run: it is exported, under its own name, by the module at `url`. */
export interface Task<Input, Output, Context = void> {
  url: string;
  run: (input: Input, context: Context) => Output | Promise<Output>;
  /**
   * For a task whose code takes as long to compile as to run: it waits for a thread that has run it before, unless all
   * such threads are running it now.
   */
  staysWarm?: boolean;
  /** For one of many short tasks: it gives way to all others, so that no thread is left alone with a long one at the end. */
  fillsIn?: boolean;
}

/** What runs tasks. Input and output are cloned, but arrays in shared memory are passed as they are. */
export interface Workers {
  /** The most threads that there will ever be. Each runs one task at a time. */
  readonly limit: number;
  /** The threads that have been started. */
  readonly threads: number;
  readonly signal?: AbortSignal;
  /** Starts the threads that were held back. */
  startAll(): void;
  /** A thread keeps its last task's `context`, and is sent this one only if it is another object. It must not change. */
  run<Input, Output, Context>(task: Task<Input, Output, Context>, input: Input, context?: Context): Promise<Output>;
}
