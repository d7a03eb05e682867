import { expect, test } from 'vitest';
import { faceNormal, near, problemsOf } from '../../support/scene-files.ts';
import { meshData, serialize } from './serialized-files.ts';
import { diffuse, filename, read, shape } from './xml.ts';

const COLORED = diffuse('<texture type="vertexcolors" name="reflectance"/>');
const readMesh = (bytes, index = 0) =>
  read(shape('serialized', `${filename('m.serialized')}<integer name="shapeIndex" value="${index}"/>${COLORED}`), {
    files: { 'm.serialized': bytes },
  });

test.each([
  [3, false],
  [4, false],
  [4, true],
])('version %i, with doubles %s, gives the mesh that is asked for', async (version, double) => {
  const bytes = serialize(
    [5, 6, 7].map((z) => meshData(z, { version, double })),
    version,
  );
  for (const index of [0, 1, 2]) {
    const [{ mesh }] = (await readMesh(bytes, index)).surfaces;
    expect([mesh.positions[2], ...mesh.uvSets[0].subarray(4), ...mesh.colors.subarray(4, 8)]).toEqual([
      5 + index,
      0,
      0.25,
      0.5,
      0.5,
      0.5,
      1,
    ]);
    expect(faceNormal(mesh)).toEqual(near([0, 0, -1]));
  }
});

test.each(
  [
    [serialize([meshData(0)]), 1, /^s.xml:2:\d+: there is no shape_index 1/],
    [serialize([meshData(0)], 5), 0, /^m.serialized: this is not a serialized mesh/],
    [serialize([meshData(0)]).subarray(0, 30), 0, /^m.serialized: mesh 0 is damaged or cut short/],
    [serialize([meshData(0, { indices: [0, 1, 3] })]), 0, /mesh 0 is damaged/],
    [serialize([meshData(Number.NaN)]), 0, /not a finite number/],
    [serialize([Buffer.concat([meshData(0), Buffer.alloc(2 ** 24)])]), 0, /mesh 0 is damaged/],
    [serialize([meshData(0, { counts: [3, 2e7] })]), 0, /more than 10,000,000 triangles/, 'LimitError'],
    [serialize([meshData(0, { counts: [1e9, 1] })]), 0, /once unpacked, its meshes are over 1024 MB/, 'LimitError'],
  ].map(([bytes, index, message, kind]) => ({ bytes, index, message, kind })),
)('a bad file gives $message', async ({ bytes, index, message, kind }) => {
  expect(await problemsOf(readMesh(bytes, index), kind)).toEqual([expect.stringMatching(message)]);
});
