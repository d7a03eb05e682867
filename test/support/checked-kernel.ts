import { readFileSync } from 'node:fs';
import { Kernel } from '../../dist/compute/kernel.js';

const module = await WebAssembly.compile(readFileSync(new URL('../../dist/kernel-checked.wasm', import.meta.url)));

/** A kernel that traps on any index out of bounds. */
export function checkedKernel(workers) {
  return new Kernel(workers, module);
}
