// Completes a shader with its bindings, its entry points, and a function for each field that it uses; and compiles it.
import { fieldIn } from '../job.js';
import type { NumberArray } from '../shared.js';

export interface Shader {
  code: string;
  /** Fields by their full names, such as `texels.origins`, with their types in the kernel. */
  reads: Record<string, string>;
  writes: Record<string, string>;
  /** Those that it finds on the device, where a shader that traces has left them. If there are any, it traces nothing itself. */
  kept: Record<string, string>;
}

export interface Pipelines {
  layout: GPUBindGroupLayout;
  /** In the order that they run. */
  entries: ['traceRays' | 'sumRays', GPUComputePipeline][];
}

export const GROUP_SIZE = 64;
/** An invocation clears its private memory when it starts, so it traces several rays. */
export const GROUP_RAYS = 4 * GROUP_SIZE;
/** Of the device's memory, and of a traced ray. */
export const VECTOR_BYTES = 16;
/** The bindings before the banks, which hold the arrays that are read. The first is uniform. */
export const OWN_BINDINGS = 3;

const COMPUTE_STAGE = 4;

/** Compiled in, so that a scene pays for no optics that it lacks. */
const FIXED = ['materials.optics', 'materials.porous', 'vertices.colored'];

const ELEMENTS: Record<string, string> = { Bytes: 'i32', Ints: 'i32', Floats: 'f32', Vectors: 'vec4f' };

export function fieldOf<T extends number | NumberArray>(data: object, key: string): T {
  const [table, name] = key.split('.');
  const value = fieldIn(data, table, name);
  if (value === undefined) throw new TypeError(`the shader needs ${key}`);
  return value as T;
}

/** The shader's own fields, and those that say which rays to trace. Each has a word of the uniform, in this order. */
export function fieldsOf({ reads, writes, kept }: Shader): [key: string, type: string][] {
  const span = ['item', 'end', 'from', 'to', 'first'].map((name): [string, string] => [`span.${name}`, 'i32']);
  return [...span, ...Object.entries({ 'items.starts': 'Ints', ...reads, ...writes, ...kept })];
}

function traces({ kept }: Shader): boolean {
  return Object.keys(kept).length === 0;
}

/** A field's word is its value; or where it starts, in vectors of the banks if it is read, and else in words of its buffer. */
function declareField({ writes, kept }: Shader, [key, type]: [string, string], slot: number): string {
  const [name, word, element] = [key.replace('.', '_'), `words[${slot >> 2}][${slot & 3}]`, ELEMENTS[type]];
  if (!element) return `fn ${name}() -> ${type} { return bitcast<${type}>(${word}); }`;
  if (key in kept) return `fn ${name}(i: i32) -> ${element} { return bitcast<${element}>(kept[${word} + i]); }`;
  if (key in writes) {
    const store =
      type === 'Vectors'
        ? `for (var k = 0; k < 4; k++) { results[${word} + 4 * i + k] = bitcast<u32>(value[k]); }`
        : `results[${word} + i] = bitcast<u32>(value);`;
    return `fn ${name}_set(i: i32, value: ${element}) { ${store} }`;
  }
  return `fn ${name}_start() -> i32 { return ${word}; }
fn ${name}(i: i32) -> ${element} { return read${type}(${word}, i); }`;
}

/** The banks are one memory, cut at every `size` vectors. */
function declareBanks(count: number, size: number): string {
  const banks = Array.from({ length: count }, (_, bank) => bank);
  const read = (lane: string): string =>
    banks
      .map((bank) => {
        const give = `return bank${bank}[at - ${bank * size}]${lane};`;
        return bank < count - 1 ? `if at < ${(bank + 1) * size} { ${give} }` : give;
      })
      .join(' ');
  return `${banks.map((bank) => `@group(0) @binding(${OWN_BINDINGS + bank}) var<storage> bank${bank}: array<vec4u>;`).join('\n')}
fn readVector(at: i32) -> vec4u { ${read('')} }
fn readWord(at: i32, lane: i32) -> u32 { ${read('[lane]')} }`;
}

const TRACING = `@group(0) @binding(1) var<storage, read_write> landings: array<vec4u>;
fn raysOf(item: i32) -> i32 { return items_starts(item + 1) - items_starts(item); }
fn firstLanding(item: i32) -> i32 { return items_starts(item) - items_starts(span_item()); }

@compute @workgroup_size(GROUP_SIZE)
fn traceRays(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let first = span_from() + i32(group.x) * ${GROUP_RAYS};
  var item = span_first();
  for (var at = first + i32(lane); at < min(first + ${GROUP_RAYS}, span_to()); at += GROUP_SIZE) {
    for (var end = span_end(); end - item > 1; ) {
      let middle = (item + end) / 2;
      if items_starts(middle) <= at { item = middle; } else { end = middle; }
    }
    landings[at - items_starts(span_item())] = trace(item, at - items_starts(item));
  }
}`;

export function completeShader(shader: Shader, data: object, banks: number, bankVectors: number): string {
  const fields = fieldsOf(shader);
  const fix = (code: string, key: string): string =>
    code.replaceAll(`${key.replace('.', '_')}()`, () => `${fieldOf(data, key)}i`);
  return `@group(0) @binding(0) var<uniform> words: array<vec4i, ${Math.ceil(fields.length / 4)}>;
${traces(shader) ? TRACING : '@group(0) @binding(1) var<storage, read_write> kept: array<u32>;'}
@group(0) @binding(2) var<storage, read_write> results: array<u32>;
${declareBanks(banks, bankVectors)}
fn readVectors(start: i32, i: i32) -> vec4f { return bitcast<vec4f>(readVector(start + i)); }
fn readInts(start: i32, i: i32) -> i32 { return bitcast<i32>(readWord(start + (i >> 2), i & 3)); }
fn readFloats(start: i32, i: i32) -> f32 { return bitcast<f32>(readInts(start, i)); }
fn readBytes(start: i32, i: i32) -> i32 { return (readInts(start, i >> 2) >> u32(8 * (i & 3))) & 255; }
${fields.map((field, slot) => declareField(shader, field, slot)).join('\n')}

const GROUP_SIZE = ${GROUP_SIZE};

@compute @workgroup_size(GROUP_SIZE)
fn sumRays(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  sum(span_first() + i32(group.x), i32(lane));
}

${FIXED.reduce(fix, shader.code)}`;
}

export async function createPipelines(
  device: GPUDevice,
  shader: Shader,
  code: string,
  banks: number,
): Promise<Pipelines> {
  const module = device.createShaderModule({ code });
  const layout = device.createBindGroupLayout({
    entries: Array.from({ length: OWN_BINDINGS + banks }, (_, binding) => ({
      binding,
      visibility: COMPUTE_STAGE,
      buffer: { type: binding === 0 ? 'uniform' : binding < OWN_BINDINGS ? 'storage' : 'read-only-storage' },
    })),
  });
  const create = async (entryPoint: Pipelines['entries'][0][0]): Promise<Pipelines['entries'][0]> => [
    entryPoint,
    await device.createComputePipelineAsync({
      layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      compute: { module, entryPoint },
    }),
  ];
  return { layout, entries: await Promise.all([...(traces(shader) ? [create('traceRays')] : []), create('sumRays')]) };
}
