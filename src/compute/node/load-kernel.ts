import { readFile } from 'node:fs/promises';
import { Kernel } from '../kernel.js';
import type { Workers } from '../workers.js';

let compiled: Promise<WebAssembly.Module> | undefined;

/** A kernel with an empty arena. */
export async function loadKernel(workers: Workers): Promise<Kernel> {
  compiled ??= readFile(new URL('../../kernel.wasm', import.meta.url)).then(WebAssembly.compile);
  return new Kernel(workers, await compiled);
}
