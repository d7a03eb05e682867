import { NodeIO } from '@gltf-transform/core';
import { KHRMaterialsUnlit } from '@gltf-transform/extensions';
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { drawFrame } from '../../../dist/show/preview/draw-frame.js';
import { encodeBakedGlb } from '../../../dist/show/unlit/baked-glb.js';
import { bakeBody } from '../../support/baking.ts';
import { bumpyFloor } from '../../support/bumps.ts';
import { useStore } from '../../support/stored-bakes.ts';

const { workers } = useStore();
const [SINE, COSINE] = [0.5, Math.sqrt(0.75)];
const LIGHT = `<bake texel-size="0.25" quality="draft"/><sun direction="-0.7 -0.6 0.4" irradiance="100"/>
  <camera position="0 5 0" look-at="0 0 0" up="0 0 -1" fov="5" width="4" height="4"/>`;

async function brightness(placement, directional, ...floor) {
  const bake = await bakeBody(
    `${LIGHT}<mesh src="floor.gltf" ${placement}/>`,
    { directional },
    bumpyFloor('floor', ...floor),
  );
  const look = { surfaces: 'materials', flat: false, linear: true };
  const { pixels } = await drawFrame({ ...bake, exposure: 0 }, bake.cameras[0], look, workers);
  return pixels.reduce((a, b) => a + b) / pixels.length;
}

test.each([
  ['along u', '0 0 -30', [SINE, 0, COSINE]],
  ['down the image', '30 0 0', [0, -SINE, COSINE]],
  ['along a mirrored u', '0 0 30', [SINE, 0, COSINE], { mirrored: true }],
  ['up a mirrored image', '-30 0 0', [0, SINE, COSINE], { mirrored: true }],
  ["across the mesh's own tangent", '0 0 30', [0, SINE, COSINE], { tangent: [0, 0, 1, -1] }],
])('a normal map that tilts by 30° %s is lit as geometry so tilted', async (_, rotate, ...floor) => {
  const ratio = (await brightness('', true, ...floor)) / (await brightness(`rotate="${rotate}"`, false, [0, 0, 1]));
  expect(Math.abs(ratio - 1)).toBeLessThan(0.1);
});

test('a flat normal map changes nothing, and nor does any in a plain bake', async () => {
  const plain = await brightness('', false, [SINE, 0, COSINE]);
  expect((await brightness('', true, [0, 0, 1])) / plain).toBeCloseTo(1, 6);
});

test('baked.glb shows a normal map as the preview does', async () => {
  const files = bumpyFloor('floor', [SINE, 0, COSINE]);
  const bake = { ...(await bakeBody(`${LIGHT}<mesh src="floor.gltf"/>`, { directional: true }, files)), exposure: -7 };
  const { pixels } = await drawFrame(bake, bake.cameras[0], { surfaces: 'materials', flat: false }, workers);
  const document = await new NodeIO()
    .registerExtensions([KHRMaterialsUnlit])
    .readBinary(new Uint8Array(await encodeBakedGlb(bake, workers)));
  const { width, height, data } = PNG.sync.read(Buffer.from(document.getRoot().listTextures()[0].getImage()));
  expect(data[4 * (width * (height >> 1) + (width >> 1))]).toBe(pixels[0]);
});
