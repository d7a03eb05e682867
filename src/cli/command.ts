import { Command, Option } from 'commander';
import { OptionError } from '../model/errors.js';

/** One flag of a command. Its name is its key in the command's table, in kebab case. */
export interface Flag<T> {
  describe: string;
  /** How help shows the value: in angle brackets, or in square ones if it may be left out. A switch has none. */
  value?: string;
  /** Reads the value, given the flag's name and what an earlier use of it gave. */
  parse?(text: string, name: string, before?: T): T;
  /** Whether `--no-` may come before its name, which gives `false`. */
  negatable?: boolean;
  short?: string;
  required?: boolean;
}

type ValueOf<F> = F extends Flag<infer T> ? T : never;

/** What was given for a table of flags. */
export type Values<Flags> = { [K in keyof Flags]?: ValueOf<Flags[K]> } & {
  [K in keyof Flags as Flags[K] extends { required: true } ? K : never]: ValueOf<Flags[K]>;
};

export interface CommandPlan<Subject, Flags> {
  name: string;
  describe: string;
  /** The one argument, as help shows it, and what it is. */
  subject: readonly [usage: string, describe: string];
  flags: Flags;
  run(subject: Subject, values: Values<Flags>): Promise<void>;
}

export function defineCommand<Subject, Flags extends Record<string, Flag<unknown>>>(
  plan: CommandPlan<Subject, Flags>,
): Command {
  const command = new Command(plan.name).description(plan.describe).argument(...plan.subject);
  for (const [key, { describe, value, parse, negatable, short, required }] of Object.entries(plan.flags)) {
    const name = `--${key.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
    const option = new Option([short && `-${short},`, name, value].filter(Boolean).join(' '), describe);
    if (parse) {
      option.argParser((text, before) => {
        if (text.startsWith('--')) throw new OptionError(`${name} needs a value, and ${text} is a flag`);
        return parse(text, name, before);
      });
    }
    command.addOption(option.makeOptionMandatory(required ?? false));
    if (negatable) command.addOption(new Option(name.replace('--', '--no-')).hideHelp());
  }
  return command.action(plan.run);
}
