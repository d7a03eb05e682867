// The share of the command's work that only one thread can do. Usage: node test/bench/serial.js SCENE [ROWS]
// Time is serial while fewer than two workers have a task. It counts from the start of the process to its end.
import { Worker } from 'node:worker_threads';
import { format, MACHINE, printTable, scratch } from './support/measure.js';

const THREADS = 2;
const [scene, rows = 20] = process.argv.slice(2);
/** The task of each busy worker; and the seconds of each serial stretch, named by the tasks in or around it. */
const [busy, stretches] = [new Map(), new Map()];
let [last, previous, work] = [0, 'start', 0];

function book(next) {
  const seconds = (performance.now() - last) / 1000;
  last += 1000 * seconds;
  work += seconds * (busy.size < 2 ? 1 : THREADS);
  const name = busy.size === 1 ? `${[...busy.values()][0]} alone` : `from ${previous} to ${next}`;
  if (busy.size < 2) stretches.set(name, (stretches.get(name) ?? 0) + seconds);
}

const { postMessage } = Worker.prototype;
Worker.prototype.postMessage = function (message) {
  const task = message.input?.job?.name ?? message.name;
  book(task);
  busy.set(this, task);
  this.prependOnceListener('message', () => {
    book();
    busy.delete(this);
    previous = task;
  });
  postMessage.call(this, message);
};

process.prependListener('exit', () => {
  book('the end');
  const serial = [...stretches.values()].reduce((a, b) => a + b);
  const longest = [...stretches].sort((a, b) => b[1] - a[1]).slice(0, rows);
  console.log(`${MACHINE}\n`);
  printTable([
    ['Serial', 'ms'],
    ...[...longest, ['all', serial]].map(([name, seconds]) => [name, (1000 * seconds).toFixed(0)]),
    ['share', format.percent(serial / work)],
  ]);
});

process.argv.splice(2, Infinity, 'bake', scene, '--out', scratch('bake'), '--threads', String(THREADS), '--quiet');
await import('../../dist/bin/kiln.js');
