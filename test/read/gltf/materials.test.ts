import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { decodeSceneGlb } from '../../../dist/formats/glb/decode.js';
import { encodeSceneGlb } from '../../../dist/formats/glb/encode.js';
import { fixtureBake, ROOM } from '../../support/bake-fixture.ts';
import { glbJson, validationErrors } from '../../support/gltf.ts';
import { pngOf } from '../../support/png.ts';
import { IMAGES } from '../images/fixtures.ts';
import { dataUri, read, rounded, triangleFile } from './files.ts';

const png = pngOf([
  [
    [255, 0, 0, 255],
    [0, 0, 255, 64],
  ],
]);
const UVS = [0, 0, 1, 0, 0, 1];
const SECOND_UVS = [0.25, 0.25, 0.5, 0.25, 0.25, 0.5];

function readWith(material, fields, others) {
  const { json, set } = triangleFile({
    materials: [material],
    textures: [{ source: 0 }],
    images: [{ uri: dataUri(png) }],
    ...fields,
  });
  set('TEXCOORD_0', 'VEC2', UVS);
  set('TEXCOORD_1', 'VEC2', SECOND_UVS);
  return read(json, others);
}

const base = (baseColorFactor) => ({ pbrMetallicRoughness: { baseColorFactor } });
const glass = (fields, pbr, name = 'KHR_materials_transmission') => ({
  pbrMetallicRoughness: { metallicFactor: 0, ...pbr },
  extensions: { [name]: fields },
});

