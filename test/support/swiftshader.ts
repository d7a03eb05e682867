import { existsSync } from 'node:fs';
import { describe } from 'vitest';

const driver = ['chromium', 'chromium-browser']
  .map((name) => `/usr/lib/${name}/vk_swiftshader_icd.json`)
  .find((path) => existsSync(path));

/**
 * Like `describe`, with Chromium's SwiftShader as the only GPU of this process and its children.
 * Without it the tests are skipped, except in CI, where they fail.
 */
export function describeOnGpu(name, tests) {
  process.env.VK_ICD_FILENAMES = driver ?? 'no-swiftshader';
  if (driver || process.env.CI) return describe(name, tests);
  process.stderr.write(`Skipped the GPU tests "${name}": there is no SwiftShader in /usr/lib/chromium.\n`);
  return describe.skip(name, tests);
}
