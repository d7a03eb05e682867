import { afterAll } from 'vitest';
import { ThreadPool, withWorkers as withOwnWorkers } from '../../dist/compute/node/thread-pool.js';

let shared;
afterAll(() => shared?.close());

/** Starting threads and warming them is a third of a small bake, so the bakes of one test file share theirs. */
export function withWorkers(options, work, lazy) {
  if (options.threads || options.signal) return withOwnWorkers(options, work, lazy);
  shared ??= new ThreadPool();
  return work(shared);
}
