// Runs the built `kiln` command as a user would.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

const MAIN = fileURLToPath(new URL('../../dist/bin/kiln.js', import.meta.url));

/** `output` grows as the command prints, and `ended` gives it with the exit status. */
export function startKiln(parameters, options) {
  const child = spawn(process.execPath, [MAIN, ...parameters], options);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  return { child, output, ended: once(child, 'close').then(([status]) => ({ status, ...output })) };
}

export function runKiln(parameters, options) {
  return startKiln(parameters, options).ended;
}
