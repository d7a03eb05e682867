// What ten times the texels, tiles, triangles or lights cost, with all else fixed.
// Usage: node test/bench/scaling.js [texels|tiles|triangles|lights ...] [--shrink N]
// --shrink divides the counts of texels, tiles and triangles by N, for a quick trial.
import { parseArgs } from 'node:util';
import { loadSummary } from '../../dist/index.js';
import { figuresOf, format, MACHINE, measureBake, printTable } from './support/measure.js';
import { bumpyRoom, hall, hallTexelSize, writeScene } from './support/scenes.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { shrink: { type: 'string', default: '1' } },
});
const shrink = Number(values.shrink);
const widen = (metres) => metres * Math.sqrt(shrink);
const sizeFor = (count) => widen(hallTexelSize(count));

/** Each kind's scene, at 1 or 10 times its base count. */
const KINDS = {
  texels: (times) => hall({ texelSize: sizeFor(times * 4e5), tileSize: 6 * sizeFor(4e5) }),
  // A tile is a whole number of texels wide, so these are 3 and 1 wide, and their counts differ by nearly 9 times.
  tiles: (times) => hall({ texelSize: sizeFor(1e6), tileSize: sizeFor(times * 1e5) }),
  triangles: (times) => bumpyRoom({ triangles: (times * 2e5) / shrink, texelSize: widen(0.025), tileSize: widen(0.2) }),
  lights: (times) => hall({ texelSize: sizeFor(1e6), tileSize: 8 * sizeFor(1e6), lights: times * 100 }),
};

const kinds = positionals.length > 0 ? positionals : Object.keys(KINDS);
if (!kinds.every((kind) => kind in KINDS)) throw new Error(`the kinds are ${Object.keys(KINDS).join(', ')}`);

console.log(MACHINE);
const runs = [];
for (const kind of kinds) {
  for (const times of [1, 10]) runs.push(await measureBake(writeScene(`${kind}-${times}`, KINDS[kind](times))));
}
for (const kind of kinds) {
  const [base, large] = await Promise.all(
    runs.splice(0, 2).map(async (run) => figuresOf(run, await loadSummary(run.folder))),
  );
  console.log();
  printTable([
    [`More ${kind}`, 'base', 'large', 'ratio'],
    ...base.map(([label, value, show], i) => [
      label,
      show(value),
      show(large[i][1]),
      format.ratio(large[i][1] / value),
    ]),
  ]);
}
