import { readSteadily } from './folder.js';
import { readRecord } from './read-record.js';
import { type BakeSummary, summarize } from './summary.js';

/** Reads what `kiln inspect` tells of a stored bake. It opens no atlas and no mesh. */
export async function loadSummary(folder: string): Promise<BakeSummary> {
  return summarize(await readSteadily(folder, () => readRecord(folder)));
}
