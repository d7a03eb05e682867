import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { describe } from 'vitest';

const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)))
  .find((path) => existsSync(path));

/** Like `describe`, for tests that need Chromium. Without one they are skipped, except in CI, where they fail. */
export function describeInBrowser(name, tests) {
  if (executablePath || process.env.CI) return describe(name, tests);
  process.stderr.write(`Skipped the browser tests "${name}": there is no chromium on PATH.\n`);
  return describe.skip(name, tests);
}

const WEBGPU = [
  '--enable-unsafe-webgpu',
  '--use-webgpu-adapter=swiftshader',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
];

/** Starts headless Chromium with software WebGL. The caller closes it. */
export async function launchBrowser({ webGpu = false } = {}) {
  if (!executablePath) throw new Error('The browser tests need chromium on PATH.');
  return chromium.launch({
    executablePath,
    args: [
      '--use-angle=swiftshader',
      '--enable-unsafe-swiftshader',
      ...(webGpu ? WEBGPU : []),
      // Pages and the browser's own hidden window are slow to draw on a GPU in software.
      '--disable-gpu-compositing',
      '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });
}

/**
 * Opens `url` in a new page. `errors` collects console errors and uncaught exceptions. `outsideRequests` collects
 * whatever the page asks of another origin, or, for a `file:` page, of any other file; those requests are blocked.
 */
export async function openPage(browser, url, pageOptions = {}) {
  const page = await browser.newPage(pageOptions);
  const home = new URL(url);
  const errors = [];
  const outsideRequests = [];
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(error.message));
  await page.route(
    (target) => (home.protocol === 'file:' ? target.pathname !== home.pathname : target.origin !== home.origin),
    (route) => {
      outsideRequests.push(route.request().url());
      return route.abort();
    },
  );
  await page.goto(home.href);
  return { page, errors, outsideRequests };
}
