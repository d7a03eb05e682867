import { statSync } from 'node:fs';
import { join } from 'node:path';
import { summarize } from '../model/summary.js';
import { analyzeBake } from '../show/inspect/analyze.js';
import { readActivity } from '../store/activity.js';
import { readSteadily } from '../store/folder.js';
import { generationOf } from '../store/journal.js';
import { readManifest } from '../store/manifest.js';
import { listNeededFiles, readChecked, readRecord } from '../store/read-record.js';
import type { FolderState } from './routes.js';

/** Gives a function that tells the present state of a folder. It checks each version of the bake once. */
export function followFolder(folder: string): () => Promise<FolderState> {
  let checked: { version: string; findings: ReturnType<typeof checkBake> } | undefined;
  return async () => {
    const version = versionOf(folder) ?? checked?.version ?? '';
    if (checked?.version !== version) checked = { version, findings: checkBake(folder) };
    return { version, ...(await checked.findings), activity: readActivity(folder) };
  };
}

/** Differs after a new bake, and after a file that the page reads is changed. It is undefined while files move. */
function versionOf(folder: string): string | undefined {
  const generation = generationOf(folder);
  const stamps = [...readManifest(folder).keys()]
    .filter((name) => !/^(lightmap|preview|snapshot).*\.png$|\.(html|csv|mtx)$/.test(name))
    .map((name) => statSync(join(folder, name), { throwIfNoEntry: false }))
    .map((entry) => `${entry?.size}:${entry?.ctimeMs}`);
  return generation === generationOf(folder) ? generation && [generation, ...stamps].join() : undefined;
}

async function checkBake(folder: string): Promise<Pick<FolderState, 'problem' | 'remarks'>> {
  try {
    return await readSteadily(folder, async () => {
      const record = await readRecord(folder);
      for (const name of listNeededFiles(record)) await readChecked(folder, name, record);
      const { warnings, advice } = analyzeBake(summarize(record));
      // A bake without light has a warning that says the same.
      const more = advice.filter(({ code }) => code !== 'no-light' || warnings.length === 0);
      return { remarks: [...warnings, ...more.map(({ message }) => message)] };
    });
  } catch (error) {
    return { problem: (error as Error).message, remarks: [] };
  }
}
