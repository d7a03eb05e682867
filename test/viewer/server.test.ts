import { readFile, symlink, writeFile } from 'node:fs/promises';
import { request } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { InputError, OptionError } from '../../dist/model/errors.js';
import { followFolder } from '../../dist/viewer/folder-state.js';
import { startViewer } from '../../dist/viewer/server.js';
import { fixtureBake } from '../support/bake-fixture.ts';
import { useStore } from '../support/stored-bakes.ts';

const { newFolder, save } = useStore();
const bake = fixtureBake();
let root;
let folder;
let viewer;

beforeAll(async () => {
  root = newFolder();
  folder = await save(bake, {}, join(root, 'my bäke'));
  await writeFile(join(root, 'preview.png'), 'outside');
  await writeFile(join(folder, 'notes.json'), '{}');
  await symlink(join(root, 'preview.png'), join(folder, 'preview-link.png'));
  viewer = await startViewer(folder);
});
afterAll(() => viewer.close());

/** Sends the path as it is, which `fetch` would tidy first. */
function ask(path, options) {
  const { hostname, port } = new URL(viewer.url);
  return new Promise((resolve, reject) => {
    const answer = async (response) => resolve({ status: response.statusCode, body: await buffer(response) });
    request({ hostname, port, path, ...options }, answer)
      .on('error', reject)
      .end();
  });
}

test('listens on loopback, and serves the page, the scripts and the bake', async () => {
  expect(viewer.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  for (const path of ['/', '/?x', '/kiln/viewer/browser/main.js', '/three/three.core.js', '/bake/report.html']) {
    expect((await ask(path)).status, path).toBe(200);
  }
  expect((await ask('/bake/scene.glb')).body).toEqual(await readFile(join(folder, 'scene.glb')));
  expect((await ask('/tile-maps')).body).toEqual(Buffer.from(bake.atlases[0].tileMap.buffer));
});

test.each([
  '/bake/../preview.png',
  '/bake/%2e%2e%2fpreview.png',
  '/bake/..%5cpreview.png',
  '/bake/preview-link.png',
  '/bake/notes.json',
  '/bake/',
  '/bake/%',
  '/bake/preview.png%00',
  '/bake/lightmap-9.exr',
  '/kiln/../vitest.config.js',
  '/kiln/viewer/..%2f..%2fvitest.config.js',
  '/three/../src/Three.js',
  '/package.json',
])('refuses %s', async (path) => {
  expect((await ask(path)).status).toBe(404);
});

test('answers only to its own names, and only reads', async () => {
  const statusFor = async (host) => (await ask('/bake/lightmap.json', { headers: { host } })).status;
  expect(await statusFor('localhost:8080')).toBe(200);
  expect(await statusFor('site.invalid')).toBe(403);
  expect(await statusFor('localhost.invalid')).toBe(403);
  expect((await ask('/bake/lightmap.json', { method: 'PUT' })).status).toBe(405);
});

test('says what is wrong with a folder or a port', async () => {
  await expect(startViewer(root)).rejects.toThrow(InputError);
  await expect(startViewer(folder, { port: 70_000 })).rejects.toThrow(OptionError);
  await expect(startViewer(folder, { port: Number(new URL(viewer.url).port) })).rejects.toThrow(/in use/);
});

test('a damaged map changes the version, and is named; a changed preview does not', async () => {
  const occlusion = bake.atlases.map(({ width, height }) => new Uint8Array(width * height).fill(200));
  const own = await save({ ...bake, lighting: { ...bake.lighting, maps: { occlusion } } });
  const state = followFolder(own);
  const { version } = await state();
  await writeFile(join(own, 'preview.png'), 'another');
  expect((await state()).version).toBe(version);
  await writeFile(join(own, 'occlusion-0.png'), 'another');
  expect((await state()).version).not.toBe(version);
  expect((await state()).problem).toMatch(/occlusion-0\.png/);
});

test('closes while a page holds a connection', async () => {
  const other = await startViewer(folder);
  expect(await (await fetch(`${other.url}state`)).json()).toEqual({ version: expect.any(String), remarks: [] });
  await other.close();
  await expect(fetch(`${other.url}state`)).rejects.toThrow();
});
