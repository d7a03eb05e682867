/** In milliseconds. */
const REDRAW_INTERVAL = 80;
const BAR_WIDTH = 24;
/** Before this share of the work is done, its pace says little. */
const FIRST_ESTIMATE = 0.03;

export interface Terminal {
  isTTY?: boolean;
  columns?: number;
  write(text: string): unknown;
}

/** One line that is redrawn in place. Where the stream is not a terminal, it writes nothing. */
export class ProgressBar {
  readonly #terminal: Terminal;
  readonly #now: () => number;
  #started?: number;
  #drawn = -Infinity;

  constructor(terminal: Terminal, now = (): number => performance.now()) {
    this.#terminal = terminal;
    this.#now = now;
  }

  update({ stage, fraction }: { stage: string; fraction: number }): void {
    const now = this.#now();
    this.#started ??= now;
    if (!this.#terminal.isTTY || now - this.#drawn < REDRAW_INTERVAL) return;
    this.#drawn = now;
    const filled = Math.round(Math.min(1, fraction) * BAR_WIDTH);
    const seconds = Math.ceil((((now - this.#started) / 1000) * (1 - fraction)) / fraction);
    const left = seconds < 100 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
    const parts = [
      '█'.repeat(filled) + '░'.repeat(BAR_WIDTH - filled),
      `${String(Math.floor(fraction * 100)).padStart(3)}%`,
      fraction >= FIRST_ESTIMATE && seconds > 0 ? `${left} left` : '',
      stage,
    ];
    // A line that wrapped could not be drawn over.
    const line = parts
      .filter(Boolean)
      .join('  ')
      .slice(0, (this.#terminal.columns || 80) - 1);
    this.#terminal.write(`\r${line}\x1b[K`);
  }

  /** Wipes the line. The next update starts a new clock. */
  clear(): void {
    if (this.#drawn > -Infinity) this.#terminal.write('\r\x1b[K');
    this.#started = undefined;
    this.#drawn = -Infinity;
  }
}
