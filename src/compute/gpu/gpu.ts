import { DeviceError, KilnError } from '../../model/errors.js';
import type { Device, RayWork, ShaderName } from '../device.js';
import { shaders } from '../shaders.js';
import { bankVectors, uploadBanks } from './banks.js';
import { completeShader, fieldOf, OWN_BINDINGS } from './program.js';
import { type Pipelines, traceParts } from './tracing.js';

const COMPUTE_STAGE = 4;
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

  async trace(name: ShaderName, tables: object, work: RayWork): Promise<void> {
    if (work.starts.length < 2) return;
    const [device, shader, data] = [this.#device, shaders[name], { ...tables, items: work }];
    const fields = Object.keys(shader.reads).map((key) => fieldOf(data, key));
    const arrays = [work.starts, ...fields.filter((value) => typeof value !== 'number')];
    const buffers: GPUBuffer[] = [];
    const allocate = (size: number, usage: number): GPUBuffer => {
      buffers.push(device.createBuffer({ size, usage }));
      return buffers[buffers.length - 1];
    };
    const wait = <T>(promise: Promise<T>): Promise<T> => {
      this.#onWait?.(promise);
      return Promise.race([this.#stopped, promise]);
    };
    const pause = (): Promise<unknown> => {
      device.queue.submit([]);
      return wait(device.queue.onSubmittedWorkDone());
    };
    try {
      const banks = await this.#checked(() => uploadBanks(device, arrays, allocate, pause));
      await this.#checked(async () => {
        const pipelines = await wait(this.#compile(name, data, banks.buffers.length));
        await traceParts({ ...work, device, shader, data, banks, pipelines, allocate, wait });
      });
    } finally {
      for (const buffer of buffers) buffer.destroy();
    }
  }

  /** Whatever is still running rejects, and writes nothing more. */
  close(): void {
    this.#signal?.removeEventListener('abort', this.#onAbort);
    this.#stop(this.#failure('has been closed'));
    // A driver cannot be stopped while it compiles, and `destroy` would block until it is done.
    Promise.allSettled(this.#pipelines.values()).then(() => this.#device.destroy());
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
    const pipelines = this.#pipelines.get(code) ?? createPipelines(this.#device, code, banks);
    this.#pipelines.set(code, pipelines);
    this.#onWait?.(pipelines);
    return pipelines;
  }
}

async function createPipelines(device: GPUDevice, code: string, banks: number): Promise<Pipelines> {
  const module = device.createShaderModule({ code });
  const layout = device.createBindGroupLayout({
    entries: Array.from({ length: OWN_BINDINGS + banks }, (_, binding) => ({
      binding,
      visibility: COMPUTE_STAGE,
      buffer: { type: binding === 0 ? 'uniform' : binding < OWN_BINDINGS ? 'storage' : 'read-only-storage' },
    })),
  });
  const create = (entryPoint: string): Promise<GPUComputePipeline> =>
    device.createComputePipelineAsync({
      layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      compute: { module, entryPoint },
    });
  const [traceRays, sumRays] = await Promise.all([create('traceRays'), create('sumRays')]);
  return { layout, traceRays, sumRays };
}
