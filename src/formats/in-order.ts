import type { Task, Workers } from '../compute/workers.js';

/** The task's result for each input, in order. Only a few run ahead of the reader, so results do not pile up. */
export async function* runInOrder<Input, Output>(
  task: Task<Input, Output>,
  inputs: Iterable<Input>,
  workers: Workers,
): AsyncGenerator<Output> {
  const running: Promise<Output>[] = [];
  for (const input of inputs) {
    const result = workers.run(task, input);
    // A failure is thrown when its turn comes, or not at all if the reader has stopped by then.
    result.catch(() => {});
    running.push(result);
    if (running.length > 2 * workers.threads) yield* running.splice(0, 1);
  }
  yield* running;
}
