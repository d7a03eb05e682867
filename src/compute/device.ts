import type { shaders } from './shaders.js';

export const DEVICES = ['cpu', 'gpu'] as const;

export type DeviceKind = (typeof DEVICES)[number];

export type ShaderName = keyof typeof shaders;

/** The rays of some items, such as patches. A shader traces each ray, and then sums those of each item. */
export interface RayWork {
  /** Where each item's rays start among them all, with one more for the end. */
  starts: Int32Array;
  /** The written fields that have an element for each ray. Any other has as many for each item. */
  byRay?: string[];
  onProgress?: (fraction: number) => void;
}

/** A GPU. It takes the same tables as a job does. */
export interface Device {
  readonly name: string;
  /** Starts to compile a shader for a scene, so that `trace` need not wait for that. */
  prepare(shader: ShaderName, world: object): void;
  /** The arrays in `data` must stay as they are until it ends. Those that it writes are overwritten whole. */
  trace(shader: ShaderName, data: object, work: RayWork): Promise<void>;
}
