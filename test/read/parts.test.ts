import { describe, expect, it } from 'vitest';
import { createBox } from '../../dist/model/geometry/shapes.js';
import { doorFile } from '../support/door.ts';
import { problemsOf, readBody } from '../support/scene-files.ts';
import { addAccessor, triangleFile } from './gltf/files.ts';

const read = (json, inside = '', more = '') =>
  readBody(`<mesh src="m.gltf">${inside}</mesh>${more}`, { 'm.gltf': JSON.stringify(json) });
const idsOf = (surfaces) => surfaces.map(({ id }) => id);

describe('what is dynamic', () => {
  it('is what the file moves, unless a part says otherwise', async () => {
    expect(idsOf((await read(doorFile())).dynamic)).toEqual(['Door']);
    const parts = '<part name="Hinge" dynamic="false"/><part name="Floor" dynamic="true"/>';
    expect(idsOf((await read(doorFile(), parts)).dynamic)).toEqual(['Floor']);
  });

  it('is not a hall on a turntable, though its door is', async () => {
    const json = doorFile();
    json.animations[0].channels.push({ sampler: 0, target: { node: 0, path: 'rotation' } });
    const { dynamic, warnings } = await read(json);
    expect(idsOf(dynamic)).toEqual(['Door']);
    expect(warnings).toEqual([expect.stringContaining('Most of the scene is animated')]);
    expect(idsOf((await read(json, '', '<box min="0" max="10"/>')).dynamic)).toEqual(['Floor', 'Door']);
  });

  it.each([
    [1.01, ['Shell']],
    [3, []],
  ])('is an outline, and not a dark room (a shell %d times the size of its model)', async (size, dynamic) => {
    const { json, primitive, set } = triangleFile({
      materials: [{}, { pbrMetallicRoughness: { baseColorFactor: [0, 0, 0, 1] } }],
      nodes: [{ mesh: 0 }, { name: 'Shell', mesh: 1, scale: [size, size, size] }],
    });
    const { positions, indices } = createBox({ min: [-1, -1, -1], max: [1, 1, 1] }, 'outward');
    set('POSITION', 'VEC3', [...positions]);
    primitive.indices = addAccessor(json, 'SCALAR', Uint16Array.from(indices));
    const reversed = addAccessor(json, 'SCALAR', Uint16Array.from(indices).reverse());
    json.meshes.push({ primitives: [{ ...primitive, indices: reversed, material: 1 }] });
    expect(idsOf((await read(json)).dynamic)).toEqual(dynamic);
  });

  it('cannot be everything', async () => {
    expect(await problemsOf(readBody('<box min="0" max="1" dynamic="true"/>'))).toEqual([
      expect.stringContaining('not dynamic'),
    ]);
  });

  it('names the place of a broken animation', async () => {
    const json = doorFile();
    json.animations[0].channels[1].target.node = 77;
    expect(await problemsOf(read(json))).toEqual([
      expect.stringContaining('animations[0].channels[1].target.node: this index is 77'),
    ]);
  });
});

describe("a node's extras.kiln", () => {
  it('sets it and all below it, in either spelling, and yields to the scene', async () => {
    const json = doorFile();
    json.nodes[0].extras = { kiln: { texelScale: 2, dynamic: 0, material: 'Oak' } };
    json.nodes[3].extras = { 'kiln.lightmap': 'false', 'kiln.texel_scale': 3, 'kiln.dinamic': 1 };
    const { surfaces, materials, warnings } = await read(json, '<part name="Floor" texel-scale="5"/>');
    expect(surfaces).toMatchObject([
      { texelScale: 5, lightmap: true },
      { texelScale: 3, lightmap: false },
    ]);
    expect(idsOf(materials)).toEqual(['Oak']);
    expect(warnings).toEqual([expect.stringMatching(/nodes\[3\].extras.kiln has no setting "dinamic".*"dynamic"/)]);
  });

  it('is refused, with its place, if a value makes no sense', async () => {
    const json = doorFile();
    json.nodes[1].extras = { kiln: { 'texel-scale': -1 } };
    expect(await problemsOf(read(json))).toEqual([expect.stringContaining('nodes[1].extras.kiln.texel-scale: "-1"')]);
  });
});

it('a part changes lights by the names of their nodes, and groups emitters', async () => {
  const lamp = (name, light, extras) => ({ name, extras, extensions: { KHR_lights_punctual: { light } } });
  const { json } = triangleFile({
    materials: [{ name: 'Glow', emissiveFactor: [1, 1, 1] }],
    nodes: [{ mesh: 0 }, lamp('Bulb.1', 0), lamp('Bulb.2', 0), lamp('Noon', 1, { kiln: { angle: 2 } })],
    extensions: { KHR_lights_punctual: { lights: [{ type: 'point' }, { type: 'directional' }] } },
  });
  const parts = `<part name="Bulb*" radius="0.1" light-group="lamps" direct="false"/><part name="Bulb.1" skip="true"/>
    <part name="Glow" light-group="signs"/>`;
  const { lights, materials } = await read(json, parts);
  expect(lights).toMatchObject([
    { id: 'Bulb.2', radius: 0.1, group: 'lamps', direct: false },
    { id: 'Noon', angle: 2, direct: true },
  ]);
  expect(materials[0].group).toBe('signs');
});
