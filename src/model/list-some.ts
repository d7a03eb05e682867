/** `a, b, c and 4 more`, for a message. */
export function listSome(items: readonly string[], most: number): string {
  return items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}
