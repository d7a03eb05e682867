// What a shader writes for one part lies in one buffer, until it is read back.
import { type Lease, USAGE } from './banks.js';
import type { Output, Part } from './parts.js';

/** The bytes of an output that belong to a part, and where they are in its buffer. */
export interface Window {
  output: Output;
  start: number;
  length: number;
  at: number;
}

export interface Results extends Part {
  buffer: GPUBuffer;
  windows: Window[];
}

export function allocateResults(device: GPUDevice, outputs: Output[], starts: Int32Array, part: Part): Results {
  let size = 0;
  const windows = outputs.map((output) => {
    const [start, stop] = [part.item, part.end].map((item) => item * output.eachItem + starts[item] * output.eachRay);
    size += stop - start;
    return { output, start, length: stop - start, at: size - (stop - start) };
  });
  const buffer = device.createBuffer({ size, usage: USAGE.storage | USAGE.copyFrom });
  return { item: part.item, end: part.end, buffer, windows };
}

/** Moves results into their outputs, and frees them. */
export async function readResults({ device, allocate, wait }: Lease, list: Results[]): Promise<void> {
  const encoder = device.createCommandEncoder();
  const copies = list.map(({ buffer }) => {
    const copy = allocate(buffer.size, USAGE.mapRead | USAGE.copyTo);
    encoder.copyBufferToBuffer(buffer, 0, copy, 0, buffer.size);
    return copy;
  });
  device.queue.submit([encoder.finish()]);
  await wait(Promise.all(copies.map((copy) => copy.mapAsync(USAGE.mapRead))));
  for (const [index, { buffer, windows }] of list.entries()) {
    const bytes = new Uint8Array(copies[index].getMappedRange());
    for (const { output, start, length, at } of windows) output.bytes.set(bytes.subarray(at, at + length), start);
    buffer.destroy();
  }
}
