import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fail, quote } from '../input/problems.js';

const SCRIPT = fileURLToPath(new URL('../../../blender/export.py', import.meta.url));
/** Of Blender's output, this many characters at the end are kept, to explain a failure. */
const KEPT_OUTPUT = 4000;

/** Has the user's Blender fill `folder` from `file`, without the file's scripts or the user's add-ons. */
export async function runBlender(file: string, folder: string, signal?: AbortSignal): Promise<void> {
  const program = process.env.KILN_BLENDER || 'blender';
  const flags = ['--background', '--factory-startup', '--disable-autoexec', '-noaudio', '--python-exit-code', '1'];
  const blender = spawn(program, [...flags, resolve(file), '--python', SCRIPT, '--', folder], {
    stdio: ['ignore', 'pipe', 'pipe'],
    signal,
  });
  let output = '';
  for (const stream of [blender.stdout, blender.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      output = (output + text).slice(-KEPT_OUTPUT);
    });
  }
  const [code, killer] = await once(blender, 'close').catch((error: NodeJS.ErrnoException) => {
    signal?.throwIfAborted();
    const cure = 'install Blender and put it on the PATH, or set KILN_BLENDER to its program; or export a GLB';
    return fail(`a .blend is read by Blender, and ${quote(program)} could not be run (${error.code}); ${cure}`, {
      file,
    });
  });
  if (code === 0 && existsSync(join(folder, 'facts.json'))) return;
  const reason =
    output.match(/^\w*Error\b(?!: (script failed|Python: Traceback)).*/gm)?.at(-1) ??
    `it ended with ${killer ?? `code ${code}`}`;
  fail(
    `Blender could not export it (${reason.trim()}); check that it opens in this Blender, which must be 3.4 or later`,
    { file },
  );
}
