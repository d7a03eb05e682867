import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from './support/scene-files.ts';

const read = (name) => readFileSync(new URL(`../${name}`, import.meta.url));

/** Each is a folder, and something that a file in it imports. */
const REFUSED = [
  ['api', '../index.js'],
  ['viewer', '../api/x.js'],
  ['viewer', './browser/x.js'],
  ['store', '../cli/x.js'],
  ['three', '../store/x.js'],
  ['show/report', '../../three/x.js'],
  ['formats', '../show/preview/x.js'],
  ['read/gltf', '../../formats/x.js'],
  ['bake', '../read/x.js'],
  ['compute/rays', '../../bake/x.js'],
  ['model', '../compute/x.js'],
  ['bake/atlas', 'node:fs'],
  ['bake', '../compute/node/x.js'],
  ['bake/lights', '../x.js'],
  ['bake/lights', '../matrix/x.js'],
  ['read/images', '../gltf/x.js'],
  ['read/kiln', '../x.js'],
  ['show/preview', '../report/x.js'],
  ['compute', './rays/x.js'],
];
const ALLOWED = [
  ['show/preview', '../../formats/x.js'],
  ['store', 'node:fs'],
  ['read/images', '../input/x.js'],
  ['read/images', 'three/addons/x.js'],
  ['bake/gather', '../atlas/x.js'],
];

test('the linter refuses imports that lead upward or in a circle, and no others', () => {
  const source = ([folder, path], i) => [
    `src/${folder}/case-${i}.ts`,
    i % 2 ? `export type { X } from '${path}';\n` : `export const x = import('${path}');\n`,
  ];
  const refused = {
    ...Object.fromEntries(REFUSED.map(source)),
    'src/model/a.ts': "import type { B } from './b.js';\n\nexport type A = B[];\n",
    'src/model/b.ts': "import type { A } from './a.js';\n\nexport type B = A[];\n",
  };
  const allowed = Object.fromEntries(ALLOWED.map((each, i) => source(each, i + REFUSED.length)));
  const config = { 'biome.json': read('biome.json'), 'layers.grit': read('layers.grit'), '.gitignore': 'dist' };
  const cwd = dirname(writeFiles({ ...config, ...refused, ...allowed }));
  const biome = createRequire(import.meta.url).resolve('@biomejs/biome/bin/biome');
  const { stdout, stderr } = spawnSync(process.execPath, [biome, 'lint', '--reporter=github'], {
    cwd,
    encoding: 'utf8',
  });
  const flagged = [...stdout.replaceAll('\\', '/').matchAll(/file=[^,]*(src\/[^,]+)/g)].map(([, file]) => file);
  expect(flagged.sort(), stderr).toEqual(Object.keys(refused).sort());
});
