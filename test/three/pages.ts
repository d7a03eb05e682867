// Serves bakes to `page.html`, and reads the pictures that it draws.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PNG } from 'pngjs';
import { launchBrowser, openPage } from '../support/browser.ts';

export const RENDERERS = ['WebGLRenderer', 'WebGPURenderer'];

const local = (path) => fileURLToPath(new URL(path, import.meta.url));
const TYPES = { '.js': 'text/javascript', '.html': 'text/html', '.wasm': 'application/wasm' };

/** Serves `folder` as `/files`, and gives a tab for each renderer. */
export async function openPages(folder, renderers = RENDERERS) {
  const folders = {
    files: folder,
    test: local('.'),
    dist: local('../../dist'),
    three: local('../../node_modules/three'),
  };
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, 'http://localhost');
    const [, name, ...path] = pathname.split('/');
    const body = await readFile(join(folders[name] ?? folder, ...path)).catch(() => undefined);
    response.writeHead(body ? 200 : 404, { 'content-type': TYPES[extname(pathname)] ?? 'application/octet-stream' });
    response.end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const browser = await launchBrowser({ webGpu: true });
  const tabs = {};
  for (const renderer of renderers) {
    tabs[renderer] = await openPage(browser, `http://127.0.0.1:${server.address().port}/test/page.html?${renderer}`);
    await tabs[renderer].page.waitForFunction(() => window.draw, undefined, { polling: 100 });
  }
  return { tabs, close: () => browser.close().finally(() => server.close()) };
}

/** From a data URL or a PNG's bytes. */
export function pictureOf(source) {
  return PNG.sync.read(typeof source === 'string' ? Buffer.from(source.split(',')[1], 'base64') : source);
}

/** The mean difference of two pictures' RGB levels, as a share of the first one's mean level. */
export function difference(first, second) {
  const [expected, actual] = [pictureOf(first).data, pictureOf(second).data];
  const sum = (term) => expected.reduce((total, level, i) => (i % 4 < 3 ? total + term(level, actual[i]) : total), 0);
  return sum((a, b) => Math.abs(a - b)) / sum((a) => a);
}
