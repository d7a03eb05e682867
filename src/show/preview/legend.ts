import type { Picture } from '../../formats/png.js';
import { falseColor, type LuxScale, luxPosition, luxTicks } from './false-color.js';

/** Letters of 3 by 5 dots: an octal digit for each row, from the top. */
const GLYPHS: Record<string, number> = {
  0: 0o75557,
  1: 0o26227,
  2: 0o71747,
  3: 0o71317,
  4: 0o55711,
  5: 0o74717,
  6: 0o74757,
  7: 0o71222,
  8: 0o75757,
  9: 0o75717,
  '.': 0o00002,
  '-': 0o00700,
  '+': 0o02720,
  e: 0o25743,
  l: 0o62227,
  u: 0o00557,
  x: 0o00525,
};

/** Draws a colour bar with its values along the foot of the picture, unless that is too small to hold one. */
export function drawLegend({ width, height, pixels }: Picture, scale: LuxScale): void {
  if (width < 160 || height < 80) return;
  const dot = Math.max(1, Math.floor(Math.min(width / 320, height / 160)));
  const fill = (left: number, top: number, across: number, down: number, color: readonly number[]): void => {
    for (let y = top; y < top + down; y++) {
      for (let x = Math.max(0, left); x < Math.min(width, left + across); x++) pixels.set(color, (y * width + x) * 3);
    }
  };
  const white = [255, 255, 255];
  const write = (text: string, center: number, top: number): void => {
    const left = center - text.length * 2 * dot;
    for (const [index, letter] of [...text].entries()) {
      for (let bit = 0; bit < 15; bit++) {
        const x = left + (index * 4 + (bit % 3)) * dot;
        if (GLYPHS[letter] & (1 << (14 - bit))) fill(x, top + Math.floor(bit / 3) * dot, dot, dot, white);
      }
    }
  };
  const top = height - 19 * dot;
  const start = 22 * dot;
  const span = width - start - 16 * dot;
  fill(0, top, width, 19 * dot, [0, 0, 0]);
  write('lux', 11 * dot, top + 3 * dot);
  for (let x = 0; x <= span; x++) fill(start + x, top + 3 * dot, 1, 5 * dot, falseColor(x / span));
  for (const tick of luxTicks(scale)) {
    const x = start + Math.round(luxPosition(tick, scale) * span);
    fill(x, top + 8 * dot, 1, 2 * dot, white);
    write(String(tick), x, top + 11 * dot);
  }
}
