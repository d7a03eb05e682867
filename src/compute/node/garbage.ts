import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import type { Workers } from '../workers.js';

export function collectGarbage(): void {
  runInNewContext('globalThis.gc?.()');
}

/**
 * Gives back the memory of kernels that are no longer in use. Shared WebAssembly memory cannot shrink or be detached:
 * every thread holds it until its next full collection, and V8 does not count it toward starting one.
 * The workers must be idle, so that each takes one task, and with that drops its last task's context.
 */
export async function releaseKernels(workers: Workers): Promise<void> {
  const wasExposed = 'gc' in globalThis;
  setFlagsFromString('--expose-gc');
  try {
    const task = { url: import.meta.url, run: collectGarbage };
    const collected = Promise.all(Array.from({ length: workers.threads }, () => workers.run(task, undefined)));
    collectGarbage();
    await collected;
  } finally {
    if (!wasExposed) setFlagsFromString('--no-expose-gc');
  }
}
