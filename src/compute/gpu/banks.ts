// The arrays that a shader reads lie end to end on the device, across as many buffers as its limits call for.
import { DeviceError } from '../../model/errors.js';
import type { NumberArray } from '../shared.js';
import { OWN_BINDINGS, VECTOR_BYTES } from './program.js';

/** WebGPU's flags, which Node does not have as globals. */
export const USAGE = { mapRead: 1, copyFrom: 4, copyTo: 8, uniform: 64, storage: 128 };

const UPLOAD_BYTES = 1 << 24;

/** The device, for the length of one task. */
export interface Lease {
  device: GPUDevice;
  /** Gives a buffer that lasts until the task ends. */
  allocate: (size: number, usage: number) => GPUBuffer;
  /** Rejects early if the work is stopped. */
  wait: <T>(promise: Promise<T>) => Promise<T>;
}

export interface Banks {
  buffers: GPUBuffer[];
  /** Of each array, in vectors. */
  starts: Map<NumberArray, number>;
}

export function bankVectors({ limits }: GPUDevice): number {
  return Math.floor(Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize) / VECTOR_BYTES);
}

export function bytesOf({ buffer, byteOffset, byteLength }: NumberArray): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

export async function uploadBanks({ device, allocate, wait }: Lease, arrays: NumberArray[]): Promise<Banks> {
  const starts = new Map<NumberArray, number>();
  let total = 0;
  for (const array of new Set(arrays)) {
    starts.set(array, total / VECTOR_BYTES);
    total += Math.ceil(array.byteLength / VECTOR_BYTES) * VECTOR_BYTES;
  }
  const size = bankVectors(device) * VECTOR_BYTES;
  const room = size * (device.limits.maxStorageBuffersPerShaderStage - (OWN_BINDINGS - 1));
  if (total > room) {
    const [needed, held] = [total, room].map((bytes) => Math.ceil(bytes / 1e6));
    throw new DeviceError(
      `the scene needs ${needed} MB on the GPU, which can bind ${held} MB; use a larger texel size, or --device cpu`,
    );
  }
  const buffers = Array.from({ length: Math.ceil(total / size) }, (_, bank) =>
    allocate(Math.min(size, total - bank * size), USAGE.storage | USAGE.copyTo),
  );
  // Dawn crashes on shared memory, so each stretch goes by way of a plain array.
  const stretch = new Uint8Array(Math.min(UPLOAD_BYTES, size, total));
  let unsent = 0;
  for (const [array, start] of starts) {
    for (let done = 0, length = 0; done < array.byteLength; done += length) {
      const at = start * VECTOR_BYTES + done;
      length = Math.min(stretch.length, array.byteLength - done, size - (at % size));
      stretch.set(bytesOf(array).subarray(done, done + length));
      device.queue.writeBuffer(buffers[Math.floor(at / size)], at % size, stretch, 0, 4 * Math.ceil(length / 4));
      unsent += length;
      if (unsent < UPLOAD_BYTES) continue;
      unsent = 0;
      device.queue.submit([]);
      await wait(device.queue.onSubmittedWorkDone());
    }
  }
  return { buffers, starts };
}
