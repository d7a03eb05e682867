import { extname } from 'node:path';
import type { ArgumentsCamelCase, CommandModule, InferredOptionTypes } from 'yargs';
import { OptionError } from '../model/errors.js';
import { type Vector, vectorAt } from '../model/geometry/vector.js';
import { PREVIEW_MODES } from '../show/preview/modes.js';
import { choiceFor, flag, numberFor, parseNumbers, pathFor } from './arguments.js';
import { interruptSignal, print } from './console.js';
import { FOLDER_ARGUMENT, RUN_FLAGS, SHADING_FLAG } from './flags.js';

const vectorFor =
  (name: string) =>
  (text: string): Vector =>
    vectorAt(parseNumbers(text, `--${name}`, [3]), 0);

const FLAGS = {
  out: {
    ...flag('A .png, or an .exr for linear light (default: a new view-N.png in the folder)', pathFor('out')),
    alias: 'o',
  },
  mode: flag(`${PREVIEW_MODES.join(', ')} (default: lit)`, choiceFor('mode', PREVIEW_MODES)),
  shading: SHADING_FLAG,
  camera: flag("The id or number of the scene's camera to start from (default: 1)", String),
  position: flag('Where the camera is, as x,y,z', vectorFor('position')),
  'look-at': flag('The point that it looks at, as x,y,z', vectorFor('look-at')),
  up: flag('Its up direction, as x,y,z', vectorFor('up')),
  fov: flag('Its vertical field of view, in degrees', numberFor('fov')),
  width: flag('In pixels', numberFor('width')),
  height: flag('In pixels. Given one side alone, the picture keeps its shape', numberFor('height')),
  exposure: flag("In stops, on top of the bake's own exposure", numberFor('exposure')),
  'tone-map': flag('gentle or raw', choiceFor('tone-map', ['gentle', 'raw'] as const)),
  ...RUN_FLAGS,
} as const;

type PreviewArguments = InferredOptionTypes<typeof FLAGS> & { folder: string };

export const previewCommand: CommandModule<object, PreviewArguments> = {
  command: 'preview <folder>',
  describe: 'Draw a finished bake again',
  builder: (yargs) => yargs.positional('folder', FOLDER_ARGUMENT).options(FLAGS),
  handler: runPreview,
};

async function runPreview({
  folder,
  out,
  threads,
  quiet,
  ...options
}: ArgumentsCamelCase<PreviewArguments>): Promise<void> {
  const format = out === undefined ? 'png' : extname(out).slice(1).toLowerCase();
  if (format !== 'png' && format !== 'exr')
    throw new OptionError(`--out must name a .png or an .exr file, not "${out}"`);
  const { withWorkers } = await import('../compute/node/thread-pool.js');
  const file = await withWorkers({ threads, signal: interruptSignal() }, async (workers) => {
    const [{ loadBake }, { encodePreview }, { saveBeside }] = await Promise.all([
      import('../store/load-bake.js'),
      import('../show/preview/render-preview.js'),
      import('../store/save-beside.js'),
    ]);
    const bake = await loadBake(folder, workers);
    return saveBeside(await encodePreview(bake, { ...options, format }, workers), folder, out);
  });
  if (!quiet) print(`Wrote ${file}`);
}
