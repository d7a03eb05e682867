import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { describe } from 'vitest';

const driver = ['chromium', 'chromium-browser']
  .map((name) => `/usr/lib/${name}/vk_swiftshader_icd.json`)
  .find((path) => existsSync(path));
const loads = driver && execFileSync('/sbin/ldconfig', ['-p']).includes('libvulkan.so.1');

/**
 * Like `describe`, with Chromium's SwiftShader as the only GPU of this process and its children.
 * Without it the tests are skipped, except in CI, where they fail.
 */
export function describeOnGpu(name, tests) {
  process.env.VK_ICD_FILENAMES = driver ?? 'no-swiftshader';
  if (loads || process.env.CI) return describe(name, tests);
  process.stderr.write(`Skipped the GPU tests "${name}": they need Chromium's SwiftShader and libvulkan1.\n`);
  return describe.skip(name, tests);
}
