// Links the GPU's shaders. Each starts from a *.wgsl file with a `sum` function, and takes in all that it names.
// `surface_marginOf` is `marginOf` of surface.kernel.ts: translated, unless a *.wgsl file has a function of that name.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { NodeKind } from 'assemblyscript';
import { createResolver } from './jobs.js';
import { isTable, qualifiedName } from './syntax.js';
import { translate } from './wgsl-declarations.js';

/** The top-level declarations of a file of WGSL, by name. Each starts on a line that is not indented. */
function readDeclarations(path) {
  const text = readFileSync(path, 'utf8').replace(/\s*\/\/.*/g, '');
  const declarations = text.split(/\n(?=[a-z])/).filter((code) => code.trim());
  return new Map(declarations.map((code) => [/^\S+ (\w+)/.exec(code.trim())[1], code.trim()]));
}

function link(own, definitionOf, tables) {
  const fields = [...tables].flatMap(([table, list]) => list.map(({ name, type }) => [`${table}.${name}`, type]));
  const parts = new Map(own);
  const names = new Set();
  for (const code of parts.values()) {
    for (const [name] of code.matchAll(/\w+/g)) {
      const definition = !names.has(name) && !parts.has(name) && definitionOf(name);
      if (definition) parts.set(name, definition);
      names.add(name);
    }
  }
  const uses = (key, suffix) => names.has(key.replace('.', '_') + suffix);
  return {
    code: [...parts.values()].join('\n'),
    reads: Object.fromEntries(fields.filter(([key]) => !uses(key, '_set') && (uses(key, '') || uses(key, '_start')))),
    writes: Object.fromEntries(fields.filter(([key]) => uses(key, '_set'))),
  };
}

export function formatShaders(sources, { tables }) {
  const resolve = createResolver(sources);
  const kernel = sources
    .flatMap(({ statements }) => statements)
    .filter((node) => node.kind !== NodeKind.Import && !isTable(node))
    .flatMap((node) => node.declarations ?? (node.name ? node : []));
  const declared = new Map(kernel.map((node) => [qualifiedName(node), node]));
  const paths = readdirSync('src', { recursive: true }).filter((path) => path.endsWith('.wgsl'));
  const files = paths.sort().map((path) => [basename(path, '.wgsl'), readDeclarations(join('src', path))]);
  const written = new Map(files.flatMap(([, declarations]) => (declarations.has('sum') ? [] : [...declarations])));
  const definitionOf = (name) => written.get(name) ?? (declared.has(name) && translate(declared.get(name), resolve));
  const linked = files.flatMap(([name, own]) => (own.has('sum') ? [[name, own, link(own, definitionOf, tables)]] : []));
  const traced = Object.assign({}, ...linked.map(([, own, { writes }]) => own.has('trace') && writes));
  const shaders = linked.map(([name, own, { code, reads, writes }]) => {
    const fields = (kept) =>
      Object.fromEntries(Object.entries(reads).filter(([key]) => (!own.has('trace') && key in traced) === kept));
    return [name, { code, reads: fields(false), writes, kept: fields(true) }];
  });
  return `// Generated from the *.wgsl and *.kernel.ts files by \`npm run kernel\`. Do not edit.
export const shaders = ${JSON.stringify(Object.fromEntries(shaders), null, 2)};
`;
}
