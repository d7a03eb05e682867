import { NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { decodeSceneGlb } from '../../dist/formats/glb/decode.js';
import { encodeSceneGlb } from '../../dist/formats/glb/encode.js';
import { InputError } from '../../dist/model/errors.js';
import { decodeTextureImage } from '../../dist/read/images/texture-image.js';
import { fixtureBake, fixtureCamera, ROOM } from '../support/bake-fixture.ts';
import { glbJson, validationErrors } from '../support/gltf.ts';
import { pngOf } from '../support/png.ts';

const png = pngOf([
  [
    [255, 0, 0, 255],
    [0, 255, 0, 0],
  ],
]);
const image = await decodeTextureImage(png, 'two.png', { file: 'two.png' });
const webp = await decodeTextureImage(await sharp(png).webp().toBuffer(), 'two.webp', { file: 'two.webp' });
const texture = (fields) => ({
  image,
  uvSet: 0,
  transform: [1, 0, 0, 1, 0, 0],
  wrapU: 'repeat',
  wrapV: 'clamp',
  ...fields,
});
const quad = (material) => fixtureBake({ quads: [{ ...ROOM[0], material }] });

/** Encodes a bake, checks that it is valid and decodes to the same, and reads it with another library. */
async function write(bake) {
  const bytes = await encodeSceneGlb(bake);
  expect(await validationErrors(bytes)).toEqual([]);
  const surfaces = bake.surfaces.map(({ firstTile, tileCount, ...surface }) => surface);
  const decoded = await decodeSceneGlb(bytes);
  expect({ ...decoded, document: undefined }).toEqual({ origin: bake.origin, materials: bake.materials, surfaces });
  expect(Buffer.compare(await encodeSceneGlb({ ...bake, ...decoded }), bytes)).toBe(0);
  const root = (await new NodeIO().registerExtensions(ALL_EXTENSIONS).readBinary(new Uint8Array(bytes))).getRoot();
  return { root, json: glbJson(bytes), primitives: root.listMeshes().flatMap((mesh) => mesh.listPrimitives()) };
}

describe('scene.glb', () => {
  it('holds lightmap UVs in TEXCOORD_1, with the atlas in extras, and a surface that has no source at the origin', async () => {
    const bake = fixtureBake({ origin: [500_000.125, 0, -3] });
    bake.surfaces[1].names = { node: 'Wall', mesh: 'Plane.001' };
    bake.surfaces[1].meshes[0].atlas = 2;
    bake.surfaces[2].meshes[0].uvSets = [];
    bake.surfaces[3].meshes = [];
    const { root, primitives } = await write(bake);
    const wall = root.listNodes().find((node) => node.getName() === 'Wall');
    expect(wall.getWorldTranslation()).toEqual(bake.origin);
    expect(wall.getExtras().atlases).toEqual([2]);
    expect(wall.getMesh().getName()).toBe('Plane.001');
    expect(primitives.map((primitive) => primitive.getExtras().atlas)).toEqual([0, 2, 0, 0, 0]);
    expect(primitives[1].getAttribute('TEXCOORD_1').getArray()).toEqual(bake.surfaces[1].meshes[0].lightmapUvs);
  });

  it('gives a surface without a lightmap neither TEXCOORD_1 nor an atlas', async () => {
    const bake = quad();
    bake.surfaces[0].lightmap = false;
    const [primitive] = (await write(bake)).primitives;
    expect(primitive.listSemantics()).not.toContain('TEXCOORD_1');
    expect(primitive.getExtras().atlas).toBeUndefined();
  });

  it.each([true, false])('moves a second texture UV set to TEXCOORD_2 (lightmap: %s)', async (lightmap) => {
    const bake = quad({
      emission: [1, 1, 1],
      emissionTexture: texture({ uvSet: 1 }),
      texture: texture({ image: webp }),
    });
    const second = Float32Array.of(1, 2, 3, 4, 5, 6, 7, 8);
    bake.surfaces[0].meshes[0].uvSets.push(second);
    bake.surfaces[0].lightmap = lightmap;
    const [primitive] = (await write(bake)).primitives;
    expect(primitive.getMaterial().getEmissiveTextureInfo().getTexCoord()).toBe(2);
    expect(primitive.getAttribute('TEXCOORD_2').getArray()).toEqual(second);
  });

  it('reads a texture at (0, 0) on a mesh without UVs', async () => {
    const bake = quad({ texture: texture() });
    bake.surfaces[0].meshes[0].uvSets = [];
    const [primitive] = (await write(bake)).primitives;
    expect(primitive.getAttribute('TEXCOORD_0').getArray()).toEqual(new Float32Array(8));
  });

  it('stores a shared image once, as the file it was, with each transform', async () => {
    const bake = quad({ texture: texture({ transform: [0, -2, -3, 0, 0.5, 0.25] }), emissionTexture: texture() });
    const { root, json } = await write(bake);
    expect(root.listTextures().map((each) => Buffer.from(each.getImage()))).toEqual([png]);
    const { KHR_texture_transform } = json.materials[0].pbrMetallicRoughness.baseColorTexture.extensions;
    expect(KHR_texture_transform).toEqual({ offset: [0.5, 0.25], rotation: Math.PI / 2, scale: [2, -3] });
  });

  it.each([
    ['front', [0, 0, 0]],
    ['both', [1, 0.5, 0]],
  ])('makes two-sided faces single-sided, with a back that follows emits="%s"', async (emits, backEmission) => {
    const bake = quad({ twoSided: true, emits, emission: [800, 400, 0] });
    bake.surfaces[0].meshes.push({ ...bake.surfaces[0].meshes[0], back: true });
    const [front, back] = (await write(bake)).primitives.map((primitive) => primitive.getMaterial());
    expect([front.getDoubleSided(), back.getDoubleSided()]).toEqual([false, false]);
    expect(front.getExtension('KHR_materials_emissive_strength').getEmissiveStrength()).toBe(800);
    expect(back.getEmissiveFactor()).toEqual(backEmission);
  });

  it.each([
    [{ transmission: 0.75 }, 'BLEND', 0.25],
    [{ alphaCutoff: 0.3, texture: texture() }, 'MASK', 1],
    [{ alphaCutoff: 0.3, transmission: 0.5, flat: [0.1, 0.2, 0.3], group: 'lamps' }, 'MASK', 1],
  ])('keeps glass and cut-outs (%#)', async (fields, mode, alpha) => {
    const [material] = (await write(quad(fields))).root.listMaterials();
    expect([material.getAlphaMode(), material.getAlpha(), material.getMetallicFactor()]).toEqual([mode, alpha, 0]);
  });

  it.each([
    [{ color: [0, 0, 0], mirror: { color: [0.9, 0.6, 0.3], textured: false } }, [0.9, 0.6, 0.3], 1, []],
    [
      { transmission: 1, ior: 1.33, tint: { color: [1, 0.5, 0], textured: false } },
      [1, 0.5, 0],
      0,
      ['transmission', 'ior', 'volume'],
    ],
    [
      { color: [0.25, 0.25, 0.25], translucency: { color: [0.5, 0.5, 0.5], textured: false } },
      [0.5, 0.5, 0.5],
      0,
      ['diffuse_transmission'],
    ],
  ])('says mirrors, solids and sheets in the terms of glTF (%#)', async (fields, base, metallic, extensions) => {
    const [material] = (await write(quad(fields))).root.listMaterials();
    expect([material.getBaseColorFactor(), material.getMetallicFactor()]).toEqual([[...base, 1], metallic]);
    for (const name of extensions) expect(material.getExtension(`KHR_materials_${name}`)).not.toBeNull();
  });

  it('widens indices only where a mesh needs it', async () => {
    const bake = quad();
    const count = 65_536;
    Object.assign(bake.surfaces[0].meshes[0], {
      positions: new Float32Array(count * 3).map((_, i) => i % 7),
      normals: new Float32Array(count * 3).map((_, i) => Number(i % 3 === 1)),
      lightmapUvs: new Float32Array(count * 2),
      uvSets: [],
      indices: Uint32Array.of(0, 1, count - 1),
    });
    const bytes = await encodeSceneGlb(bake);
    expect(await validationErrors(bytes)).toEqual([]);
    expect([...(await decodeSceneGlb(bytes)).surfaces[0].meshes[0].indices]).toEqual([0, 1, count - 1]);
  });

  it('holds cameras, and only the lights that an engine must draw', async () => {
    const lamp = { position: [11, 1, 0], intensity: [10, 5, 0], radius: 0, falloff: 'square', shadows: true };
    const lights = [
      { ...lamp, kind: 'point', id: 'baked', direct: true },
      { ...lamp, kind: 'spot', id: 'live', direct: false, direction: [0, -1, 0], innerAngle: 30, outerAngle: 30 },
      { kind: 'sun', id: 'sun', direct: false, direction: [1, 0, 0], irradiance: [0, 0, 0], angle: 0 },
      { kind: 'sky', direct: false, radiance: [1, 1, 1] },
    ];
    const cameras = [fixtureCamera([10, 1, 4], [14, 1, 4], { id: 'eye' })];
    const { root, json } = await write(fixtureBake({ origin: [10, 0, 0], lights, cameras }));
    expect(json.extensions.KHR_lights_punctual.lights).toMatchObject([
      { name: 'live', type: 'spot', intensity: 10, color: [1, 0.5, 0] },
      { name: 'sun', type: 'directional' },
    ]);
    const backAndPosition = (name) =>
      root
        .listNodes()
        .find((node) => node.getName() === name)
        .getWorldMatrix()
        .slice(8)
        .map((value) => Math.round(value) + 0);
    expect(backAndPosition('live')).toEqual([0, 1, 0, 0, 11, 1, 0, 1]);
    expect(backAndPosition('eye')).toEqual([-1, 0, 0, 0, 10, 1, 4, 1]);
  });

  it('refuses to decode a file that was cut short or rewritten', async () => {
    const bytes = new Uint8Array(await encodeSceneGlb(quad()));
    await expect(decodeSceneGlb(bytes.subarray(0, 400), 'out/scene.glb')).rejects.toThrow(
      /out\/scene.glb: .*cut short/,
    );
    const io = new NodeIO();
    await expect(decodeSceneGlb(await io.writeBinary(await io.readBinary(bytes)))).rejects.toThrow(InputError);
  });
});
