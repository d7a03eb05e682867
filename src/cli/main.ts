#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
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

// A command's module holds only its flags. Its `run` imports what does the work, so that start-up stays quick.

const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));

// A reader that has gone, as in `kiln ... | head`, is no reason to lose a bake.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const program = new Command('kiln')
  .description('Kiln bakes radiosity lightmaps.')
  .usage('<command> [options]')
  .version(version, '--version', 'Print the version')
  .helpOption('-h, --help', 'Print this help')
  .helpCommand('help [command]', "Print a command's flags")
  .addHelpText('afterAll', '\nExit status: 0 done; 1 bad input or failure; 2 bad usage; 3 written, but not converged.')
  .configureOutput({ writeErr: () => {} })
  .exitOverride((error) => {
    const isBare = error.code === 'commander.help' && error.exitCode !== 0;
    throw isBare ? new OptionError('name a command, as in "kiln bake scene.xml"') : error;
  });
for (const command of [
  bakeCommand,
  checkCommand,
  inspectCommand,
  packCommand,
  previewCommand,
  relightCommand,
  viewCommand,
])
  program.addCommand(command.copyInheritedSettings(program));

try {
  await program.parseAsync(normalizeArguments(process.argv.slice(2)), { from: 'user' });
} catch (error) {
  process.exitCode = report(error);
}

/** Tells what went wrong, and returns the exit status. */
function report(error: unknown): number {
  if (error instanceof Interruption) {
    printError('Stopped.');
    return error.status;
  }
  // The parser has printed the help or the version.
  if (error instanceof CommanderError && error.exitCode === 0) return 0;
  if (error instanceof OptionError || error instanceof CommanderError) {
    printError(
      `kiln: ${error.message.replace(/^error: /, '')}\nRun "kiln --help" or "kiln <command> --help" for usage.`,
    );
    return EXIT.usage;
  }
  if (error instanceof KilnError) printError(error.message);
  else if (error instanceof RangeError && /allocat|memory/i.test(error.message)) {
    printError(`kiln: out of memory (${error.message}); use a larger texel size or tile size`);
  } else printError(`kiln: a fault in Kiln itself; please report it\n${error instanceof Error ? error.stack : error}`);
  return EXIT.failure;
}
