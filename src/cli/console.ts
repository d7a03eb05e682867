import { constants } from 'node:os';
import { printable } from '../show/inspect/format.js';

export const EXIT = { failure: 1, usage: 2, notConverged: 3 } as const;

/** Prints a result, on standard output. */
export function print(text: string): void {
  printLines(process.stdout, text);
}

export function printError(text: string): void {
  printLines(process.stderr, text);
}

export function printWarnings(warnings: readonly string[]): void {
  for (const warning of warnings) printError(`warning: ${warning}`);
}

function printLines(stream: NodeJS.WriteStream, text: string): void {
  stream.write(`${text.split('\n').map(printable).join('\n')}\n`);
}

/** Why a command's signal aborted. */
export class Interruption extends Error {
  /** As a shell reports death by that signal. */
  readonly status: number;

  constructor(signal: NodeJS.Signals) {
    super(`stopped by ${signal}`);
    this.status = 128 + constants.signals[signal];
  }
}

const LINGER_MILLISECONDS = 100;
let received: NodeJS.Signals | undefined;

/** A signal that aborts on Ctrl-C or `kill`, so that the command can tidy up. A second one ends the process outright. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.once(name, () => {
      received = name;
      controller.abort(new Interruption(name));
    });
  }
  return controller.signal;
}

/** For when a command has tidied up: if a signal stopped it, that signal ends a process that lingers. */
export function endIfInterrupted(): void {
  if (received) setTimeout(() => process.kill(process.pid, received), LINGER_MILLISECONDS).unref();
}
