import { formatProblem, InputError, LimitError, type Place, type Problem } from '../../model/errors.js';

/** A file with more than this is most likely of the wrong kind, and a longer list would help nobody. */
const MAX_PROBLEMS = 200;

/** Gathers what is wrong with a scene, so that the user learns of all of it at once. */
export class Problems {
  readonly #found = new Map<string, Problem>();

  add(message: string, place?: Place): void {
    this.#found.set(formatProblem({ message, place }), { message, place });
    if (this.#found.size < MAX_PROBLEMS) return;
    throw new InputError([...this.#sorted(), { message: `stopped after ${MAX_PROBLEMS} problems; mend these first` }]);
  }

  /** Notes the problems of an `InputError`. A passed limit, like any other error, is thrown on. */
  readonly note = (error: unknown): undefined => {
    if (!(error instanceof InputError) || error instanceof LimitError) throw error;
    for (const { message, place } of error.problems) this.add(message, place);
  };

  /** The result of `work`, or nothing if it found a problem. */
  attempt<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      return this.note(error);
    }
  }

  throwIfAny(): void {
    if (this.#found.size > 0) throw new InputError(this.#sorted());
  }

  /** File by file, from the top of each. */
  #sorted(): Problem[] {
    const problems = [...this.#found.values()];
    const files = problems.map(({ place }) => place?.file);
    return problems.sort(
      ({ place: a }, { place: b }) =>
        files.indexOf(a?.file) - files.indexOf(b?.file) ||
        (a?.line ?? 0) - (b?.line ?? 0) ||
        (a?.column ?? 0) - (b?.column ?? 0),
    );
  }
}

/** Throws an `InputError` with one problem. */
export function fail(message: string, place?: Place): never {
  throw new InputError({ message, place });
}

/** The user's text in quotes, on one line, and cut short if it is long. */
export function quote(text: string): string {
  const shown = text.length > 80 ? `${text.slice(0, 77)}...` : text;
  return `"${shown.replace(/\s+/g, ' ').replace(/\p{Cc}/gu, '?')}"`;
}