describe('glTF materials', () => {
  it.each([
    [
      'a metal',
      { pbrMetallicRoughness: { baseColorFactor: [0.9, 0.6, 0.1, 0.5], metallicFactor: 1 } },
      { color: [0.9, 0.6, 0.1], transmission: 0 },
    ],
    [
      'emissive strength',
      { emissiveFactor: [1, 0.5, 0], extensions: { KHR_materials_emissive_strength: { emissiveStrength: 800 } } },
      { emission: [800, 400, 0] },
    ],
    ['doubleSided', { doubleSided: true }, { twoSided: true, emits: 'both' }],
    ['MASK', { alphaMode: 'MASK' }, { alphaCutoff: 0.5, alphaBlend: false }],
    [
      'MASK with an alpha factor',
      { alphaMode: 'MASK', alphaCutoff: 0.25, ...base([1, 1, 1, 0.5]) },
      { alphaCutoff: 0.5 },
    ],
    ['MASK with no alpha', { alphaMode: 'MASK', ...base([1, 1, 1, 0]) }, { alphaCutoff: 2 }],
    ['BLEND', { alphaMode: 'BLEND', ...base([1, 1, 1, 0.25]) }, { alphaBlend: true, transmission: 0.75 }],
    ['transmission', glass({ transmissionFactor: 0.75 }), { transmission: expect.closeTo(0.75) }],
    [
      'dark glass',
      glass({ transmissionFactor: 1 }, { baseColorFactor: [0.25, 0.25, 0.25, 1] }),
      { transmission: expect.closeTo(0.96), tint: { color: [0.25, 0.25, 0.25], textured: false } },
    ],
    // Three quarters of the triangle lie on the image's red half.
    [
      'a transmission map',
      glass({ transmissionFactor: 1, transmissionTexture: { index: 0 } }),
      { transmission: expect.closeTo(0.75 * 0.96) },
    ],
    [
      'a metal, which passes nothing',
      glass({ transmissionFactor: 1 }, { metallicFactor: undefined }),
      { transmission: 0 },
    ],
    [
      'glass with a map of metal',
      glass({ transmissionFactor: 1 }, { metallicFactor: 1, metallicRoughnessTexture: { index: 0 } }),
      { transmission: expect.closeTo(0.75 * 0.96) },
    ],
    [
      'diffuse transmission',
      glass(
        { diffuseTransmissionFactor: 0.5, diffuseTransmissionColorFactor: [0.5, 0.5, 0.5] },
        {},
        'KHR_materials_diffuse_transmission',
      ),
      { transmission: 0, color: [0.5, 0.5, 0.5], translucency: { color: [0.25, 0.25, 0.25] }, twoSided: true },
    ],
    [
      'stained glass',
      glass({ transmissionFactor: 1 }, { baseColorTexture: { index: 0 } }),
      { tint: { color: [1, 1, 1], textured: true } },
    ],
    [
      'a smooth metal',
      { pbrMetallicRoughness: { baseColorFactor: [1, 0.5, 0, 1], metallicFactor: 0.75, roughnessFactor: 0.1 } },
      { color: [0.25, 0.125, 0], mirror: { color: [0.75, 0.375, 0] } },
    ],
    [
      'a smooth metal that blends',
      { alphaMode: 'BLEND', pbrMetallicRoughness: { baseColorFactor: [1, 1, 1, 0.25], roughnessFactor: 0 } },
      { transmission: 0.75, mirror: { color: [0.25, 0.25, 0.25] } },
    ],
    [
      'a map with too little smooth metal',
      { pbrMetallicRoughness: { metallicRoughnessTexture: { index: 0 } } },
      { color: [1, 1, 1] },
    ],
    [
      'an unlit material',
      { emissiveFactor: [1, 1, 1], extensions: { KHR_materials_unlit: {} } },
      { emission: [0, 0, 0] },
    ],
    [
      'specular-glossiness',
      { extensions: { KHR_materials_pbrSpecularGlossiness: { diffuseFactor: [0, 0.5, 0, 1] } } },
      { color: [0, 0.5, 0] },
    ],
  ])('reads %s', async (_, material, expected) => {
    expect((await readWith(material)).materials).toMatchObject([expected]);
  });

  it('reads a texture with its sampler and transform, from a path as people write them', async () => {
    const KHR_texture_transform = { offset: [0.5, 0], rotation: Math.PI / 2, scale: [2, 3] };
    const { materials, files } = await readWith(
      { pbrMetallicRoughness: { baseColorTexture: { index: 0, extensions: { KHR_texture_transform } } } },
      {
        textures: [{ source: 0, sampler: 0 }],
        samplers: [{ wrapS: 33648, wrapT: 33071 }],
        images: [{ uri: 'Tex\\caf%C3%A9%20100%.PNG' }],
      },
      { 'tex/café 100%.png': png },
    );
    const { image, transform, wrapU, wrapV } = materials[0].texture;
    expect([...image.pixels]).toEqual([255, 0, 0, 255, 0, 0, 255, 64]);
    expect([rounded(transform), wrapU, wrapV]).toEqual([[0, -2, 3, 0, 0.5, 0], 'mirror', 'clamp']);
    expect(files).toEqual([expect.stringMatching(/model.gltf$/), expect.stringMatching(/café 100%.png$/)]);
  });

  it('takes TEXCOORD_1 as lightmap UVs', async () => {
    const { meshes, warnings } = await readWith({ emissiveTexture: { index: 0 } });
    expect([[...meshes[0].lightmapUvs], meshes[0].uvSets.length, warnings]).toEqual([SECOND_UVS, 1, []]);
  });

  it('leaves TEXCOORD_1 to a texture that uses it, with a note', async () => {
    const { meshes, materials, warnings } = await readWith({ emissiveTexture: { index: 0, texCoord: 1 } });
    expect(meshes[0].lightmapUvs).toBeUndefined();
    expect([...meshes[0].uvSets[materials[0].emissionTexture.uvSet]]).toEqual(SECOND_UVS);
    expect(warnings).toEqual([expect.stringContaining('new lightmap UVs')]);
  });

  it('carries names, other maps and extensions through to scene.glb, and back', async () => {
    const webp = await sharp(png).webp().toBuffer();
    const { materials } = await readWith(
      {
        name: 'Lacquer',
        doubleSided: true,
        extras: { footsteps: 'wood' },
        pbrMetallicRoughness: { baseColorTexture: { index: 0 }, roughnessFactor: 0.25 },
        occlusionTexture: { index: 0, texCoord: 1, strength: 0.5 },
        extensions: {
          KHR_materials_clearcoat: { clearcoatFactor: 1, clearcoatTexture: { index: 1 } },
          ACME_materials_wet: { drops: 3 },
        },
      },
      {
        textures: [{ source: 0 }, { extensions: { EXT_texture_webp: { source: 1 } } }],
        images: [{ uri: dataUri(png) }, { uri: dataUri(webp) }],
      },
    );
    const bake = fixtureBake({ quads: [ROOM[0]], materials });
    const bytes = await encodeSceneGlb(bake);
    expect(await validationErrors(bytes)).toEqual([]);
    const json = glbJson(bytes);
    expect(json.images.map(({ mimeType }) => mimeType)).toEqual(['image/png', 'image/webp']);
    expect(json.materials[0].doubleSided).toBeUndefined();
    expect(json.materials[0]).toMatchObject({
      name: 'Lacquer',
      extras: { footsteps: 'wood' },
      pbrMetallicRoughness: { roughnessFactor: 0.25 },
      occlusionTexture: { index: 0, texCoord: 2, strength: 0.5 },
      extensions: { KHR_materials_clearcoat: { clearcoatTexture: { index: 1 } }, ACME_materials_wet: { drops: 3 } },
    });
    const decoded = await decodeSceneGlb(bytes);
    expect(decoded.materials).toEqual(materials);
    expect(glbJson(await encodeSceneGlb({ ...bake, ...decoded }))).toEqual(json);
  });
});

it('reads a KTX2 texture, and carries it on as PNG', async () => {
  const { materials } = await readWith(
    { pbrMetallicRoughness: { baseColorTexture: { index: 0 } } },
    {
      extensionsRequired: ['KHR_texture_basisu'],
      textures: [{ extensions: { KHR_texture_basisu: { source: 0 } } }],
      images: [{ uri: dataUri(IMAGES['uastc.ktx2']) }],
    },
  );
  const { pixels, file } = materials[0].texture.image;
  expect([...pixels.subarray(0, 4), file.mimeType]).toEqual([255, 0, 0, 255, 'image/png']);
});
