import { PNG } from 'pngjs';

/** A PNG file from rows of RGBA pixels. */
export function pngOf(rows) {
  return PNG.sync.write({ width: rows[0].length, height: rows.length, data: Buffer.from(rows.flat(2)) });
}
