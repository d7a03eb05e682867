import { readdirSync, readFileSync } from 'node:fs';

/**
 * One picture of 10 × 8 pixels, by file name, as ImageMagick, OpenEXR's tools, exrs and the Basis encoder write it.
 * Its top half is red and green, and its bottom half blue and white. Red and blue are 4 pixels wide.
 */
export const IMAGES = Object.fromEntries(
  readdirSync(new URL('fixtures', import.meta.url)).map((name) => [
    name,
    readFileSync(new URL(`fixtures/${name}`, import.meta.url)),
  ]),
);
