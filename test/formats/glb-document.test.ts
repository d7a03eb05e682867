import { NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import { describe, expect, it } from 'vitest';
import { decodeSceneGlb } from '../../dist/formats/glb/decode.js';
import { encodeSceneGlb } from '../../dist/formats/glb/encode.js';
import { bake, InputError, readScene, relight } from '../../dist/index.js';
import { transformPoint } from '../../dist/model/geometry/transform.js';
import { add, cross, dot, normalize, subtract, vectorAt } from '../../dist/model/geometry/vector.js';
import { fromMatrix } from '../../dist/read/gltf/nodes.js';
import { addAccessor, triangleFile } from '../read/gltf/files.ts';
import { fixtureBake } from '../support/bake-fixture.ts';
import { bakeBody, level, readings, trianglesOf } from '../support/baking.ts';
import { doorFile, TURN } from '../support/door.ts';
import { glbJson, validationErrors } from '../support/gltf.ts';
import { near, writeFiles } from '../support/scene-files.ts';

const QUICK = { quality: 'draft', texelSize: 0.25, threads: 1 };
const SUN = '<sun direction="0 -1 0" irradiance="100"/>';
const FLOOR = level([-6, 6], -0.5, [-6, 6], 'id="floor"');

const bakeWith = (body, json) => bakeBody(body, QUICK, { 'm.gltf': JSON.stringify(json) });

/** The lightmapped triangles of a GLB in world space, as another library reads them, with their normals. */
function* litTriangles(root) {
  for (const node of root.listNodes()) {
    const world = fromMatrix(node.getWorldMatrix());
    const mirrored = dot(cross(world[0], world[1]), world[2]) < 0;
    for (const primitive of node.getMesh()?.listPrimitives() ?? []) {
      if (primitive.getExtras().atlas === undefined) continue;
      const [indices, positions, normals, uvs] = [
        primitive.getIndices(),
        ...['POSITION', 'NORMAL', 'TEXCOORD_1'].map((name) => primitive.getAttribute(name)),
      ].map((accessor) => accessor.getArray());
      for (let i = 0; i < indices.length; i += 3) {
        const ids = [indices[i], indices[mirrored ? i + 2 : i + 1], indices[mirrored ? i + 1 : i + 2]];
        const [a, b, c] = [0, 1, 2].map((k) => vectorAt(positions, indices[i + k]));
        yield {
          corners: ids.map((vertex) => transformPoint(world, vectorAt(positions, vertex))),
          uvs: ids.map((vertex) => [uvs[2 * vertex], uvs[2 * vertex + 1]]),
          facing: dot(vectorAt(normals, ids[0]), normalize(cross(subtract(b, a), subtract(c, a)))),
        };
      }
    }
  }
}

/** Writes scene.glb, and checks that it is valid, that it shows what was baked, and that it is read back whole. */
async function write(result, { posed = false } = {}) {
  const bytes = await encodeSceneGlb(result);
  expect(await validationErrors(bytes)).toEqual([]);
  const root = (await new NodeIO().registerExtensions(ALL_EXTENSIONS).readBinary(new Uint8Array(bytes))).getRoot();
  const stored = { ...result, ...(await decodeSceneGlb(bytes)) };
  const byUvs = ({ uvs }) => String(uvs.map(String).sort());
  const baked = new Map([...trianglesOf(result)].map((triangle) => [byUvs(triangle), triangle]));
  for (const read of [[...trianglesOf(stored)], ...(posed ? [] : [[...litTriangles(root)]])]) {
    expect(read).toHaveLength(baked.size);
    for (const triangle of read) {
      const { corners, uvs } = baked.get(byUvs(triangle));
      const first = uvs.map(String).indexOf(String(triangle.uvs[0]));
      const gaps = triangle.corners.flatMap((corner, k) => subtract(corner, corners[(first + k) % 3]));
      expect(Math.max(...gaps.map(Math.abs))).toBeLessThan(1e-5);
      expect(triangle.facing ?? 1).toBeGreaterThan(0.5);
    }
  }
  const cornersOf = ({ mesh }) => [...mesh.indices].flatMap((vertex) => vectorAt(mesh.positions, vertex));
  expect(stored.dynamic.map(cornersOf)).toEqual(result.dynamic.map((surface) => near(cornersOf(surface), 4)));
  expect(Buffer.compare(await encodeSceneGlb(stored), bytes)).toBe(0);
  const json = glbJson(bytes);
  const named = (name) => json.nodes.filter((node) => node.name === name);
  const primitivesOf = (name) => named(name).flatMap(({ mesh }) => json.meshes[mesh]?.primitives ?? []);
  return { json, root, stored, named, primitivesOf };
}

describe('a glTF file that is baked alone', () => {
  it('comes back with every node, parent, pivot, extra, animation and credit', async () => {
    const source = doorFile();
    const result = await bake(writeFiles({ 'door.gltf': JSON.stringify(source) }), QUICK);
    const { json, root, primitivesOf } = await write(result);
    const essence = ({ mesh, extras: { atlases, ...extras } = {}, ...node }) => ({ ...node, extras });
    expect(json.nodes.map(essence)).toEqual(source.nodes.map(essence));
    expect(json).toMatchObject({ scenes: source.scenes, extras: source.extras, cameras: source.cameras });
    expect(json.asset).toEqual({ ...source.asset, generator: 'Kiln' });
    const [channel] = root.listAnimations()[0].listChannels();
    expect([channel.getTargetNode().getName(), channel.getTargetPath()]).toEqual(['Hinge', 'rotation']);
    expect([...channel.getSampler().getOutput().getArray()]).toEqual(near([0, 0, 0, 1, ...TURN]));

    expect(result.dynamic.map(({ id }) => id)).toEqual(['Door']);
    const [door] = primitivesOf('Door');
    expect(door.extras).toEqual({ sound: 'creak', kiln: expect.objectContaining({ surface: 'Door', dynamic: true }) });
    expect(Object.keys(door.attributes).sort()).toEqual(['NORMAL', 'POSITION']);
    expect(json.materials[door.material]).toMatchObject({ name: 'Oak', doubleSided: true });
    expect(primitivesOf('Floor')[0].extras.atlas).toBe(0);
  });

  it('keeps material variants, spare attributes, lines and hidden meshes, and names what it cannot keep', async () => {
    const {
      json: source,
      primitive,
      set,
    } = triangleFile({
      extensionsUsed: ['KHR_materials_variants', 'KHR_node_visibility', 'ACME_audio', 'KHR_xmp_json_ld'],
      extensions: {
        KHR_materials_variants: { variants: [{ name: 'spare' }, { name: 'red' }] },
        KHR_xmp_json_ld: { packets: [{ '@context': { dc: 'http://purl.org/dc/elements/1.1/' }, 'dc:rights': 'CC0' }] },
      },
      scenes: [{ nodes: [0, 1] }, { nodes: [2] }],
      materials: [{ name: 'Plain' }, { name: 'Red', pbrMetallicRoughness: { baseColorFactor: [1, 0, 0, 1] } }],
      nodes: [
        { name: 'Shown', mesh: 0 },
        { name: 'Hidden', mesh: 0, extensions: { KHR_node_visibility: { visible: false } } },
        { name: 'Elsewhere', mesh: 0 },
      ],
    });
    source.asset.extensions = source.meshes[0].extensions = { KHR_xmp_json_ld: { packet: 0 } };
    set('_HEAT', 'SCALAR', [0, 1, 0]);
    source.meshes[0].primitives.push({ ...primitive, mode: 3 });
    primitive.extensions = { KHR_materials_variants: { mappings: [{ material: 1, variants: [1] }] } };
    const result = await bakeWith(`<mesh src="m.gltf"/>${SUN}`, source);
    expect(result.warnings.join()).toMatch(/cannot keep ACME_audio, KHR_xmp_json_ld on meshes.*of its 2 scenes/);
    const { json, root, named, primitivesOf } = await write(result);
    expect([json.asset.extensions, json.extensions.KHR_xmp_json_ld]).toEqual([
      source.asset.extensions,
      source.extensions.KHR_xmp_json_ld,
    ]);
    const [lit] = root.listNodes()[0].getMesh().listPrimitives();
    const [mapping] = lit.getExtension('KHR_materials_variants').listMappings();
    expect([mapping.getMaterial().getName(), mapping.listVariants()[0].getName()]).toEqual(['Red', 'red']);
    expect(lit.getAttribute('_HEAT').getArray()).toEqual(
      lit
        .getAttribute('POSITION')
        .getArray()
        .filter((_, i) => i % 3 === 0),
    );
    expect(primitivesOf('Shown').map(({ mode }) => mode)).toEqual([undefined, 3]);
    expect(primitivesOf('Hidden').map(({ extras }) => extras.kiln.dynamic)).toEqual([true, true]);
    expect(named('Hidden')[0].extensions).toEqual({ KHR_node_visibility: { visible: false } });
  });
});

describe('skins and morph targets', () => {
  function puppet() {
    const nodes = [
      { name: 'Body', mesh: 0, skin: 0, weights: [0.5] },
      { name: 'Bone', translation: [0, 0, 2] },
    ];
    const { json, primitive, set } = triangleFile({ nodes, skins: [{ joints: [1] }] });
    set('JOINTS_0', 'VEC4', new Uint8Array(12));
    set('WEIGHTS_0', 'VEC4', [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0]);
    primitive.targets = [{ POSITION: addAccessor(json, 'VEC3', [0, 0, 0, 2, 0, 0, 0, 0, 0]) }];
    json.meshes[0].extras = { targetNames: ['Stretch'] };
    const samplers = [{ input: addAccessor(json, 'SCALAR', [0, 1]), output: addAccessor(json, 'SCALAR', [0, 1]) }];
    json.animations = [{ samplers, channels: [{ sampler: 0, target: { node: 0, path: 'weights' } }] }];
    return json;
  }

  it.each(['', 'dynamic="false"'])('stay with each placement (%s)', async (choice) => {
    const placements = [1, -3].map((x) => `<mesh src="m.gltf" translate="${x} 0 0" ${choice}/>`).join('');
    const result = await bakeWith(FLOOR + placements + SUN, puppet());
    expect(result.dynamic).toHaveLength(choice ? 0 : 2);
    const { root } = await write(result, { posed: true });
    const bodies = root.listNodes().filter((node) => node.getName() === 'Body');
    expect(bodies.map((body) => body.getSkin().listJoints()[0].getWorldTranslation())).toEqual([
      [1, 0, 2],
      [-3, 0, 2],
    ]);
    expect(root.listAnimations().map((each) => bodies.indexOf(each.listChannels()[0].getTargetNode()))).toEqual([0, 1]);
    const [primitive] = bodies[1].getMesh().listPrimitives();
    const [target] = primitive.listTargets();
    expect([target.getName(), ...bodies[1].getWeights()]).toEqual(['Stretch', 0.5]);
    const xs = (owner) =>
      owner
        .getAttribute('POSITION')
        .getArray()
        .filter((_, i) => i % 3 === 0);
    expect(xs(target)).toEqual(xs(primitive).map((x) => 2 * x));
  });

  it('leave no trace on a node whose mesh is skipped', async () => {
    const { json } = await write(
      await bakeWith(`${FLOOR}<mesh src="m.gltf"><part name="Body" skip="true"/></mesh>`, puppet()),
    );
    expect([json.nodes[0], json.animations]).toEqual([{ name: 'Body' }, undefined]);
  });
});

describe('a scene file', () => {
  const TETRAHEDRON = 'v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n';

  it('gives copies of a mesh the same accessors but for their lightmap UVs, mirrored or not', async () => {
    const copies = ['', 'rotate="10 77 20"', 'scale="-1 1 1"', 'rotate="0 200 0" scale="1.5"'];
    const body = copies.map((copy, i) => `<mesh src="t.obj" ${copy} translate="${3 * i - 5} 1 0"/>`).join('');
    const { json } = await write(await bakeBody(body + SUN, QUICK, { 't.obj': TETRAHEDRON }));
    const primitives = json.meshes.flatMap((mesh) => mesh.primitives);
    const distinct = (pick) => new Set(primitives.map(pick)).size;
    expect(distinct(({ attributes, indices }) => `${attributes.POSITION} ${attributes.NORMAL} ${indices}`)).toBe(1);
    expect(distinct(({ attributes }) => attributes.TEXCOORD_1)).toBe(4);
  });

  it('shares the whole triangles of a copy that is cut', async () => {
    const domes = [0.6, 3, 6].map((y) => `<sphere radius="1" center="0 ${y} 0" material="skin"/>`).join('');
    const body = `<material id="skin" two-sided="true"/>${FLOOR.replaceAll('-0.5', '0')}${domes}${SUN}`;
    const result = await bakeBody(`${body}<point-light position="0 0.6 0" intensity="1"/>`, QUICK);
    const { primitivesOf } = await write(result);
    const fronts = ['sphere', 'sphere-2', 'sphere-3'].flatMap(primitivesOf).filter(({ extras }) => !extras.kiln.back);
    expect(fronts.map(({ attributes }) => attributes.POSITION === fronts[0].attributes.POSITION)).toEqual([
      true,
      false,
      true,
      true,
    ]);
  });

  it('keeps its groups and pivots, through cuts, backs, mirrors and shear', async () => {
    const body = `<material id="leaf" two-sided="true"/>
      <group id="wing" rotate="0 30 0" translate="1 0 0" scale="1 1 -1">
        ${level([-4, 4], 0, [-4, 4], 'id="ground"')}<room id="hut" min="-1 -0.3 -1" max="1 2 1" material="leaf"/>
        <group id="hinge" translate="3 0 0"><box id="lid" min="0" max="0.5" dynamic="true"/></group>
      </group>
      <group scale="2 1 1"><box id="sheared" min="0" max="1" rotate="0 45 0" translate="0 3 0"/></group>
      <point-light position="1 1 0" intensity="5"/>${SUN}`;
    const result = await bakeBody(body, QUICK);
    expect(result.surfaces[0].meshes[0].blends).toBeDefined();
    const { root } = await write(result);
    const parentOf = (name) =>
      root
        .listNodes()
        .find((node) => node.getName() === name)
        .getParentNode();
    expect(['ground', 'lid', 'hinge'].map((name) => parentOf(name).getName())).toEqual(['wing', 'hinge', 'wing']);
    expect(parentOf('lid').getTranslation()).toEqual([3, 0, 0]);
  });

  it('keeps detail far from the origin, and follows a mesh that a program has changed', async () => {
    const body = `<group id="far"><box min="500000.001 0 0" max="500001.002 1 1"/><box min="0" max="1" translate="500003 0 0"/></group>${SUN}`;
    const scene = await readScene(writeFiles({ 'scene.xml': `<scene>${body}</scene>` }), QUICK);
    const { positions } = scene.surfaces[1].mesh;
    positions.set(add(vectorAt(positions, 0), [-0.25, 0, 0]));
    await write(await bake(scene, QUICK));
  });

  it('joins the credits of several files', async () => {
    const files = Object.fromEntries(
      ['Ann', 'Bo'].map((name) => {
        const { json } = triangleFile({ asset: { version: '2.0', copyright: name, extras: { author: name } } });
        return [`${name}.gltf`, JSON.stringify(json)];
      }),
    );
    const { json } = await write(
      await bakeBody('<mesh src="Ann.gltf"/><mesh src="Bo.gltf" translate="2"/>', QUICK, files),
    );
    expect(json.asset.copyright).toBe('Ann; Bo');
    expect(json.asset.extras.sources[1]).toEqual({ file: 'Bo.gltf', extras: { author: 'Bo' } });
  });

  it('takes no shadow or light from what is dynamic', async () => {
    const body = `${FLOOR}<material id="glow" emission="900"/><box min="-2 1 -2" max="2 2 2" material="glow" dynamic="true"/>`;
    const result = await bakeBody(`${body}${SUN}<sensor position="0 0 0"/>`, QUICK);
    expect(readings(result)[0]).toBeCloseTo(100, 3);
  });

  it('leaves a live light on its own node, through a relight', async () => {
    const lamp = (name, x) => ({ name, translation: [x, 2, 0], extensions: { KHR_lights_punctual: { light: 0 } } });
    const { json: source } = triangleFile({
      nodes: [{ mesh: 0 }, lamp('Baked', 0), lamp('Torch', 1)],
      extensions: { KHR_lights_punctual: { lights: [{ type: 'point', intensity: 8, range: 9 }] } },
    });
    const result = await bakeWith(
      '<mesh src="m.gltf"><part name="Torch" direct="false" light-group="fire"/></mesh>',
      source,
    );
    const { stored } = await write(result);
    const json = glbJson(await encodeSceneGlb(relight({ ...result, document: stored.document }, { fire: 2 })));
    expect(json.nodes.map(({ extensions }) => extensions)).toEqual([undefined, undefined, source.nodes[2].extensions]);
    expect(json.extensions.KHR_lights_punctual.lights).toMatchObject([{ name: 'Torch', intensity: 16, range: 9 }]);
  });
});

it('refuses a damaged document while it is read, or else can write it', async () => {
  const paths = (value, path) =>
    Object.entries(value).flatMap(([key, child]) => [
      [...path, key],
      ...(typeof child === 'object' && key !== 'extras' ? paths(child, [...path, key]) : []),
    ]);
  const whole = { ...doorFile(), skins: [{ joints: [2], skeleton: 2 }] };
  const { buffers, bufferViews, accessors, materials, ...tree } = whole;
  const failures = [];
  for (const [turn, path] of paths(tree, []).entries()) {
    for (const junk of [null, [-1, 'x', 1e30][turn % 3], [[], {}][turn % 2]]) {
      const json = structuredClone(whole);
      path.slice(0, -1).reduce((owner, key) => owner[key], json)[path.at(-1)] = junk;
      try {
        const scene = await readScene(writeFiles({ 'm.gltf': JSON.stringify(json) })).catch((error) => {
          if (!(error instanceof InputError)) throw error;
        });
        if (!scene) continue;
        const dynamic = [...scene.surfaces, ...scene.dynamic];
        await decodeSceneGlb(
          await encodeSceneGlb({ ...fixtureBake(), ...scene, settings: { tileSize: 1 }, surfaces: [], dynamic }),
        );
      } catch (error) {
        failures.push(`${path.join('.')} = ${JSON.stringify(junk)}: ${error.message} ${error.cause?.message}`);
      }
    }
  }
  expect(failures).toEqual([]);
});
