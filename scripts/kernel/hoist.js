// V8 loads a global anew at each use, and builds a vector constant anew from integers. Every array of the kernel is a
// global, so that is about a tenth of a tight loop. This pass rewrites the compiled module to keep both in registers.
import binaryen from 'assemblyscript/binaryen';

const TOKENS = /;;.*|\(;.*?;\)|(\$?"(?:\\.|[^"\\])*"|[()]|[^\s()]+)/g;
const FEATURES = binaryen.Features.SIMD128 | binaryen.Features.Atomics | binaryen.Features.BulkMemory;
const ZERO = ['v128.const', 'i32x4', '0', '0', '0', '0'];

/** WebAssembly's text format, as nested lists. */
function parse(text) {
  const open = [[]];
  for (const [, token] of text.matchAll(TOKENS)) {
    if (token === '(') open.push([]);
    else if (token === ')') open.at(-2).push(open.pop());
    else if (token) open.at(-1).push(token);
  }
  return open[0][0];
}

function print(node) {
  return Array.isArray(node) ? `(${node.map(print).join(' ')})` : node;
}

function isA(node, ...kinds) {
  return Array.isArray(node) && kinds.includes(node[0]);
}

/** Replaces the outermost lists for which `change` gives something. */
function rewrite(node, change) {
  return Array.isArray(node) ? (change(node) ?? node.map((child) => rewrite(child, change))) : node;
}

function calls(node) {
  return Array.isArray(node) && (isA(node, 'call', 'call_indirect') || node.some(calls));
}

/** Adds statements to the start of a function. */
function prepend(func, statements) {
  const body = func.findIndex((part) => Array.isArray(part) && !isA(part, 'type', 'param', 'result', 'local'));
  return body < 0 ? func : func.toSpliced(body, 0, ...statements);
}

/** Moves the vector constants, but for zero, into `constants`, which maps their text to the names of globals. */
function nameConstants(func, constants) {
  return rewrite(func, (node) => {
    const value = isA(node, 'f32x4.splat', 'i32x4.splat') ? node[1] : node;
    if (!isA(node, 'v128.const') && !(value !== node && isA(value, 'f32.const', 'i32.const'))) return undefined;
    if (value.slice(value === node ? 2 : 1).every((lane) => Object.is(Number(lane), 0))) return node;
    if (!constants.has(print(node))) constants.set(print(node), `$constant.${constants.size}`);
    return ['global.get', constants.get(print(node))];
  });
}

/** Each loop that calls nothing reads its globals once, into locals. What it writes goes to both. */
function hoistFromLoops(func, types) {
  const locals = new Set();
  const localOf = (name) => `$held.${[...types.keys()].indexOf(name)}`;
  const hoisted = rewrite(func, (loop) => {
    if (!isA(loop, 'loop') || calls(loop)) return undefined;
    const read = new Set();
    const reading = rewrite(loop, (node) => {
      if (!isA(node, 'global.get')) return undefined;
      read.add(node[1]);
      locals.add(node[1]);
      return ['local.get', localOf(node[1])];
    });
    const writing = (node) =>
      isA(node, 'global.set') && read.has(node[1])
        ? ['global.set', node[1], ['local.tee', localOf(node[1]), rewrite(node[2], writing)]]
        : undefined;
    const loads = [...read].map((name) => ['local.set', localOf(name), ['global.get', name]]);
    return ['block', ...loop.filter((part) => isA(part, 'result')), ...loads, rewrite(reading, writing)];
  });
  return prepend(
    hoisted,
    [...locals].map((name) => ['local', localOf(name), types.get(name)]),
  );
}

/** Takes and gives a binary module, whose `restart` must be called before any other export. */
export function hoistGlobals(binary) {
  const parts = parse(binaryen.readBinary(binary).emitText());
  const restart = parts.find((part) => isA(part, 'export') && part[1] === '"restart"')[2][1];
  const constants = new Map();
  const named = parts.map((part) => (isA(part, 'func') ? nameConstants(part, constants) : part));
  named.push(...[...constants.values()].map((name) => ['global', name, ['mut', 'v128'], ZERO]));
  const globals = named.filter((part) => isA(part, 'global'));
  const types = new Map(globals.map(([, name, type]) => [name, isA(type, 'mut') ? type[1] : type]));
  const setUp = [...constants].map(([value, name]) => ['global.set', name, value]);
  const hoisted = named.map((part) => {
    if (!isA(part, 'func')) return part;
    return part[1] === restart ? prepend(part, setUp) : hoistFromLoops(part, types);
  });
  const module = binaryen.parseText(print(hoisted));
  module.setFeatures(FEATURES);
  return module.emitBinary();
}
