import { extname } from 'node:path';
import type { Command } from 'commander';
import { OptionError } from '../model/errors.js';
import { type Vector, vectorAt } from '../model/geometry/vector.js';
import { PREVIEW_MODES } from '../show/preview/modes.js';
import { choiceFlag, numberFlag, outFlag, parseNumbers, textFlag } from './arguments.js';
import { defineCommand, type Flag, type Values } from './command.js';
import { interruptSignal, print } from './console.js';
import { FOLDER_ARGUMENT, RUN_FLAGS, SHADING_FLAG } from './flags.js';

function vectorFlag(describe: string): Flag<Vector> {
  return { describe, value: '<x,y,z>', parse: (text, name) => vectorAt(parseNumbers(text, name, [3]), 0) };
}

const FLAGS = {
  out: outFlag('<file>', 'A .png, or an .exr for linear light (default: a new view-N.png in the folder)'),
  mode: choiceFlag(PREVIEW_MODES, `${PREVIEW_MODES.join(', ')} (default: lit)`),
  shading: SHADING_FLAG,
  camera: textFlag('<id>', "The id or number of the scene's camera to start from (default: 1)"),
  position: vectorFlag('Where the camera is'),
  lookAt: vectorFlag('The point that it looks at'),
  up: vectorFlag('Its up direction'),
  fov: numberFlag('<degrees>', 'Its vertical field of view'),
  width: numberFlag('<pixels>', "The picture's width"),
  height: numberFlag('<pixels>', 'Its height. Given one side alone, the picture keeps its shape'),
  exposure: numberFlag('<stops>', "On top of the bake's own exposure"),
  toneMap: choiceFlag(['gentle', 'raw'] as const, 'gentle or raw'),
  ...RUN_FLAGS,
};

export const previewCommand: Command = defineCommand({
  name: 'preview',
  describe: 'Draw a finished bake again',
  subject: FOLDER_ARGUMENT,
  flags: FLAGS,
  run: runPreview,
});

async function runPreview(folder: string, { out, threads, quiet, ...options }: Values<typeof FLAGS>): Promise<void> {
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
