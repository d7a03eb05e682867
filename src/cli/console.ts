import { constants } from 'node:os';

export const EXIT = { failure: 1, usage: 2, notConverged: 3 } as const;

/** Prints a result, on standard output. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printError(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function printWarnings(warnings: readonly string[]): void {
  for (const warning of warnings) printError(`warning: ${warning}`);
}

/** Names come from scenes, and a control character in one could command the terminal. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '\uFFFD');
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
