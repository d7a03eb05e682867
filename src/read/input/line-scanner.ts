import type { Place } from '../../model/errors.js';
import { fail, quote } from './problems.js';
import { DECIMAL_COMMA, MAX_MAGNITUDE, NUMBER } from './values.js';

const [TAB, LF, CR, SPACE, HASH, PLUS, MINUS, DOT, ZERO, BACKSLASH] = Buffer.from('\t\n\r #+-.0\\');
const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, i) => Number(`1e${i}`));

/**
 * Reads words and numbers from lines of UTF-8 without making strings of them.
 * A `#` where a word would begin starts a comment, and a backslash at a line's end joins the next line to it.
 */
export class LineScanner {
  readonly file: string;
  bytes: Buffer = Buffer.alloc(0);
  at = 0;
  line: number;
  #lineStart = 0;

  constructor(file: string, line = 1) {
    this.file = file;
    this.line = line;
  }

  /** Goes on in the file's next chunk, which ends with a line break. */
  load(bytes: Buffer): void {
    this.bytes = bytes;
    this.at = this.#lineStart = 0;
  }

  get hasLines(): boolean {
    return this.at < this.bytes.length;
  }

  /** The place of a byte in the current line. */
  place(at = this.at): Place {
    return { file: this.file, line: this.line, column: Math.max(0, at - this.#lineStart) + 1 };
  }

  /** Moves to the line's next word, and tells whether there is one. */
  hasWord(): boolean {
    const { bytes } = this;
    for (;;) {
      const byte = bytes[this.at];
      if (byte > SPACE && byte !== BACKSLASH) return byte !== HASH;
      if (byte === SPACE || byte === TAB) this.at++;
      else if (byte === BACKSLASH && this.#isContinuation()) this.nextLine();
      else return byte !== LF && byte !== CR && this.hasLines;
    }
  }

  /** Whether the word that was being read has ended. */
  atWordEnd(): boolean {
    const byte = this.bytes[this.at];
    if (byte === SPACE || byte === LF || byte === CR || byte === TAB || byte === HASH) return true;
    return !this.hasLines || (byte === BACKSLASH && this.#isContinuation());
  }

  nextLine(): void {
    const { bytes } = this;
    let { at } = this;
    while (at < bytes.length && bytes[at] !== LF && bytes[at] !== CR) at++;
    this.at = this.#lineStart = at + (bytes[at] === CR && bytes[at + 1] === LF ? 2 : 1);
    this.line++;
  }

  /** The next word, or nothing at the line's end. A `#` inside it is part of it. */
  word(): string {
    if (!this.hasWord()) return '';
    const start = this.at;
    do this.at++;
    while (!this.atWordEnd() || this.bytes[this.at] === HASH);
    return this.bytes.toString('utf8', start, this.at);
  }

  /** The line's remaining words. In a name, as in 3ds Max's `Material #25`, a `#` is no comment unless it stands alone. */
  words(): string[] {
    const words: string[] = [];
    for (;;) {
      if (this.hasWord()) words.push(this.word());
      else if (this.bytes[this.at] === HASH && this.bytes[this.at + 1] > SPACE) {
        this.at++;
        words.push(this.bytes[this.at] === HASH ? '#' : `#${this.word()}`);
      } else return words;
    }
  }

  /** The next number, which must be there and be finite. */
  number(): number {
    if (!this.hasWord()) fail('a number is missing from this line; is the file cut short?', this.place());
    const start = this.at;
    const value = this.anyNumber();
    if (Math.abs(value) <= MAX_MAGNITUDE) return value;
    this.at = start;
    const word = this.word();
    const reason = /^[+-]?\d+,\d/.test(word)
      ? DECIMAL_COMMA
      : 'is not a finite number within ±1e15; mend or export the file again';
    return fail(`${quote(word)} ${reason}`, this.place(start));
  }

  /** The word that begins here as a number, or NaN. */
  anyNumber(): number {
    const { bytes, at: start } = this;
    const negative = bytes[start] === MINUS;
    let at = negative || bytes[start] === PLUS ? start + 1 : start;
    let mantissa = 0;
    let digits = 0;
    let whole = -1;
    for (; ; at++) {
      const digit = bytes[at] - ZERO;
      if (digit >= 0 && digit <= 9) {
        mantissa = mantissa * 10 + digit;
        digits++;
      } else if (bytes[at] === DOT && whole < 0) whole = digits;
      else break;
    }
    this.at = at;
    if (digits > 0 && digits <= 15 && bytes[at] !== HASH && this.atWordEnd()) {
      // Both are exact, so the quotient is the double nearest to the text.
      const value = whole < 0 ? mantissa : mantissa / POWERS_OF_TEN[digits - whole];
      return negative ? -value : value;
    }
    // Microsoft's C library writes what is not a number as -1.#IND, or the like.
    while (!this.atWordEnd() || (bytes[this.at] === HASH && bytes[this.at - 1] === DOT && bytes[this.at + 1] > SPACE))
      this.at++;
    const word = bytes.toString('latin1', start, this.at);
    return NUMBER.test(word) ? Number(word) : Number.NaN;
  }

  /** The whole number that begins here, or NaN. What follows it is left unread. */
  integer(): number {
    const { bytes } = this;
    const negative = bytes[this.at] === MINUS;
    const start = negative || bytes[this.at] === PLUS ? this.at + 1 : this.at;
    let at = start;
    let value = 0;
    for (let digit = bytes[at] - ZERO; digit >= 0 && digit <= 9; digit = bytes[++at] - ZERO) value = value * 10 + digit;
    this.at = at;
    if (at === start) return Number.NaN;
    return negative ? -value : value;
  }

  #isContinuation(): boolean {
    let at = this.at + 1;
    while (this.bytes[at] === SPACE || this.bytes[at] === TAB) at++;
    return this.bytes[at] === LF || this.bytes[at] === CR;
  }
}
