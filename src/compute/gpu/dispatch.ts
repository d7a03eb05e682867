// One shader's work on the device, a part at a time.
import type { RayWork } from '../device.js';
import { type Banks, type Lease, USAGE } from './banks.js';
import { cutParts, outputsOf, type Pace, type Part } from './parts.js';
import { fieldOf, fieldsOf, GROUP_RAYS, type Pipelines, type Shader, VECTOR_BYTES } from './program.js';
import { allocateResults, type Results, type Window } from './results.js';

/** A shader that is ready to run. */
export interface Loaded extends Lease {
  shader: Shader;
  data: object;
  banks: Banks;
  pipelines: Pipelines;
}

/** What one dispatch does for a part: it traces the rays `from` up `to`, and sums the items from `first` up to `last`. */
interface Span extends Part {
  from: number;
  to: number;
  first: number;
  last: number;
}

export async function traceParts(loaded: Loaded, work: RayWork, pace: Pace): Promise<Results[]> {
  const { device, shader, data, allocate, wait } = loaded;
  const { starts, onProgress } = work;
  const outputs = outputsOf(shader, data, work);
  const parts = cutParts(device, starts, outputs).map((part) => allocateResults(device, outputs, starts, part));
  const room = parts.reduce((most, { item, end }) => Math.max(most, starts[end] - starts[item]), 1);
  const landings = allocate(room * VECTOR_BYTES, USAGE.storage);
  // Each dispatch is sent before the last is awaited, so that the device is never idle.
  let running: Promise<void> | undefined;
  const follow = async ({ from, to }: Span): Promise<void> => {
    const sent = performance.now();
    await wait(device.queue.onSubmittedWorkDone());
    pace.learn(to - from, performance.now() - sent);
    onProgress?.(to / starts[starts.length - 1]);
  };
  for (const part of parts) {
    const dispatch = bind(loaded, landings, part, part.windows);
    for (let last = part.item, to = starts[last]; last < part.end; ) {
      const [from, first, before] = [to, last, running];
      to = Math.min(starts[part.end], from + pace.rays);
      while (last < part.end && starts[last + 1] <= to) last++;
      const span = { ...part, from, to, first, last };
      dispatch(span);
      running = follow(span);
      running.catch(() => {});
      await before;
    }
  }
  await running;
  return parts;
}

/** Runs a shader that traces nothing, on the parts that another has left on the device. */
export function sumParts(loaded: Loaded, starts: Int32Array, kept: Results[]): Results[] {
  const outputs = outputsOf(loaded.shader, loaded.data, { starts });
  return kept.map((part) => {
    const results = allocateResults(loaded.device, outputs, starts, part);
    const dispatch = bind(loaded, part.buffer, results, [...part.windows, ...results.windows]);
    dispatch({ ...part, from: 0, to: 0, first: part.item, last: part.end });
    return results;
  });
}

/** `source` holds what the items are summed from. */
function bind(loaded: Loaded, source: GPUBuffer, results: Results, windows: Window[]): (span: Span) => void {
  const { device, shader, banks, pipelines, allocate } = loaded;
  const words = allocate(Math.ceil(fieldsOf(shader).length / 4) * VECTOR_BYTES, USAGE.uniform | USAGE.copyTo);
  const buffers = [words, source, results.buffer, ...banks.buffers];
  const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
  const bindings = device.createBindGroup({ layout: pipelines.layout, entries });
  return (span) => {
    device.queue.writeBuffer(words, 0, encodeWords(loaded, span, windows));
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setBindGroup(0, bindings);
    const groups = { traceRays: Math.ceil((span.to - span.from) / GROUP_RAYS), sumRays: span.last - span.first };
    for (const [entry, pipeline] of pipelines.entries) {
      pass.setPipeline(pipeline);
      if (groups[entry] > 0) pass.dispatchWorkgroups(groups[entry]);
    }
    pass.end();
    device.queue.submit([encoder.finish()]);
  };
}

function encodeWords({ shader, data, banks }: Loaded, span: Span, windows: Window[]): Int32Array<ArrayBuffer> {
  const fields = fieldsOf(shader);
  const words = new Int32Array(fields.length);
  for (const [slot, [key, type]] of fields.entries()) {
    const value = fieldOf({ ...data, span }, key);
    const window = windows.find(({ output }) => output.key === key);
    if (window) words[slot] = (window.at - window.start) / 4;
    else if (typeof value !== 'number') words[slot] = banks.starts.get(value) as number;
    else (type === 'f32' ? new Float32Array(words.buffer) : words)[slot] = value;
  }
  return words;
}
