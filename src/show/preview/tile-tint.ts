/** One channel of a pale colour that differs from one tile to the next. */
export function tileTint(tile: number, channel: number): number {
  const mixed = Math.imul(tile + 1, 0x9e3779b1);
  const hash = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 8;
  return 0.35 + (0.65 * ((hash >> (channel * 8)) & 255)) / 255;
}
