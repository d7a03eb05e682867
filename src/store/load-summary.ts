import { type BakeSummary, summarize } from '../model/summary.js';
import { readSteadily } from './folder.js';
import { readRecord } from './read-record.js';

/** Reads what `kiln inspect` tells of a stored bake. It opens no atlas and no mesh. */
export async function loadSummary(folder: string): Promise<BakeSummary> {
  return summarize(await readSteadily(folder, () => readRecord(folder)));
}
