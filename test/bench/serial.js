// The share of a bake's work that only one thread can do. Usage: node test/bench/serial.js SCENE
// Time is serial while the workers have fewer than two tasks. It counts from the start of the process.
import { ThreadPool } from '../../dist/compute/node/thread-pool.js';
import { bake } from '../../dist/index.js';
import { format, MACHINE, printTable, scratch } from './support/measure.js';

const THREADS = 2;
/** For each stage, in seconds. */
const times = new Map();
let [stage, tasks, last] = ['start', 0, 0];

function book() {
  const row = times.get(stage) ?? { serial: 0, work: 0 };
  const seconds = (performance.now() - last) / 1000;
  last += 1000 * seconds;
  times.set(stage, {
    serial: row.serial + (tasks < 2) * seconds,
    work: row.work + (tasks < 2 ? 1 : THREADS) * seconds,
  });
}

const { run } = ThreadPool.prototype;
ThreadPool.prototype.run = function (task, input) {
  book();
  tasks++;
  return run.call(this, task, input).finally(() => {
    book();
    tasks--;
  });
};

const onProgress = (progress) => {
  book();
  stage = progress.stage;
};
await bake(process.argv[2], { out: scratch('bake'), threads: THREADS, onProgress });
book();

const [serial, work] = ['serial', 'work'].map((key) => [...times.values()].reduce((sum, row) => sum + row[key], 0));
console.log(`${MACHINE}\n`);
printTable([
  ['', 'serial', 'all work'],
  ...[...times].map(([name, row]) => [name, format.seconds(row.serial), format.seconds(row.work)]),
  ['share', format.percent(serial / work), ''],
]);
