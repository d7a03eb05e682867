import type { Task, Workers } from '../compute/workers.js';
import type { LinearSystem } from '../model/diagnostics.js';
import { totalOf } from '../model/total.js';
import { runInOrder } from './in-order.js';
import { TextBuffer } from './text-buffer.js';

/** Stored entries that one job reads. */
const JOB_ENTRIES = 2 ** 18;
const DIGITS = 9;
const SPACE = 0x20;
const NEWLINE = 0x0a;

interface RowJob {
  system: LinearSystem;
  channel: number;
  first: number;
  end: number;
  /** The most that these rows can have. */
  entries: number;
}

/** One channel's `A` in Matrix Market form. It is symmetric, so the file holds the lower triangle. */
export async function* streamMatrix(
  system: LinearSystem,
  channel: number,
  workers: Workers,
): AsyncGenerator<Uint8Array> {
  const { size, rowStart, rowEnd } = system;
  const jobs: RowJob[] = [];
  for (let row = 0, first = 0, entries = 0; row < size; row++) {
    entries += 1 + rowEnd[row] - rowStart[row];
    if (entries < JOB_ENTRIES && row < size - 1) continue;
    jobs.push({ system, channel, first, end: row + 1, entries });
    [first, entries] = [row + 1, 0];
  }
  const counts = await Promise.all(jobs.map((job) => workers.run(COUNT_ENTRIES, job)));
  const total = totalOf(counts);
  yield Buffer.from(`%%MatrixMarket matrix coordinate real symmetric\n${size} ${size} ${total}\n`);
  yield* runInOrder(FORMAT_ROWS, jobs, workers);
}

/** One channel's `b` in Matrix Market form. */
export function formatRightSide({ size, b }: LinearSystem, channel: number): Uint8Array {
  const header = `%%MatrixMarket matrix array real general\n${size} 1\n`;
  const text = new TextBuffer(size, header.length);
  text.addText(header);
  for (let row = 0; row < size; row++) {
    text.addSignificant(b[row * 4 + channel], DIGITS);
    text.addByte(NEWLINE);
  }
  return text.toBytes();
}

export function countEntries(job: RowJob): number {
  let count = 0;
  forEachEntry(job, () => count++);
  return count;
}

export function formatRows(job: RowJob): Uint8Array {
  const text = new TextBuffer(3 * job.entries);
  forEachEntry(job, (row, column, value) => {
    text.addFixed(row + 1, 0);
    text.addByte(SPACE);
    text.addFixed(column + 1, 0);
    text.addByte(SPACE);
    text.addSignificant(value, DIGITS);
    text.addByte(NEWLINE);
  });
  return text.toBytes();
}

const COUNT_ENTRIES: Task<RowJob, number> = { url: import.meta.url, run: countEntries };
const FORMAT_ROWS: Task<RowJob, Uint8Array> = { url: import.meta.url, run: formatRows };

/** Visits the non-zero entries of `I - S G S` on and below the diagonal. */
function forEachEntry(job: RowJob, visit: (row: number, column: number, value: number) => void): void {
  const { system, channel } = job;
  const { rowStart, rowEnd, columns, values, tints, diagonal, scale } = system;
  const sums = new Float64Array(system.size);
  for (let row = job.first; row < job.end; row++) {
    const rowScale = scale[row * 4 + channel];
    for (let entry = rowStart[row]; entry < rowEnd[row]; entry++)
      sums[columns[entry]] += values[entry] * (tints?.[3 * entry + channel] ?? 1);
    for (const column of columns.subarray(rowStart[row], rowEnd[row])) {
      const value = -rowScale * sums[column] * scale[column * 4 + channel];
      sums[column] = 0;
      if (column < row && value !== 0) visit(row, column, value);
    }
    visit(row, row, 1 - rowScale * diagonal[row] * rowScale);
  }
}
