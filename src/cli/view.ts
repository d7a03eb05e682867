import { once } from 'node:events';
import type { Command } from 'commander';
import { numberFlag } from './arguments.js';
import { defineCommand, type Values } from './command.js';
import { interruptSignal, print, printError } from './console.js';
import { FOLDER_ARGUMENT } from './flags.js';

const FLAGS = { port: numberFlag('<port>', 'The port on 127.0.0.1 (default: any that is free)') };

export const viewCommand: Command = defineCommand({
  name: 'view',
  describe: 'Walk through a bake in a browser',
  subject: FOLDER_ARGUMENT,
  flags: FLAGS,
  run: runView,
});

async function runView(folder: string, { port }: Values<typeof FLAGS>): Promise<void> {
  const { startViewer } = await import('../viewer/server.js');
  const viewer = await startViewer(folder, { port });
  const interrupted = once(interruptSignal(), 'abort');
  print(viewer.url);
  printError(`Open that address in a browser. It follows new bakes in ${folder}; Ctrl-C stops.`);
  await interrupted;
  await viewer.close();
}
