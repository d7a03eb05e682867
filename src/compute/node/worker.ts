// A worker thread. It answers each task, which is a module's export and its input, with the output.
import { parentPort } from 'node:worker_threads';

export interface TaskMessage {
  url: string;
  name: string;
  input: unknown;
}

export type Reply = { output: unknown } | { error: unknown };

parentPort?.on('message', async ({ url, name, input }: TaskMessage) => {
  try {
    parentPort?.postMessage({ output: await (await import(url))[name](input) } satisfies Reply);
  } catch (error) {
    parentPort?.postMessage({ error } satisfies Reply);
  }
});
