import type { ArgumentsCamelCase, CommandModule, InferredOptionTypes } from 'yargs';
import type { Inspection } from '../show/inspect/terminal.js';
import { FOLDER_ARGUMENT } from './flags.js';

const FLAGS = { json: { type: 'boolean', describe: 'Print the same facts as JSON' } } as const;

/** In characters. Plots narrower than this say nothing, and prose wider is hard to read. */
const [MIN_WIDTH, MAX_WIDTH] = [44, 110];

type InspectArguments = InferredOptionTypes<typeof FLAGS> & { folders: string[] };

export const inspectCommand: CommandModule<object, InspectArguments> = {
  command: 'inspect <folders..>',
  describe: 'Show how a solve converged, or compare several',
  builder: (yargs) =>
    yargs.positional('folders', { ...FOLDER_ARGUMENT, array: true, default: undefined }).options(FLAGS),
  handler: runInspect,
};

async function runInspect({ folders, json }: ArgumentsCamelCase<InspectArguments>): Promise<void> {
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
