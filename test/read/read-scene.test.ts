import { expect, test } from 'vitest';
import { png, problemsOf, QUAD, readBody, readFiles, TRIANGLE_OBJ } from '../support/scene-files.ts';
import { triangleFile } from './gltf/files.ts';

function glowing(strength, { generator = 'Khronos glTF Blender I/O v4.2', lamp = false } = {}) {
  const { json } = triangleFile({
    asset: { version: '2.0', generator },
    materials: [
      { emissiveFactor: [1, 1, 1], extensions: { KHR_materials_emissive_strength: { emissiveStrength: strength } } },
    ],
    extensions: { KHR_lights_punctual: { lights: [{ type: 'point' }] } },
  });
  if (lamp) json.nodes.push({ extensions: { KHR_lights_punctual: { light: 0 } } });
  return { 'm.gltf': JSON.stringify(json) };
}
const MESH = '<mesh src="m.gltf"/>';

test.each([
  ['a faint glow', true, () => readFiles(glowing(0.1, { generator: 'other' }))],
  ['a faint glow from Blender, in a scene', true, () => readBody(MESH, glowing(0.1))],
  ['a bright emitter', false, () => readFiles(glowing(100))],
  ['a faint glow that was given a scale', false, () => readFiles(glowing(0.1), { emissionScale: 1 })],
  [
    'an MTL emitter, which has no unit',
    false,
    () => readFiles({ 'm.obj': `mtllib m.mtl\nusemtl a\n${TRIANGLE_OBJ}`, 'm.mtl': 'newmtl a\nKe 0.1' }),
  ],
])('%s gets the default sky: %s', async (_, isLit, read) => {
  const { lights, warnings } = await read();
  expect(lights.map(({ kind }) => kind)).toEqual(isLit ? ['sky'] : []);
  expect(warnings).toEqual(
    isLit ? [expect.stringMatching(/^m.gltf has no lamps and only faint.*--emission-scale/)] : [],
  );
});

test('a faint glow from elsewhere is all the light of its scene, with a warning until it has a scale', async () => {
  const files = glowing(0.1, { generator: 'other' });
  const { lights, warnings } = await readBody(MESH, files);
  expect([lights, warnings]).toEqual([[], [expect.stringMatching(/^m.gltf has only faint.*<sky>.*emission-scale/)]]);
  expect((await readBody('<mesh src="m.gltf" emission-scale="1"/>', files)).warnings).toEqual([]);
});

test("Blender's lamps beside its emitters get a note, until the emission has a scale", async () => {
  const files = glowing(2, { lamp: true });
  const outcome = ({ materials, warnings }) => [materials[0].emission[0], warnings];
  expect(outcome(await readBody(MESH, files))).toEqual([2, [expect.stringContaining('--emission-scale 683')]]);
  const scaled = '<mesh src="m.gltf" emission-scale="683"/>';
  expect(outcome(await readBody(scaled, files))).toEqual([1366, []]);
  expect(outcome(await readBody(scaled, files, { emissionScale: 10 }))).toEqual([20, []]);
  expect((await readBody(QUAD, {}, { emissionScale: 10 })).warnings).toEqual([
    expect.stringContaining('has no effect'),
  ]);
  await problemsOf(readBody(MESH, files, { emissionScale: -1 }), 'OptionError');
});

test('missing textures make one message, and a flag bakes without them', async () => {
  const map = { index: 0 };
  const { json } = triangleFile({
    materials: [
      {
        pbrMetallicRoughness: { baseColorTexture: map },
        normalTexture: map,
        emissiveTexture: map,
        emissiveFactor: [1, 1, 1],
      },
    ],
    textures: [{ source: 0 }],
    images: [{ uri: 'bark.png' }],
  });
  const files = {
    'm.gltf': JSON.stringify(json),
    'm.obj': `mtllib m.mtl\nusemtl a\n${TRIANGLE_OBJ}usemtl b\nf 1 2 3`,
    'm.mtl': 'newmtl a\nmap_Kd wall.png\nmap_d wall.png\nnewmtl b\nKe 5\nmap_Ke bark.png',
    'wal.png': png([0, 0, 0, 255]),
  };
  const body = `<mesh src="m.obj"/>${MESH}`;
  const list = '2 textures are missing: "wall.png" \\(did you mean "wal.png"\\?\\), "bark.png"';
  expect(await problemsOf(readBody(body, files))).toEqual([
    expect.stringMatching(`^m.mtl:2:1: ${list};.*--skip-missing-textures$`),
  ]);
  const { materials, warnings } = await readBody(body, files, { skipMissingTextures: true });
  expect(warnings).toContainEqual(expect.stringMatching(list));
  expect(materials).toMatchObject(Array(3).fill({ color: [0.8, 0.8, 0.8], emission: [0, 0, 0], texture: undefined }));
});
