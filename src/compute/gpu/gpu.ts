import { DeviceError, KilnError } from '../../model/errors.js';
import type { Device, RayWork, ShaderName, Traced } from '../device.js';
import { shaders } from '../shaders.js';
import { bankVectors, type Lease, uploadBanks } from './banks.js';
import { type Loaded, sumParts, traceParts } from './dispatch.js';
import { Pace } from './parts.js';
import { completeShader, createPipelines, fieldOf, type Pipelines } from './program.js';
import { readResults } from './results.js';

const ERROR_KINDS = ['validation', 'internal', 'out-of-memory'] as const;

export interface GpuOptions {
  signal?: AbortSignal;
  /** Is told of each long wait for the device. */
  onWait?: (wait: Promise<unknown>) => void;
}

/** Runs shaders on a WebGPU device, one at a time. What they give depends on the device, but not on how work is cut. */
export class Gpu implements Device {
  readonly name: string;
  readonly #device: GPUDevice;
  readonly #signal?: AbortSignal;
  readonly #onWait: GpuOptions['onWait'];
  /** By their code. */
  readonly #pipelines = new Map<string, Promise<Pipelines>>();
  readonly #pace = new Pace();
  /** Rejects when nothing more can run. */
  readonly #stopped: Promise<never>;
  #stop = (_: unknown): void => {};
  readonly #onAbort = (): void => this.#stop(this.#signal?.reason);

  constructor(device: GPUDevice, { signal, onWait }: GpuOptions = {}) {
    const { device: model, description, vendor } = device.adapterInfo;
    this.name = model.replace(/-$/, '') || description || vendor;
    this.#device = device;
    this.#signal = signal;
    this.#onWait = onWait;
    this.#stopped = new Promise((_, reject) => {
      this.#stop = reject;
    });
    this.#stopped.catch(() => {});
    if (signal?.aborted) this.#onAbort();
    signal?.addEventListener('abort', this.#onAbort);
    device.lost.then(({ message }) => this.#stop(this.#failure(`was lost (${message})`)));
  }

  prepare(name: ShaderName, world: object): void {
    this.#compile(name, world, 1).catch(() => {});
  }

  async trace(name: ShaderName, data: object, work: RayWork): Promise<Traced> {
    const { starts } = work;
    const results = await this.#load(name, data, starts, (loaded) => traceParts(loaded, work, this.#pace));
    return {
      read: () => this.#lease((lease) => readResults(lease, results)),
      sum: (name, data) =>
        this.#load(name, data, starts, (loaded) => readResults(loaded, sumParts(loaded, starts, results))),
    };
  }

  /** Whatever is still running rejects, and writes nothing more. */
  close(): void {
    this.#signal?.removeEventListener('abort', this.#onAbort);
    this.#stop(this.#failure('has been closed'));
    // A driver cannot be stopped while it compiles, and `destroy` would block until it is done.
    Promise.allSettled(this.#pipelines.values()).then(() => this.#device.destroy());
  }

  /** Sends what a shader reads, and lends the shader to `work` once it has compiled. */
  #load<T>(name: ShaderName, tables: object, starts: Int32Array, work: (loaded: Loaded) => Promise<T>): Promise<T> {
    const [shader, data] = [shaders[name], { ...tables, items: { starts } }];
    const fields = Object.keys(shader.reads).map((key) => fieldOf(data, key));
    return this.#lease(async (lease) => {
      const arrays = [starts, ...fields.filter((value) => typeof value !== 'number')];
      const banks = await this.#checked(() => uploadBanks(lease, arrays));
      const pipelines = await lease.wait(this.#compile(name, data, banks.buffers.length));
      return work({ ...lease, shader, data, banks, pipelines });
    });
  }

  #lease<T>(work: (lease: Lease) => Promise<T>): Promise<T> {
    const buffers: GPUBuffer[] = [];
    const lease: Lease = {
      device: this.#device,
      allocate: (size, usage) => {
        buffers.push(this.#device.createBuffer({ size, usage }));
        return buffers[buffers.length - 1];
      },
      wait: (promise) => {
        this.#onWait?.(promise);
        return Promise.race([this.#stopped, promise]);
      },
    };
    return this.#checked(() => work(lease)).finally(() => {
      for (const buffer of buffers) buffer.destroy();
    });
  }

  /** WebGPU tells of most failures only when asked. The first of them explains whatever else then went wrong. */
  async #checked<T>(work: () => Promise<T>): Promise<T> {
    for (const kind of ERROR_KINDS) this.#device.pushErrorScope(kind);
    const [outcome] = await Promise.allSettled([work()]);
    const errors = await Promise.race([
      this.#stopped,
      Promise.all(ERROR_KINDS.map(() => this.#device.popErrorScope())),
    ]);
    const error = errors.find((found) => found !== null);
    if (!error && outcome.status === 'fulfilled') return outcome.value;
    const cause = error ?? (outcome as PromiseRejectedResult).reason;
    throw cause instanceof KilnError ? cause : this.#failure(`failed (${cause.message.trim()})`, cause);
  }

  #failure(what: string, cause?: unknown): DeviceError {
    return new DeviceError(`the GPU "${this.name}" ${what}; try again, or use --device cpu`, { cause });
  }

  #compile(name: ShaderName, data: object, banks: number): Promise<Pipelines> {
    const code = completeShader(shaders[name], data, banks, bankVectors(this.#device));
    const pipelines = this.#pipelines.get(code) ?? createPipelines(this.#device, shaders[name], code, banks);
    this.#pipelines.set(code, pipelines);
    this.#onWait?.(pipelines);
    return pipelines;
  }
}
