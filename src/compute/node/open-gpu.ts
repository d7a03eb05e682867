import { DeviceError } from '../../model/errors.js';
import { Gpu } from '../gpu/gpu.js';
import { sharedArray } from '../shared.js';

/** Dawn crashes if this is collected while anything of it is in use. */
let dawn: GPU | undefined;

const LIMITS = ['maxBufferSize', 'maxStorageBufferBindingSize', 'maxStorageBuffersPerShaderStage'] as const;

const NAP_MILLISECONDS = 0.5;
const NEVER_SET = sharedArray(Int32Array, 1);
let waits = 0;
let napping = false;

function nap(): void {
  napping = waits > 0;
  if (!napping) return;
  Atomics.wait(NEVER_SET, 0, 0, NAP_MILLISECONDS);
  setImmediate(nap);
}

/** Dawn polls on every turn of the event loop, which would take a core from the workers. So each turn has a nap. */
function napDuring(wait: Promise<unknown>): void {
  waits++;
  Promise.allSettled([wait]).then(() => waits--);
  if (!napping) nap();
}

/** The machine's fastest WebGPU device, with the largest buffers that it allows. */
export async function requestDevice(): Promise<GPUDevice> {
  const { create } = await import('webgpu').catch((cause) => {
    const reason = cause.code === 'ERR_MODULE_NOT_FOUND' ? 'run "npm install webgpu"' : `it failed: ${cause.message}`;
    throw new DeviceError(`--device gpu needs the webgpu package beside Kiln; ${reason}`, { cause });
  });
  // The shaders clear only the work group memory that they use. Code that clears it all takes seconds to compile.
  dawn ??= create(['enable-dawn-features=disable_workgroup_init']);
  const adapter = await dawn.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) {
    throw new DeviceError('no GPU was found; install a Vulkan, Metal or Direct3D 12 driver, or use --device cpu');
  }
  const requiredLimits = Object.fromEntries(LIMITS.map((limit) => [limit, adapter.limits[limit]]));
  return adapter.requestDevice({ requiredLimits }).catch((cause) => {
    throw new DeviceError(`the GPU could not be opened (${cause.message}); use --device cpu`, { cause });
  });
}

/** The caller closes it. */
export async function openGpu(signal?: AbortSignal): Promise<Gpu> {
  return new Gpu(await requestDevice(), { signal, onWait: napDuring });
}
