// A worker thread. It answers each task, which is a module's export and its input, with the output.
import { parentPort } from 'node:worker_threads';
import { once } from '../../model/once.js';

export interface TaskMessage {
  url: string;
  name: string;
  input: unknown;
  /** Left out if it is that of the thread's last task. */
  context?: unknown;
}

export type Reply = { output: unknown } | { error: unknown };

/** To import a module again takes as long as a small task. */
const modules = new Map<string, Promise<Record<string, (input: unknown, context: unknown) => unknown>>>();
let context: unknown;

parentPort?.on('message', async ({ url, name, input, ...rest }: TaskMessage) => {
  if ('context' in rest) context = rest.context;
  try {
    const module = await once(modules, url, () => import(url));
    parentPort?.postMessage({ output: await module[name](input, context) } satisfies Reply);
  } catch (error) {
    parentPort?.postMessage({ error } satisfies Reply);
  }
});
