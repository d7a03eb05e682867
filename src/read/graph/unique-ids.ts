/**
 * Makes ids unique by adding `-2`, `-3` and so on. The first to ask for an id gets it,
 * but those that the user chose (`named`) ask before the rest.
 */
export function uniqueIds(wishes: readonly { id: string; named: boolean }[]): string[] {
  const ids: string[] = new Array(wishes.length);
  const taken = new Set<string>();
  for (const named of [true, false]) {
    wishes.forEach((wish, i) => {
      if (wish.named !== named || taken.has(wish.id)) return;
      ids[i] = wish.id;
      taken.add(wish.id);
    });
  }
  const lastSuffix = new Map<string, number>();
  return wishes.map(({ id }, i) => {
    if (ids[i] !== undefined) return ids[i];
    let suffix = (lastSuffix.get(id) ?? 1) + 1;
    while (taken.has(`${id}-${suffix}`)) suffix++;
    lastSuffix.set(id, suffix);
    taken.add(`${id}-${suffix}`);
    return `${id}-${suffix}`;
  });
}

/** Copies whose ids are unique. Objects without one get `fallback`, or keep none if there is no fallback. */
export function withUniqueIds<T extends { id?: string }>(objects: readonly T[], fallback?: string): T[] {
  const ids = uniqueIds(objects.map(({ id }) => ({ id: id ?? fallback ?? '', named: id !== undefined })));
  return objects.map((object, i) => ((object.id ?? fallback) === undefined ? object : { ...object, id: ids[i] }));
}
