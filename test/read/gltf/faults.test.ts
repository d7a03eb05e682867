import { describe, expect, it } from 'vitest';
import { encodeSceneGlb } from '../../../dist/formats/glb/encode.js';
import { InputError, LimitError } from '../../../dist/model/errors.js';
import { fixtureBake } from '../../support/bake-fixture.ts';
import { pngOf } from '../../support/png.ts';
import { addAccessor, addView, dataUri, read, triangleFile } from './files.ts';

const png = pngOf([[[1, 2, 3, 255]]]);
const textured = () =>
  triangleFile({
    materials: [{ emissiveTexture: { index: 0 } }],
    textures: [{ source: 0 }],
    images: [{ uri: dataUri(png) }],
  });
const faultOf = (content, others) =>
  read(content, others).then(
    () => undefined,
    (error) => error,
  );

describe('a faulty glTF file', () => {
  it.each([
    [/buffers\[0\]: there is no file "gone.bin"/, ({ json }) => (json.buffers[0].uri = 'gone.bin')],
    [
      /buffers\[0\]: short.bin is cut short: it has 4 bytes and needs 36/,
      ({ json }) => (json.buffers[0].uri = 'short.bin'),
    ],
    [/buffers\[0\]: Kiln fetches nothing/, ({ json }) => (json.buffers[0].uri = 'https://example.invalid/a.bin')],
    [/bufferViews\[0\]: it ends at byte 40/, ({ json }) => (json.bufferViews[0].byteOffset = 4)],
    [/accessors\[0\]: it ends at byte 48/, ({ json }) => (json.accessors[0].count = 4)],
    [
      /primitives\[0\].indices: entry 2 is 3/,
      ({ json, primitive }) => (primitive.indices = addAccessor(json, 'SCALAR', Uint8Array.of(0, 1, 3))),
    ],
    [/attributes.NORMAL: it has 1 elements, and needs 3/, ({ set }) => set('NORMAL', 'VEC3', [0, 0, 1])],
    [
      /attributes.POSITION: vertex 1 is at NaN/,
      ({ set }) => set('POSITION', 'VEC3', [0, 0, 0, Number.NaN, 0, 0, 0, 1, 0]),
    ],
    [
      /accessors\[0\].sparse.indices: entry 0 is 9/,
      ({ json }) =>
        (json.accessors[0].sparse = {
          count: 1,
          indices: { bufferView: addView(json, Uint8Array.of(9)), componentType: 5121 },
          values: { bufferView: 0 },
        }),
    ],
    [
      /primitives\[0\].material: this index is 4, but there are 1 materials/,
      ({ primitive }) => (primitive.material = 4),
    ],
    [
      /primitives\[0\]: its Draco data is damaged/,
      ({ primitive }) =>
        (primitive.extensions = { KHR_draco_mesh_compression: { bufferView: 0, attributes: { POSITION: 0 } } }),
    ],
    [/nodes\[0\].mesh: this index is 1/, ({ json }) => (json.nodes[0].mesh = 1)],
    [/nodes\[0\]: its ancestors form a loop/, ({ json }) => (json.nodes = [{ children: [1] }, { children: [0] }])],
    [/nodes\[0\].scale: expected a number/, ({ json }) => (json.nodes[0].scale = [1, null, 1])],
    [/images\[0\]: cannot decode the image short.bin/, ({ json }) => (json.images[0].uri = 'short.bin')],
    [/extensionsRequired: Kiln cannot read ACME_voxels/, ({ json }) => (json.extensionsRequired = ['ACME_voxels'])],
    [/this is glTF 1.0/, ({ json }) => (json.asset.version = '1.0')],
  ])('gives %s', async (message, spoil) => {
    const file = textured();
    spoil(file);
    const error = await faultOf(file.json, { 'short.bin': 'abcd' });
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(/^\S+model.gltf: /);
    expect(error.message).toMatch(message);
  });

  it('is named with its line and column when its JSON is broken, but a BOM is no fault', async () => {
    expect((await faultOf('{\n  "asset": {}\n  "nodes": []}')).message).toMatch(
      /model.gltf:3:3: this is neither GLB nor valid JSON/,
    );
    expect((await read(`\uFEFF${JSON.stringify(triangleFile().json)}`)).parts).toHaveLength(1);
  });

  it('is refused wherever a GLB is cut', async () => {
    const glb = await encodeSceneGlb(fixtureBake());
    for (const length of [4, 19, 20, 500, glb.length - 1]) {
      expect((await faultOf(glb.subarray(0, length))).message).toContain('cut short');
    }
  });

  it('is refused before it is expanded if it has too many instances or too much data', async () => {
    const { json } = triangleFile();
    const index = json.accessors.push({ type: 'SCALAR', componentType: 5121, count: 50_000_000 }) - 1;
    json.nodes[0].extensions = { EXT_mesh_gpu_instancing: { attributes: { _ID: index } } };
    expect(await faultOf(json)).toBeInstanceOf(LimitError);
    delete json.nodes[0].extensions;
    json.accessors[0].count = 1e12;
    expect(await faultOf(json)).toBeInstanceOf(LimitError);
  });
});
