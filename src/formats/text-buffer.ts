const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const MAX_DECIMALS = 9;
/** The most that one number takes, as in `-1.2345678901234567e-300`, with a separator. */
const NUMBER_BYTES = 32;

const [MINUS, POINT, ZERO] = [...'-.0'].map((letter) => letter.charCodeAt(0));

/** Builds UTF-8 text that is mostly numbers, several times faster than joining strings. */
export class TextBuffer {
  readonly #bytes: Buffer;
  #length = 0;

  /** It has room for so many numbers, each with one more byte, and for so many letters of text. */
  constructor(numbers: number, letters = 0) {
    this.#bytes = Buffer.allocUnsafeSlow(NUMBER_BYTES * numbers + 3 * letters);
  }

  /** A copy of the text so far. */
  toBytes(): Uint8Array {
    return new Uint8Array(this.#bytes.subarray(0, this.#length));
  }

  addText(text: string): void {
    this.#length += this.#bytes.write(text, this.#length);
  }

  addByte(byte: number): void {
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
    if (Math.abs(value) < 2e9 && decimals <= MAX_DECIMALS)
      this.#length = writeFixed(this.#bytes, this.#length, value, decimals);
    else this.addText(Number.isFinite(value) ? String(Number(value.toFixed(decimals))) : '0');
  }
}

/** Returns where the number ends. It has no rare branch, which would have the engine compile it again. */
function writeFixed(bytes: Uint8Array, start: number, value: number, decimals: number): number {
  const size = Math.abs(value);
  const rounded = ((size - (size | 0)) * POWERS_OF_TEN[decimals] + 0.5) | 0;
  const carry = Number(rounded >= POWERS_OF_TEN[decimals]);
  const whole = (size | 0) + carry;
  bytes[start] = MINUS;
  const first = start + (Number(value < 0) & Number((whole | rounded) > 0));
  let point = first;
  do point++;
  while (whole >= POWERS_OF_TEN[point - first]);
  writeDigits(bytes, first, point, whole);
  bytes[point] = POINT;
  let end = point + 1 + decimals;
  // After a carry, the last digits of `rounded` are all zeros.
  writeDigits(bytes, point + 1, end, rounded);
  while (bytes[end - 1] === ZERO) end--;
  return end - Number(end === point + 1);
}

function writeDigits(bytes: Uint8Array, start: number, end: number, value: number): void {
  for (let at = end - 1, rest = value; at >= start; at--) {
    const next = (rest / 10) | 0;
    bytes[at] = ZERO + rest - next * 10;
    rest = next;
  }
}
