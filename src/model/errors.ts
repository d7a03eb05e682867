/** A place in an input file. Lines and columns count from 1; binary files have neither. */
export interface Place {
  file: string;
  line?: number;
  column?: number;
}

/** One thing wrong with the input: what it is and what to do, and where, if it has a place. */
export interface Problem {
  message: string;
  place?: Place;
}

/** `file:line:column: message`, leaving out what is not known. */
export function formatProblem({ message, place }: Problem): string {
  if (!place) return message;
  return `${[place.file, place.line, place.column].filter((part) => part !== undefined).join(':')}: ${message}`;
}

/** The base of every error that Kiln throws on purpose. Its message is fit to show to a user. */
export class KilnError extends Error {
  override name = 'KilnError';
}

/** A scene, mesh, image or stored bake is wrong. The message has one line for each problem. */
export class InputError extends KilnError {
  override name = 'InputError';
  readonly problems: readonly Problem[];

  constructor(problems: Problem | readonly Problem[], options?: ErrorOptions) {
    const list = [problems].flat();
    super(list.map(formatProblem).join('\n'), options);
    this.problems = list;
  }
}

/** The input is well formed, but past one of the stated limits. */
export class LimitError extends InputError {
  override name = 'LimitError';
}

/** An option or flag has a value that makes no sense. */
export class OptionError extends KilnError {
  override name = 'OptionError';
}

/** The output could not be written. Whatever was there before is whole. */
export class OutputError extends KilnError {
  override name = 'OutputError';
}

/** A worker thread died, most often for lack of memory. */
export class WorkerError extends KilnError {
  override name = 'WorkerError';
}

/** The GPU could not be opened, or failed. Nothing was written. */
export class DeviceError extends KilnError {
  override name = 'DeviceError';
}
