import { EXTMeshoptCompression, KHRDracoMeshCompression } from '@gltf-transform/extensions';
import { describe, expect, it } from 'vitest';
import { meshArea } from '../../../dist/model/geometry/mesh.js';
import { cross, subtract, vectorAt } from '../../../dist/model/geometry/vector.js';
import { addAccessor, addView, read, rounded, triangleFile } from './files.ts';
import { glbOf } from './samples.ts';

const QUARTER_TURN_ABOUT_Y = [0, Math.SQRT1_2, 0, Math.SQRT1_2];

function faceNormals({ positions, indices }) {
  return Array.from({ length: indices.length / 3 }, (_, face) => {
    const [a, b, c] = [0, 1, 2].map((corner) => vectorAt(positions, indices[face * 3 + corner]));
    return rounded(cross(subtract(b, a), subtract(c, a)).map(Math.sign));
  });
}

describe('glTF nodes', () => {
  it('places a mesh through its ancestors, and lists their names', async () => {
    const { json } = triangleFile({
      materials: [{ name: 'Oak' }],
      nodes: [
        { name: 'Desk', mesh: 0, matrix: [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 1, 0, 0, 1] },
        { name: 'Room', children: [0], rotation: QUARTER_TURN_ABOUT_Y, translation: [500_000.001, 0, 0] },
      ],
    });
    json.meshes[0].name = 'Top';
    const { parts, meshes } = await read(json);
    expect(parts).toMatchObject([
      { names: { node: 'Desk', mesh: 'Top' }, aliases: ['Room', 'Desk', 'Top', 'Oak'], triangles: 1 },
    ]);
    expect(rounded(meshes[0].positions)).toEqual([500_000.001, 0, -1, 500_000.001, 0, -3, 500_000.001, 2, -1]);
  });

  it('reads only the default scene, without hidden nodes', async () => {
    const hidden = { mesh: 0, children: [3], extensions: { KHR_node_visibility: { visible: false } } };
    const nodes = [{ name: 'other', mesh: 0 }, { name: 'shown', mesh: 0 }, hidden, { mesh: 0 }];
    const { json } = triangleFile({ nodes, scene: 1, scenes: [{ nodes: [0] }, { nodes: [1, 2] }] });
    expect((await read(json)).parts.map(({ names }) => names.node)).toEqual(['shown']);
  });

  it('keeps fronts as fronts under a negative scale', async () => {
    const { json, set } = triangleFile({ nodes: [{ mesh: 0, scale: [1, 1, -3] }] });
    set('NORMAL', 'VEC3', [0, 0, 1, 0, 0, 1, 0, 0, 1]);
    const [mesh] = (await read(json)).meshes;
    expect(faceNormals(mesh)).toEqual([[0, 0, -1]]);
    expect(rounded(mesh.normals.slice(0, 3))).toEqual([0, 0, -1]);
  });

  it('gives each GPU instance its own number, shared by its primitives', async () => {
    const { json, primitive } = triangleFile();
    json.meshes[0].primitives.push(primitive);
    const attributes = { TRANSLATION: addAccessor(json, 'VEC3', [0, 0, 0, 0, 0, 5]) };
    json.nodes = [{ mesh: 0, scale: [2, 2, 2], extensions: { EXT_mesh_gpu_instancing: { attributes } } }, { mesh: 0 }];
    const { parts, meshes } = await read(json);
    expect(parts.map(({ instance }) => instance)).toEqual([0, 0, 1, 1, 2, 2]);
    expect(meshes.map(({ positions }) => positions[2])).toEqual([0, 0, 0, 0, 10, 10]);
  });

  it("mixes in morph targets by the node's weights, or else the mesh's", async () => {
    const { json, primitive } = triangleFile({ nodes: [{ mesh: 0 }, { mesh: 0, weights: [1] }] });
    primitive.targets = [{ POSITION: addAccessor(json, 'VEC3', [0, 0, 4, 0, 0, 0, 0, 0, 0]) }];
    json.meshes[0].weights = [0.25];
    expect((await read(json)).meshes.map(({ positions }) => positions[2])).toEqual([1, 4]);
  });

  it('poses a skin by its joints alone', async () => {
    const nodes = [
      { mesh: 0, skin: 0, translation: [9, 9, 9] },
      { translation: [0, 0, 2] },
      { translation: [0, 1, 4] },
    ];
    const { json, set } = triangleFile({ nodes });
    const bind = (y) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, y, 0, 1];
    json.skins = [{ joints: [1, 2], inverseBindMatrices: addAccessor(json, 'MAT4', [...bind(0), ...bind(-1)]) }];
    set('JOINTS_0', 'VEC4', Uint8Array.of(0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0));
    set('WEIGHTS_0', 'VEC4', [1, 0, 0, 0, 0.5, 0.5, 0, 0, 1, 0, 0, 0]);
    expect(rounded((await read(json)).meshes[0].positions)).toEqual([0, 0, 2, 1, 0, 3, 0, 1, 4]);
  });
});

