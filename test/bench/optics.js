// What a mirror wall or a glass ball adds to a whole `kiln bake`, in CPU seconds. Usage: node test/bench/optics.js [FLAGS]
import { readFileSync, writeFileSync } from 'node:fs';
import { format, MACHINE, printTable, scratch, timeKiln } from './support/measure.js';

const MIRROR = '<material id="added" mirror="0.9"/>';
const GLASS = '<material id="added" transmission="1" ior="1.5"/>';
const MATT = '<material id="added"/>';
const SCENES = {
  cornell: {
    wall: '0.556 0 0.559, 0 0 0.559, 0 0.5488 0.559, 0.556 0.5488 0.559',
    ball: 'center="0.42 0.08 0.12" radius="0.08"',
  },
  daylight: { wall: '3.99 0 0, 3.99 0 5, 3.99 2.7 5, 3.99 2.7 0', ball: 'center="1.6 0.3 2" radius="0.3"' },
};
const PROBE = `process.on('exit', () => console.error('cpu:', Object.values(process.cpuUsage()).reduce((a, b) => a + b) / 1e6))`;

async function secondsWith(name, added) {
  const file = scratch('scene.xml');
  const text = readFileSync(new URL(`../../scenes/${name}.xml`, import.meta.url), 'utf8');
  writeFileSync(file, text.replace('</scene>', `${added}$&`));
  const env = { ...process.env, NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(PROBE)}` };
  const { stderr } = await timeKiln(['bake', file, '--out', scratch('out'), ...process.argv.slice(2)], { env });
  return Number([...stderr.matchAll(/cpu: (\S+)/g)].at(-1)[1]);
}

const rows = [['Scene', 'As it is', 'Mirror wall', 'Matt ball', 'Glass ball']];
for (const [name, { wall, ball }] of Object.entries(SCENES)) {
  const [quad, sphere] = [`<quad material="added" points="${wall}"/>`, `<sphere material="added" ${ball}/>`];
  const plain = await secondsWith(name, '');
  const row = [name, format.seconds(plain)];
  for (const added of [MIRROR + quad, MATT + sphere, GLASS + sphere])
    row.push(format.ratio((await secondsWith(name, added)) / plain));
  rows.push(row);
}
console.log(`${MACHINE}\n`);
printTable(rows);
