// One shader's work on the device: its parts go out, and their results come back.
import type { RayWork } from '../device.js';
import type { NumberArray } from '../shared.js';
import { type Banks, bankVectors, bytesOf, USAGE } from './banks.js';
import { type Part, Parts } from './parts.js';
import { fieldOf, fieldsOf, GROUP_RAYS, type Shader, VECTOR_BYTES } from './program.js';

export interface Pipelines {
  layout: GPUBindGroupLayout;
  traceRays: GPUComputePipeline;
  sumRays: GPUComputePipeline;
}

export interface Tracing extends RayWork {
  device: GPUDevice;
  shader: Shader;
  data: object;
  banks: Banks;
  pipelines: Pipelines;
  /** Gives a buffer that lasts until the work ends. */
  allocate: (size: number, usage: number) => GPUBuffer;
  /** Rejects early if the work is stopped. */
  wait: <T>(promise: Promise<T>) => Promise<T>;
}

/** A written array, with the bytes that it has for each ray or else for each item. */
interface Output {
  key: string;
  bytes: Uint8Array;
  eachRay: number;
  eachItem: number;
}

/** Enough to fill a large GPU many times over. */
const MAX_PART_RAYS = 1 << 22;
/** While the host reads one part, the device works on another. */
const PARTS_AT_ONCE = 2;

export async function traceParts(tracing: Tracing): Promise<void> {
  const { device, shader, data, starts, byRay = [] } = tracing;
  const [items, rays] = [starts.length - 1, starts[starts.length - 1]];
  const outputs = Object.keys(shader.writes).map((key): Output => {
    const bytes = bytesOf(fieldOf<NumberArray>(data, key));
    const size = bytes.length / (byRay.includes(key) ? Math.max(1, rays) : items);
    return { key, bytes, eachRay: byRay.includes(key) ? size : 0, eachItem: byRay.includes(key) ? 0 : size };
  });
  const [eachRay, eachItem] = [sum(outputs.map((o) => o.eachRay)), sum(outputs.map((o) => o.eachItem))];
  const half = (bankVectors(device) * VECTOR_BYTES) / 2;
  const groups = device.limits.maxComputeWorkgroupsPerDimension;
  const most = {
    rays: Math.min(rays, MAX_PART_RAYS, groups * GROUP_RAYS, Math.floor(half / Math.max(VECTOR_BYTES, eachRay))),
    items: Math.min(items, groups, Math.floor(half / eachItem)),
  };
  let room = Math.max(1, most.rays);
  for (let item = 0; item < items; item++) room = Math.max(room, starts[item + 1] - starts[item]);
  const parts = new Parts(starts, most);
  const sizes = { landings: room * VECTOR_BYTES, results: room * eachRay + most.items * eachItem };
  await Promise.all(Array.from({ length: PARTS_AT_ONCE }, () => takeParts(tracing, outputs, parts, sizes)));
}

function sum(numbers: number[]): number {
  return numbers.reduce((a, b) => a + b, 0);
}

/** Traces one part after another, in buffers of its own, until none is left. */
async function takeParts(
  tracing: Tracing,
  outputs: Output[],
  parts: Parts,
  sizes: { landings: number; results: number },
): Promise<void> {
  const { device, shader, starts, banks, pipelines, allocate, wait, onProgress } = tracing;
  const words = allocate(Math.ceil(fieldsOf(shader).length / 4) * VECTOR_BYTES, USAGE.uniform | USAGE.copyTo);
  const results = allocate(sizes.results, USAGE.storage | USAGE.copyFrom);
  const returned = allocate(sizes.results, USAGE.mapRead | USAGE.copyTo);
  const buffers = [words, allocate(sizes.landings, USAGE.storage), results, ...banks.buffers];
  const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
  const bindings = device.createBindGroup({ layout: pipelines.layout, entries });
  const dispatch = (encoder: GPUCommandEncoder, pipeline: GPUComputePipeline, groups: number): void => {
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindings);
    if (groups > 0) pass.dispatchWorkgroups(groups);
    pass.end();
  };

  for (let part = parts.take(); part; part = parts.take()) {
    const { windows, size } = windowsOf(outputs, starts, part);
    const last = starts[part.end];
    let to = starts[part.item];
    do {
      const [from, started] = [to, performance.now()];
      to = Math.min(last, from + parts.rays);
      device.queue.writeBuffer(words, 0, encodeWords(tracing, { ...part, from, to }, windows));
      const encoder = device.createCommandEncoder();
      dispatch(encoder, pipelines.traceRays, Math.ceil((to - from) / GROUP_RAYS));
      if (to === last) {
        dispatch(encoder, pipelines.sumRays, part.end - part.item);
        encoder.copyBufferToBuffer(results, 0, returned, 0, size);
      }
      device.queue.submit([encoder.finish()]);
      await wait<unknown>(to === last ? returned.mapAsync(USAGE.mapRead, 0, size) : device.queue.onSubmittedWorkDone());
      parts.pace(to - from, performance.now() - started);
    } while (to < last);
    const bytes = new Uint8Array(returned.getMappedRange(0, size));
    for (const { output, start, length, at } of windows) output.bytes.set(bytes.subarray(at, at + length), start);
    returned.unmap();
    onProgress?.(last / starts[starts.length - 1]);
  }
}

/** The bytes of an output that belong to a part, and where they are among its results. */
interface Window {
  output: Output;
  start: number;
  length: number;
  at: number;
}

function windowsOf(outputs: Output[], starts: Int32Array, { item, end }: Part): { windows: Window[]; size: number } {
  let size = 0;
  const windows = outputs.map((output) => {
    const [start, stop] = [item, end].map((index) => index * output.eachItem + starts[index] * output.eachRay);
    size += stop - start;
    return { output, start, length: stop - start, at: size - (stop - start) };
  });
  return { windows, size };
}

function encodeWords({ shader, data, banks }: Tracing, part: object, windows: Window[]): Int32Array<ArrayBuffer> {
  const fields = fieldsOf(shader);
  const words = new Int32Array(fields.length);
  for (const [slot, [key, type]] of fields.entries()) {
    const value = fieldOf(key.startsWith('part.') ? { part } : data, key);
    const window = windows.find(({ output }) => output.key === key);
    if (window) words[slot] = (window.at - window.start) / 4;
    else if (typeof value !== 'number') words[slot] = banks.starts.get(value) as number;
    else (type === 'f32' ? new Float32Array(words.buffer) : words)[slot] = value;
  }
  return words;
}
