import type { Command } from 'commander';
import type { Inspection } from '../show/inspect/terminal.js';
import { switchFlag } from './arguments.js';
import { defineCommand, type Values } from './command.js';

const FLAGS = { json: switchFlag('Print the same facts as JSON') };

/** In characters. Plots narrower than this say nothing, and prose wider is hard to read. */
const [MIN_WIDTH, MAX_WIDTH] = [44, 110];

export const inspectCommand: Command = defineCommand({
  name: 'inspect',
  describe: 'Show how a solve converged, or compare several',
  subject: ['<folders...>', 'The folder of each bake'],
  flags: FLAGS,
  run: runInspect,
});

async function runInspect(folders: string[], { json }: Values<typeof FLAGS>): Promise<void> {
  const [{ loadSummary }, { analyzeBake }, { formatInspections, formatInspectionsAsJson }] = await Promise.all([
    import('../store/load-summary.js'),
    import('../show/inspect/analyze.js'),
    import('../show/inspect/terminal.js'),
  ]);
  const bakes: Inspection[] = [];
  for (const folder of folders) bakes.push({ folder, ...analyzeBake(await loadSummary(folder)) });

  const { stdout } = process;
  const width = Math.max(MIN_WIDTH, Math.min(MAX_WIDTH, stdout.columns || 80));
  const color = stdout.isTTY && stdout.hasColors();
  // Not through `print`, which would strip the colours: these texts have made their users' words safe already.
  stdout.write(`${json ? formatInspectionsAsJson(bakes) : formatInspections(bakes, { width, color })}\n`);
}
