import { listSome } from '../../model/list-some.js';
import { quote } from './problems.js';

/** Advice for a name that is not among `known`: the nearest one if it is close, or else the choices. */
export function suggest(name: string, known: Iterable<string>): string {
  const choices = [...known];
  const nearest = findNearest(name, choices);
  if (nearest !== undefined) return `did you mean ${quote(nearest)}?`;
  if (choices.length === 0) return 'there are none to choose from';
  return `use one of ${listSome(choices.map(quote), 24)}`;
}

/** The choice that `name` is most likely a slip for, if any is close. */
export function findNearest(name: string, choices: Iterable<string>): string | undefined {
  const wanted = name.slice(0, 64).toLowerCase();
  let nearest: string | undefined;
  let least = Math.max(1, Math.floor(wanted.length / 3)) + 1;
  for (const choice of choices) {
    const candidate = choice.slice(0, 64).toLowerCase();
    if (Math.abs(candidate.length - wanted.length) >= least) continue;
    const distance = editDistance(wanted, candidate);
    if (distance < least) [nearest, least] = [choice, distance];
  }
  return nearest;
}

/** Letters to add, drop or change, where swapping two neighbours counts as one. */
function editDistance(a: string, b: string): number {
  let before: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(previous[j] + 1, row[j - 1] + 1, previous[j - 1] + Number(a[i - 1] !== b[j - 1]));
      if (a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) row[j] = Math.min(row[j], before[j - 2] + 1);
    }
    [before, previous] = [previous, row];
  }
  return previous[b.length];
}
