import { NodeIO } from '@gltf-transform/core';
import { KHRMaterialsUnlit } from '@gltf-transform/extensions';
import { PNG } from 'pngjs';
import { afterAll, describe, expect, it } from 'vitest';
import { ThreadPool } from '../../../dist/compute/node/thread-pool.js';
import { linearToSrgb } from '../../../dist/model/color.js';
import { decodeTextureImage } from '../../../dist/read/images/texture-image.js';
import { gentleCurve } from '../../../dist/show/preview/tone-map.js';
import { encodeBakedGlb } from '../../../dist/show/unlit/baked-glb.js';
import { fixtureBake, fixtureCamera, ROOM } from '../../support/bake-fixture.ts';
import { validationErrors } from '../../support/gltf.ts';
import { pngOf } from '../../support/png.ts';

const workers = new ThreadPool({ threads: 2 });
afterAll(() => workers.close());

const level = (exposed) => Math.round(255 * linearToSrgb(gentleCurve(exposed)));

/** One quad under pi lux, at exposure 0: a surface's light is its colour. */
async function bakeQuad({ material, colors, change, ...fields }) {
  const bake = fixtureBake({
    quads: [{ ...ROOM[0], material, colors }],
    irradiance: () => [Math.PI, Math.PI, Math.PI],
    exposure: 0,
    ...fields,
  });
  change?.(bake.surfaces[0].meshes[0]);
  const bytes = await encodeBakedGlb(bake, workers);
  expect(await validationErrors(bytes)).toEqual([]);
  const document = await new NodeIO().registerExtensions([KHRMaterialsUnlit]).readBinary(new Uint8Array(bytes));
  const [written] = document.getRoot().listMaterials();
  const { width, height, data } = PNG.sync.read(Buffer.from(written.getBaseColorTexture().getImage()));
  const pixelAt = (u, v) => {
    const at = (Math.floor(v * height) * width + Math.floor(u * width)) * 4;
    return [...data.subarray(at, at + 4)];
  };
  return { material: written, width, pixelAt };
}

describe('baked.glb', () => {
  it('holds exposed, tone-mapped light in an unlit material, out into the gutter', async () => {
    const material = { color: [0.5, 0.25, 0], emission: [8, 0, 0], flat: [0, 0, 0.5] };
    const { material: written, width, pixelAt } = await bakeQuad({ material, exposure: -1 });
    expect([written.getName(), written.getAlphaMode(), width]).toEqual(['floor', 'OPAQUE', 10]);
    expect(written.getExtension('KHR_materials_unlit')).not.toBeNull();
    for (const place of [0, 0.5, 0.99])
      expect(pixelAt(place, place)).toEqual([level(4.25), level(0.125), level(0.5), 255]);
  });

  it("follows a raw camera's look", async () => {
    const cameras = [fixtureCamera([0, 1, 1], [0, 0, 0], { toneMap: 'raw', exposure: 1 })];
    const { pixelAt } = await bakeQuad({ material: { color: [0.1, 0.2, 0.9] }, cameras, exposure: 7 });
    expect(pixelAt(0.5, 0.5)).toEqual([51, 102, 255, 255]);
  });

  it('multiplies in textures and vertex colours, finer than a texel, and keeps cut-outs', async () => {
    const rows = Array.from({ length: 16 }, (_, y) =>
      Array.from({ length: 16 }, (_, x) => [255, 255, 0, x < 8 || y < 8 ? 255 : 0]),
    );
    const image = await decodeTextureImage(pngOf(rows), 'leaf', { file: 'leaf.png' });
    const texture = { image, uvSet: 0, transform: [1, 0, 0, 1, 0, 0], wrapU: 'clamp', wrapV: 'clamp' };
    const colors = [0, 1, 2, 3].flatMap(() => [0.25, 0.5, 1, 1]);
    const { material, width, pixelAt } = await bakeQuad({
      material: { color: [1, 1, 1], texture, alphaCutoff: 0.25 },
      colors,
    });
    expect([material.getAlphaMode(), width > 20]).toEqual(['MASK', true]);
    expect(pixelAt(0.75, 0.75)).toEqual([level(0.25), level(0.5), 0, 255]);
    // The quad's texture runs up where its atlas runs down.
    expect(pixelAt(0.75, 0.25)[3]).toBeLessThan(128);
  });

  it('keeps glass', async () => {
    const { material, pixelAt } = await bakeQuad({ material: { transmission: 0.75 } });
    expect([material.getAlphaMode(), pixelAt(0.5, 0.5)[3]]).toEqual(['BLEND', 64]);
  });

  it('colours a triangle that has no area in the atlas', async () => {
    const colors = new Array(16).fill(0.5);
    const { pixelAt } = await bakeQuad({
      material: { color: [1, 1, 1] },
      colors,
      change: (mesh) => mesh.lightmapUvs.fill(0.5),
    });
    expect([pixelAt(0.45, 0.45), pixelAt(0.55, 0.55)].map(([red]) => red)).toEqual([level(0.5), level(0.5)]);
  });
});
