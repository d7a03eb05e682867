const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const MAX_DECIMALS = 9;
/** The most that one number takes, as in `-1.2345678901234567e-300`. */
const NUMBER_BYTES = 32;

const [MINUS, POINT, ZERO] = [...'-.0'].map((letter) => letter.charCodeAt(0));

/** Builds UTF-8 text that is mostly numbers, several times faster than joining strings. */
export class TextBuffer {
  #bytes = Buffer.allocUnsafeSlow(1 << 16);
  #length = 0;

  /** A copy of the text so far. */
  toBytes(): Uint8Array {
    return new Uint8Array(this.#bytes.subarray(0, this.#length));
  }

  addText(text: string): void {
    this.#reserve(text.length * 3);
    this.#length += this.#bytes.write(text, this.#length);
  }

  addByte(byte: number): void {
    this.#reserve(1);
    this.#bytes[this.#length++] = byte;
  }

  /** Rounds to that many significant digits, from 1 to 9, but keeps every whole digit. */
  addSignificant(value: number, digits: number): void {
    const size = Math.abs(value);
    const least = POWERS_OF_TEN[digits - 1];
    let decimals = 0;
    while (size > 0 && decimals <= MAX_DECIMALS && size * POWERS_OF_TEN[decimals] < least) decimals++;
    if (decimals <= MAX_DECIMALS) this.addFixed(value, decimals);
    else {
      // Small numbers are written as whole digits and an exponent: 123456e-12.
      const shift = digits - 1 - Math.floor(Math.log10(size));
      this.addFixed(shift > 300 ? 0 : value * (POWERS_OF_TEN[shift] ?? 10 ** shift), 0);
      this.addByte(0x65);
      this.addFixed(-shift, 0);
    }
  }

  /** Rounds to that many decimals, and drops zeros from the end. What is not finite becomes 0, which JSON can hold. */
  addFixed(value: number, decimals: number): void {
    const size = Math.abs(value);
    if (!(size < 2e9) || decimals > MAX_DECIMALS) {
      this.addText(Number.isFinite(value) ? String(Number(value.toFixed(decimals))) : '0');
      return;
    }
    this.#reserve(NUMBER_BYTES);
    const unit = POWERS_OF_TEN[decimals];
    let whole = size | 0;
    let fraction = ((size - whole) * unit + 0.5) | 0;
    if (fraction >= unit) {
      whole++;
      fraction = 0;
    }
    if (value < 0 && (whole > 0 || fraction > 0)) this.#bytes[this.#length++] = MINUS;
    let wholeDigits = 1;
    while (whole >= POWERS_OF_TEN[wholeDigits]) wholeDigits++;
    this.#addDigits(whole, wholeDigits);
    if (fraction === 0) return;
    this.#bytes[this.#length++] = POINT;
    this.#addDigits(fraction, decimals);
    while (this.#bytes[this.#length - 1] === ZERO) this.#length--;
  }

  #addDigits(value: number, count: number): void {
    const bytes = this.#bytes;
    const start = this.#length;
    for (let at = start + count - 1, rest = value; at >= start; at--) {
      const next = (rest / 10) | 0;
      bytes[at] = ZERO + rest - next * 10;
      rest = next;
    }
    this.#length = start + count;
  }

  #reserve(count: number): void {
    if (this.#length + count <= this.#bytes.length) return;
    const larger = Buffer.allocUnsafeSlow(2 * (this.#length + count));
    larger.set(this.#bytes);
    this.#bytes = larger;
  }
}
