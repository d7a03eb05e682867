import { readFile } from 'node:fs/promises';
import { Kernel } from '../kernel.js';
import type { Workers } from '../workers.js';

let compiled: Promise<WebAssembly.Module> | undefined;

/** Other threads do the work, so a caller that will need a kernel may start this ahead. */
export function compileKernel(): Promise<WebAssembly.Module> {
  compiled ??= readFile(new URL('../../kernel.wasm', import.meta.url)).then(WebAssembly.compile);
  return compiled;
}

/** A kernel with an empty arena. */
export async function loadKernel(workers: Workers): Promise<Kernel> {
  return new Kernel(workers, await compileKernel());
}
