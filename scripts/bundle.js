// Joins the command's modules into a few files in dist/bin, which load several times sooner than hundreds do.
// The library and the workers' tasks run from the modules themselves.
import { chmodSync, readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { build } from 'rolldown';

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const PACKAGES = Object.keys({ ...dependencies, ...peerDependencies });
const FOLDER = 'dist/bin';
/** Each takes in all that its modules import. Whatever is left is split as dynamic imports ask. */
const GROUPS = [
  { name: 'commands', test: /cli.(bake|check|inspect|pack|preview|relight|view)\.js|api.bake\.js/ },
  { name: 'bake', test: /(run-bake|read-xml|read-kiln|read-obj)\.js/ },
  { name: 'light', test: /light-layout\.js/ },
  { name: 'save', test: /(save-bake|bake-summary)\.js/ },
];

/** A module's URL stays its own, since it names the module to a worker, and leads to the files around it. */
const ownUrls = {
  name: 'own-urls',
  transform(code, file) {
    const path = JSON.stringify(relative(FOLDER, file).replaceAll('\\', '/'));
    return code.replaceAll('import.meta.url', `new URL(${path}, import.meta.url).href`);
  },
};

await build({
  input: { kiln: 'dist/cli/main.js' },
  platform: 'node',
  checks: { ineffectiveDynamicImport: false },
  external: (path) => PACKAGES.some((name) => `${path}/`.startsWith(`${name}/`)),
  plugins: [ownUrls],
  output: { dir: FOLDER, cleanDir: true, keepNames: true, comments: false, codeSplitting: { groups: GROUPS } },
});
chmodSync(`${FOLDER}/kiln.js`, 0o755);
