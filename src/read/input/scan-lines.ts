import { createReadStream } from 'node:fs';
import { LineScanner } from './line-scanner.js';
import { fail } from './problems.js';
import type { Reading } from './reading.js';

const CHUNK_BYTES = 2 ** 20;
const MAX_LINE_LENGTH = 16 * 2 ** 20;
/** By byte order mark. */
const ENCODINGS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

/**
 * Calls `readLine` at the first word of each line of a text file. The file is read in chunks, so that its size costs
 * no memory.
 */
export async function scanLines(
  file: string,
  reading: Reading,
  readLine: (scanner: LineScanner) => void,
): Promise<void> {
  const scanner = new LineScanner(file);
  const scan = (text: string): void => {
    for (scanner.load(Buffer.from(text)); scanner.hasLines; scanner.nextLine()) {
      if (scanner.hasWord()) readLine(scanner);
    }
  };
  let decoder: TextDecoder | undefined;
  let rest = '';
  for await (const bytes of createReadStream(file, { highWaterMark: CHUNK_BYTES }) as AsyncIterable<Buffer>) {
    decoder ??= new TextDecoder(ENCODINGS[bytes.toString('hex', 0, 2)] ?? 'utf-8');
    const chunk = decoder.decode(bytes, { stream: true });
    const end = endOfLastLine(chunk);
    if (end > 0) {
      scan(rest + chunk.slice(0, end));
      rest = '';
    }
    rest += chunk.slice(end);
    if (rest.length > MAX_LINE_LENGTH) fail('this line is over 16 MB long; is this a text file?', scanner.place(0));
    await reading.pause();
  }
  scan(`${rest}${decoder?.decode() ?? ''}\n`);
}

/** The offset after the last line break that is sure to end a statement, or 0. */
function endOfLastLine(text: string): number {
  // A break at the very end might be half of a CR LF, so the search starts before it.
  let end = 0;
  for (let at = text.length - 2; at >= 0; at--) {
    const letter = text[at];
    if (letter === '\n' || (letter === '\r' && text[at + 1] !== '\n')) end = at + 1;
    else if (letter === '\\') end = 0;
    else if (end > 0 && letter > ' ') return end;
  }
  return 0;
}