describe('glTF primitives', () => {
  it.each([
    ['strip', 5, [0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0]],
    ['fan', 6, [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0]],
  ])('turns a %s into triangles that all face one way', async (_, mode, positions) => {
    const { json, primitive, set } = triangleFile();
    set('POSITION', 'VEC3', positions);
    primitive.mode = mode;
    const [mesh] = (await read(json)).meshes;
    expect(faceNormals(mesh)).toEqual([
      [0, 0, 1],
      [0, 0, 1],
    ]);
    expect(meshArea(mesh)).toBe(1);
  });

  it('lights no points or lines, and says so once', async () => {
    const { json, primitive } = triangleFile();
    json.meshes[0].primitives.push({ ...primitive, mode: 0 }, { ...primitive, mode: 3 });
    const { parts, warnings } = await read(json);
    expect(parts).toHaveLength(1);
    expect(warnings).toEqual([expect.stringContaining('points and lines')]);
  });

  it('reads interleaved attributes', async () => {
    const { json, primitive } = triangleFile();
    const bufferView = addView(json, Float32Array.of(0, 0, 0, 1, 2, 1, 0, 0, 3, 4, 0, 5, 0, 5, 6));
    json.bufferViews[bufferView].byteStride = 20;
    json.accessors[0].bufferView = bufferView;
    primitive.attributes.TEXCOORD_0 = json.accessors.push({ ...json.accessors[0], type: 'VEC2', byteOffset: 12 }) - 1;
    const [mesh] = (await read(json)).meshes;
    expect([meshArea(mesh), ...mesh.uvSets[0]]).toEqual([2.5, 1, 2, 3, 4, 5, 6]);
  });

  it('reads sparse and quantized accessors', async () => {
    const { json, set } = triangleFile();
    const indices = { bufferView: addView(json, Uint8Array.of(2)), componentType: 5121 };
    json.accessors[0].sparse = { count: 1, indices, values: { bufferView: addView(json, Float32Array.of(0, 7, 0)) } };
    set('TEXCOORD_0', 'VEC2', Int16Array.of(0, 32_767, -32_768, 0, 0, 0), { normalized: true });
    const [mesh] = (await read(json)).meshes;
    expect(mesh.positions[7]).toBe(7);
    expect([...mesh.uvSets[0]]).toEqual([0, 1, -1, 0, 0, 0]);
  });

  it('shows vertex colours as they are when there is no material', async () => {
    const { json, set } = triangleFile();
    set('COLOR_0', 'VEC3', [1, 0, 0, 0, 2, 0, 0, 0, 0.5]);
    const { materials, parts, meshes } = await read(json);
    expect([...meshes[0].colors]).toEqual([1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 0.5, 1]);
    expect(materials[parts[0].material].color).toEqual([1, 1, 1]);
  });

  it('mends normals that are zero, NaN or too long', async () => {
    const { json, set } = triangleFile();
    set('NORMAL', 'VEC3', [0, 0, 0, Number.NaN, Number.NaN, Number.NaN, 0, 0, 3]);
    expect([...(await read(json)).meshes[0].normals]).toEqual([0, 0, 1, 0, 0, 1, 0, 0, 1]);
  });

  it.each([KHRDracoMeshCompression, EXTMeshoptCompression].map((each) => [each.EXTENSION_NAME, each]))(
    'reads a GLB with %s',
    async (name, Extension) => {
      const { json, primitive } = triangleFile({ scenes: [{ nodes: [0] }] });
      primitive.indices = addAccessor(json, 'SCALAR', Uint16Array.of(0, 1, 2));
      const glb = await glbOf(json, Extension);
      expect(glb.includes(`"extensions":{"${name}"`)).toBe(true);
      const [mesh] = (await read(glb)).meshes;
      expect(meshArea(mesh)).toBeCloseTo(0.5, 3);
      expect(faceNormals(mesh)).toEqual([[0, 0, 1]]);
    },
  );
});

describe('glTF lights and cameras', () => {
  it('reads punctual lights in candela and lux, whatever their scale', async () => {
    const lights = [
      { type: 'point', name: 'Bulb', color: [1, 0.5, 0], intensity: 40, range: 3 },
      { type: 'spot', spot: {} },
      { type: 'directional', intensity: 120_000 },
    ];
    const place = { translation: [1, 2, 3], rotation: QUARTER_TURN_ABOUT_Y, scale: [5, 5, 5] };
    const nodes = lights.map((_, light) => ({ ...place, extensions: { KHR_lights_punctual: { light } } }));
    const model = await read(triangleFile({ nodes, extensions: { KHR_lights_punctual: { lights } } }).json);
    expect(model.lights).toMatchObject([
      { kind: 'point', id: 'Bulb', position: [1, 2, 3], intensity: [40, 20, 0], range: 3 },
      { kind: 'spot', intensity: [1, 1, 1], innerAngle: 0, outerAngle: 45 },
      { kind: 'sun', irradiance: [120_000, 120_000, 120_000] },
    ]);
    expect(rounded(model.lights[2].direction)).toEqual([-1, 0, 0]);
    expect(model.warnings).toEqual([]);
  });

  it('reads perspective cameras, and notes the others', async () => {
    const cameras = [{ perspective: { yfov: Math.PI / 2, aspectRatio: 2 } }, { orthographic: {} }];
    const nodes = [{ name: 'Eye', camera: 0, translation: [0, 1, 5] }, { camera: 1 }];
    const model = await read(triangleFile({ nodes, cameras }).json);
    expect(model.cameras).toMatchObject([
      { id: 'Eye', position: [0, 1, 5], lookAt: [0, 1, 4], up: [0, 1, 0], fov: 90, width: 800, height: 400 },
    ]);
    expect(model.warnings).toEqual([expect.stringContaining('orthographic')]);
  });
});
