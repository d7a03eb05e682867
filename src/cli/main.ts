#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import yargs from 'yargs';
import { KilnError, OptionError } from '../model/errors.js';
import { normalizeArguments } from './arguments.js';
import { bakeCommand } from './bake.js';
import { checkCommand } from './check.js';
import { EXIT, Interruption, printError } from './console.js';
import { inspectCommand } from './inspect.js';
import { packCommand } from './pack.js';
import { previewCommand } from './preview.js';
import { relightCommand } from './relight.js';
import { viewCommand } from './view.js';

declare module 'yargs' {
  /** The published types are for an older yargs, which lacked this. */
  interface Argv<T> {
    usageConfiguration(configuration: { 'hide-types': boolean }): this;
  }
}

// A command's module holds only its flags. Its handler imports what does the work, so that start-up stays quick.

const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));

// A reader that has gone, as in `kiln ... | head`, is no reason to lose a bake.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await yargs(normalizeArguments(process.argv.slice(2)))
    .scriptName('kiln')
    .usage('Kiln bakes radiosity lightmaps.\n\nUsage: $0 <command> [options]')
    .command(bakeCommand)
    .command(checkCommand)
    .command(inspectCommand)
    .command(packCommand)
    .command(previewCommand)
    .command(relightCommand)
    .command(viewCommand)
    .demandCommand(1, 'name a command, as in "kiln bake scene.xml"')
    .recommendCommands()
    .strict()
    .locale('en')
    .parserConfiguration({ 'dot-notation': false, 'parse-positional-numbers': false })
    .usageConfiguration({ 'hide-types': true })
    .wrap(Math.min(110, process.stdout.columns || 110))
    .version(version)
    .alias('help', 'h')
    .epilogue('Exit status: 0 done; 1 bad input or failure; 2 bad usage; 3 written, but not converged.')
    .fail((message, error) => {
      throw message ? new OptionError(message) : error;
    })
    .parseAsync();
} catch (error) {
  process.exitCode = report(error);
}

/** Tells what went wrong, and returns the exit status. */
function report(error: unknown): number {
  if (error instanceof Interruption) {
    printError('Stopped.');
    return error.status;
  }
  if (error instanceof OptionError) {
    printError(`kiln: ${error.message}\nRun "kiln --help" or "kiln <command> --help" for usage.`);
    return EXIT.usage;
  }
  if (error instanceof KilnError) printError(error.message);
  else if (error instanceof RangeError && /allocat|memory/i.test(error.message)) {
    printError(`kiln: out of memory (${error.message}); use a larger texel size or tile size`);
  } else printError(`kiln: a fault in Kiln itself; please report it\n${error instanceof Error ? error.stack : error}`);
  return EXIT.failure;
}
