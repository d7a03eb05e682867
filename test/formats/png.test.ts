import fc from 'fast-check';
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { encodePng } from '../../dist/formats/png.js';

test('another reader gets every byte back, at any width (seed 1)', () => {
  const side = fc.integer({ min: 1, max: 9 });
  const pictures = fc.tuple(side, side).chain(([width, height]) => {
    const length = 3 * width * height;
    return fc.uint8Array({ minLength: length, maxLength: length }).map((pixels) => ({ width, height, pixels }));
  });
  const property = fc.property(pictures, (picture) => {
    const { width, height, data } = PNG.sync.read(Buffer.from(encodePng(picture)));
    expect({ width, height, pixels: Uint8Array.from(data.filter((_, i) => i % 4 < 3)) }).toEqual(picture);
  });
  fc.assert(property, { seed: 1 });
});
