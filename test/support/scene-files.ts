import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect } from 'vitest';
import { meshArea } from '../../dist/model/geometry/mesh.js';
import { polygonNormal } from '../../dist/model/geometry/shapes-polygon.js';
import { normalize } from '../../dist/model/geometry/vector.js';
import { readScene } from '../../dist/read/read-scene.js';
import { pngOf } from './png.ts';

const root = mkdtempSync(join(tmpdir(), 'kiln-scenes-'));
afterAll(() => rmSync(root, { recursive: true }));

const EXAMPLE_FOLDER = fileURLToPath(new URL('../../scenes/', import.meta.url));
export const EXAMPLES = readdirSync(EXAMPLE_FOLDER)
  .filter((name) => name.endsWith('.xml'))
  .map((name) => [name, join(EXAMPLE_FOLDER, name)]);

export const QUAD = '<quad points="0 0 0, 1 0 0, 1 1 0, 0 1 0"/>';
export const TRIANGLE_OBJ = 'v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n';

/** An empty folder, which is removed when the test file ends. */
export function newFolder() {
  return mkdtempSync(join(root, 'case-'));
}

/** Writes `{ path: contents }` into a new folder, and returns the first file's path. */
export function writeFiles(files) {
  const folder = newFolder();
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return join(folder, Object.keys(files)[0]);
}

export function readFiles(files, options) {
  return readScene(writeFiles(files), options);
}

/** Reads `body` as the inside of a Kiln scene, starting on line 2 of scene.xml. */
export function readBody(body, files, options) {
  return readFiles({ 'scene.xml': `<scene>\n${body}\n</scene>`, ...files }, options);
}

/** The lines of the error that `reading` rejects with, without the folders of its files. */
export async function problemsOf(reading, name = 'InputError') {
  const error = await reading.then(
    () => undefined,
    (reason) => reason,
  );
  expect(error?.name, error?.stack).toBe(name);
  return error.message.replace(/[^\s"]*case-\w+[\\/]/g, '').split('\n');
}

/** Matches an array of numbers that are each within 10^-digits / 2. */
export function near(values, digits = 5) {
  return [...values].map((value) => expect.closeTo(value, digits));
}

export function areaOf(scene) {
  return scene.surfaces.reduce((sum, { mesh }) => sum + meshArea(mesh), 0);
}

export function faceNormal({ positions, indices }, triangle = 0) {
  return normalize(polygonNormal(positions, [...indices.subarray(triangle * 3, triangle * 3 + 3)]));
}

/** What a closed mesh encloses. It is negative if the mesh faces inward. */
export function volumeOf({ positions: p, indices }) {
  let sum = 0;
  for (let i = 0; i < indices.length; i += 3) {
    const [x, y, z] = polygonNormal(p, [...indices.subarray(i, i + 3)]);
    sum += x * p[indices[i] * 3] + y * p[indices[i] * 3 + 1] + z * p[indices[i] * 3 + 2];
  }
  return sum / 6;
}

/** All of a scene that decides its bake. */
export function contentOf({ files, warnings, surfaces, ...rest }) {
  return { ...rest, surfaces: surfaces.map(({ place, ...surface }) => surface) };
}

/** A PNG file of one row, from RGBA bytes. */
export function png(...pixels) {
  return pngOf([pixels]);
}
