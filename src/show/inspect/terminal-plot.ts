import { type Analysis, CHANNELS } from './analysis.js';
import { fitResidualAxes, formatDecade, type ResidualAxes } from './residual-axes.js';

/** Colours or emphasizes text, or returns it as it is where the output is not a terminal. */
export type Paint = (style: (typeof CHANNELS)[number] | 'bold' | 'dim' | 'yellow', text: string) => string;

const MARKS = '●○▲□◆×+#';
const TOLERANCE_MARK = '┄';
const LABEL_WIDTH = 6;
const MAX_ROWS = 17;

/** What draws the bake at this index. Bakes differ in shape, so that an overlay reads without colour too. */
export function markOf(index: number): string {
  return MARKS[index % MARKS.length];
}

/** The lines of three plots side by side, one for each channel, with every bake's residual in each. */
export function plotResiduals(analyses: readonly Analysis[], width: number, paint: Paint): string[] {
  const axes = fitResidualAxes(analyses);
  const decades = axes.top - axes.bottom;
  const decadesPerLabel = Math.ceil((2 * decades) / (MAX_ROWS - 1));
  // Every second row is a whole power of ten, so the bottom may move down to the next label.
  const labels = Math.ceil(decades / decadesPerLabel);
  const rowsSpanned = (2 * decades) / decadesPerLabel;
  const columns = Math.max(10, Math.floor((width - LABEL_WIDTH) / CHANNELS.length) - 2);
  const panels = CHANNELS.map((_, channel) => {
    const grid = Array.from({ length: 2 * labels + 1 }, () => Array<string>(columns).fill(' '));
    for (const { settings } of analyses) {
      grid[Math.round(axes.depth(settings.tolerance) * rowsSpanned)].fill(paint('dim', TOLERANCE_MARK));
    }
    // The first bake is drawn last, so it stays whole.
    for (const [index, { solve }] of [...analyses.entries()].reverse()) {
      for (const [x, y] of trace(solve.channels[channel].residuals, axes, columns - 1, rowsSpanned)) {
        grid[y][x] = paint(CHANNELS[channel], markOf(index));
      }
    }
    return grid;
  });

  const line = (label: string, cell: (channel: number) => string): string =>
    `${label.padStart(LABEL_WIDTH)}${CHANNELS.map((_, channel) => ` ${cell(channel)}`).join('')}`.trimEnd();
  return [
    line('', (channel) => paint(CHANNELS[channel], ` ${CHANNELS[channel]}`.padEnd(columns + 1))),
    ...panels[0].map((_, row) =>
      line(
        row % 2 ? '' : formatDecade(axes.top - (row / 2) * decadesPerLabel),
        (channel) => paint('dim', row % 2 ? '│' : '┤') + panels[channel][row].join(''),
      ),
    ),
    line('', () => paint('dim', `└${'─'.repeat(columns)}`)),
    line('', () => ` 0${String(axes.iterations).padStart(columns - 1)}`),
  ];
}

/** The cells that a curve passes through, with no gap where it is steep. A channel with no light has no curve. */
function* trace(residuals: number[], axes: ResidualAxes, width: number, height: number): Generator<[number, number]> {
  if (residuals[0] === 0) return;
  const points = residuals.map((residual, i) =>
    [(i / axes.iterations) * width, axes.depth(residual) * height].map(Math.round),
  );
  for (const [i, [x, y]] of points.entries()) {
    const [fromX, fromY] = points[Math.max(0, i - 1)];
    const steps = Math.max(1, x - fromX, Math.abs(y - fromY));
    for (let step = 1; step <= steps; step++) {
      yield [Math.round(fromX + ((x - fromX) * step) / steps), Math.round(fromY + ((y - fromY) * step) / steps)];
    }
  }
}
