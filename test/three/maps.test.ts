import { readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { bake, packBake } from '../../dist/index.js';
import { level } from '../support/baking.ts';
import { describeInBrowser } from '../support/browser.ts';
import { bumpyFloor } from '../support/bumps.ts';
import { writeFiles } from '../support/scene-files.ts';
import { difference, openPages, pictureOf, RENDERERS } from './pages.ts';

/** It sees from -2 to 2 along X and Z. */
const FROM_ABOVE =
  '<camera position="0 20 0" look-at="0 0 0" up="0 0 -1" fov="11.42" width="48" height="48" tone-map="raw"/>';

/** Four floors whose normal maps lean two ways, in atlases of their own. */
const BUMPS = `<scene>
  <bake texel-size="0.1" atlas-size="32" quality="draft" directional="true"/>${FROM_ABOVE}
  <mesh src="a.gltf" translate="-1 0 -1"/><mesh src="a.gltf" rotate="0 90 0" translate="1 0 -1"/>
  <mesh src="b.gltf" translate="-1 0 1"/><mesh src="b.gltf" scale="-1 1 1" translate="1 0 1"/>
  <sun direction="-0.7 -0.6 0.4" irradiance="2 0 1"/><point-light position="0 1.5 0" intensity="0 4 0"/>
</scene>`;

/** A red sun, a green lamp and a blue spot, over a black sheet. */
const yard = (attribute) => `<scene>
  <bake texel-size="0.1" quality="draft" indirect="false" occlusion="2" shadow-mask="true"/>${FROM_ABOVE}
  <material id="black" color="0"/>${level([-2, 2], 0, [-2, 2])}${level([-0.5, 0.5], 0.7, [-0.5, 0.5], 'material="black"')}
  <probes spacing="4"/><sun direction="1 -1 0" irradiance="3 0 0" ${attribute}/>
  <point-light position="1.5 2 0" intensity="0 12 0" radius="0.2" ${attribute}/>
  <spot-light position="0 2.5 -1.5" outer-angle="80" inner-angle="79" intensity="0 0 18" ${attribute}/>
</scene>`;

const first = writeFiles({
  'bumps.xml': BUMPS,
  'live.xml': yard('direct="false"'),
  'baked.xml': yard(''),
  ...bumpyFloor('a', [0.5, 0, 0.866]),
  ...bumpyFloor('b', [0.3, 0.4, 0.866], { tangent: [1, 0, 0, 1] }),
});
const file = (...path) => join(dirname(first), ...path);

async function bakeAll() {
  for (const name of ['bumps', 'live', 'baked']) {
    const baked = await bake(file(`${name}.xml`), { out: file(name), threads: 1 });
    if (name !== 'baked') await writeFile(file(`${name}.glb`), await packBake(baked, { threads: 1 }));
  }
}

describeInBrowser('further maps in three.js', () => {
  let pages;
  beforeAll(async () => {
    [pages] = await Promise.all([openPages(dirname(first)), bakeAll()]);
  });
  afterAll(() => pages?.close());

  describe.each(RENDERERS)('on %s', (name) => {
    const run = (...code) => pages.tabs[name].page.evaluate(...code);

    it.each(['bumps', 'bumps.glb'])('draws the normal maps of %s as the preview does', async (url) => {
      const picture = await run(async (url) => draw(await loadBake(`/files/${url}`)), url);
      const gap = difference(await readFile(file('bumps', 'preview.png')), picture);
      expect(gap).toBeLessThan(0.02);
    });

    it.each(['live', 'live.glb'])('gives the live lights of %s the shadows that baked ones have', async (url) => {
      const picture = await run(async (url) => {
        const lit = await loadBake(`/files/${url}`);
        // A page may well ask for probes on its whole scene.
        lit.applyProbes(lit.scene);
        return draw(lit);
      }, url);
      const gap = difference(await readFile(file('baked', 'preview.png')), picture);
      expect(gap).toBeLessThan(0.02);
    });

    it('dims live ambient light by the occlusion, and never the lightmap', async () => {
      const [without, within] = await run(async () => {
        const bake = await loadBake('/files/baked');
        return [await draw(bake), await draw(bake, { objects: [new THREE.AmbientLight('white', 1)] })];
      });
      // What the ambient light adds in the open, and just beside the sheet.
      const [open, beside] = [48 * 1 + 1, 48 * 31 + 24].map(
        (pixel) => pictureOf(within).data[4 * pixel + 1] - pictureOf(without).data[4 * pixel + 1],
      );
      expect(open / ((255 * 0.8) / Math.PI)).toBeCloseTo(1, 1);
      expect(beside / open).toBeCloseTo(0.8, 1);
      expect(difference(await readFile(file('baked', 'preview.png')), without)).toBeLessThan(0.02);
    });

    it('logs no error', () => expect(pages.tabs[name].errors).toEqual([]));
  });
});
