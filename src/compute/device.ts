import type { shaders } from './shaders.js';

export const DEVICES = ['cpu', 'gpu'] as const;

export type DeviceKind = (typeof DEVICES)[number];

export type ShaderName = keyof typeof shaders;

/** The rays of some items, such as patches. A shader traces each ray, and then sums those of each item. */
export interface RayWork {
  /** Where each item's rays start among them all, with one more for the end. */
  starts: Int32Array;
  /** The written fields that have a word for each ray. Any other has as many for each item. */
  byRay?: string[];
  onProgress?: (fraction: number) => void;
}

/** What a shader wrote. It stays on the device until it is read, or until that closes. */
export interface Traced {
  /** Moves it into the arrays that the shader was given, which are overwritten whole. */
  read(): Promise<void>;
  /** Runs a shader that traces nothing on the same items, and reads its results. It finds what was written in place. */
  sum(shader: ShaderName, data: object): Promise<void>;
}

/** A GPU. It takes the same tables as a job does, and does one thing at a time. */
export interface Device {
  readonly name: string;
  /** Starts to compile a shader for a scene, so that its first use need not wait for that. */
  prepare(shader: ShaderName, world: object): void;
  /** The arrays in `data` must stay as they are until it ends. */
  trace(shader: ShaderName, data: object, work: RayWork): Promise<Traced>;
}
