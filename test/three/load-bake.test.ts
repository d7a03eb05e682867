import { cp, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS, KHRDracoMeshCompression, KHRTextureBasisu } from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { bake, packBake } from '../../dist/index.js';
import { triangleFile } from '../read/gltf/files.ts';
import { level } from '../support/baking.ts';
import { describeInBrowser } from '../support/browser.ts';
import { doorFile } from '../support/door.ts';
import { pngOf } from '../support/png.ts';
import { near, writeFiles } from '../support/scene-files.ts';
import { difference, openPages, pictureOf, RENDERERS } from './pages.ts';

const VIEW = 'position="0.2 1.2 1.9" look-at="0 0.9 0" fov="70" width="160" height="120"';
/** It sees from -2 to 2 along X and Z. */
const FROM_ABOVE =
  '<camera position="0 20 0" look-at="0 0 0" up="0 0 -1" fov="11.42" width="64" height="64" tone-map="raw"/>';

/** Light that differs up, down, left and right, bright enough to need a scale, in several atlases. */
const SCENE = `<scene>
  <bake texel-size="0.04" atlas-size="128" quality="draft"/>
  <camera ${VIEW}/>
  <camera id="raw" ${VIEW} tone-map="raw" exposure="-13"/>
  <camera id="outside" position="5 1 6" look-at="0 2 0" width="160" height="120"/>
  <sky model="overcast" radiance="2500 3750 6250"/>
  <material id="wall" color="0.7 0.6 0.5"/>
  <material id="poster" texture="poster.png" alpha-cutoff="0.5" two-sided="true"/>
  <material id="marked" color="0.3" flat="0.2 0 0.1"/>
  <material id="panel" color="0" emission="25000 37500 50000" light-group="panel"/>
  <room material="wall" min="-2 0 -2" max="2 2.5 2"/>
  <quad material="panel" points="0.5 2.49 -1.5, 1.5 2.49 -1.5, 1.5 2.49 -0.5, 0.5 2.49 -0.5"/>
  <quad material="poster" points="-1.5 0.8 -1.5, -0.3 0.8 -1.5, -0.3 2 -1.5, -1.5 2 -1.5"/>
  <box id="crate" material="wall" lightmap="false" min="-1.2 0 -0.6" max="-0.6 0.6 0"/>
  <sphere material="marked" center="0 0.3 -0.4" radius="0.3"/>
  <mesh id="metal" src="metal.gltf" scale="1.4" translate="0.4 0.2 -1"/>
  <point-light position="-1 0.9 0.6" intensity="37500 25000 12500" light-group="lamp"/>
</scene>`;

/** Each sheet lies beside its shadow, as the camera sees them. */
const YARD = `<scene>
  <bake texel-size="0.25" quality="draft" indirect="false"/>${FROM_ABOVE}
  ${level([-2, 2], 0, [-2, 2], 'id="ground"')}${level([-1.5, -0.5], 1, [-1.5, -0.5])}${level([-0.75, -0.25], 1, [0.75, 1.25])}
  <sun direction="1 -1 0" irradiance="3 0 0" direct="false"/>
  <point-light position="-1.5 2 1" intensity="0 30 0" direct="false"/>
</scene>`;

/** An evenly lit floor, with a pixel to three texels. In the atlas, each of its quads lies between black ones. */
const TILES = `<scene>
  <bake texel-size="0.02" tile-size="1" quality="draft"/>${FROM_ABOVE}<sun direction="0 -1 0" irradiance="2"/>
  ${Array.from({ length: 25 }, (_, i) => {
    const [x, z] = [i % 5, Math.floor(i / 5)].map((n) => [0.83 * n - 2.07, 0.83 * (n + 1) - 2.07]);
    return level(x, 0, z) + level(x, -1, z);
  }).join('')}
</scene>`;

const poster = (x, y) => [x * 16, y * 16, 200, x > 9 && y > 9 ? 0 : 255];
const room = writeFiles({
  'room.xml': SCENE,
  'yard.xml': YARD,
  'tiles.xml': TILES,
  'door.gltf': JSON.stringify(doorFile()),
  'poster.png': pngOf(Array.from({ length: 16 }, (_, y) => Array.from({ length: 16 }, (_, x) => poster(x, y)))),
  'metal.gltf': JSON.stringify(
    triangleFile({ materials: [{ pbrMetallicRoughness: { baseColorFactor: [1, 0.7, 0.2, 1], metallicFactor: 1 } }] })
      .json,
  ),
});
const file = (...path) => join(dirname(room), ...path);

async function bakeAll() {
  // Small bakes take less time in all on one thread.
  const threads = 1;
  const baked = await bake(room, { out: file('room'), unlit: true, threads });
  await writeFile(file('webp.glb'), await packBake(baked, { groups: true, threads }));
  await writeFile(file('ktx2.glb'), await packBake(baked, { textures: 'ktx2', threads }));
  for (const name of ['yard', 'tiles']) await bake(file(`${name}.xml`), { out: file(name), threads });
  const door = await bake(file('door.gltf'), { out: file('door'), texelSize: 0.25, quality: 'draft', threads });
  await writeFile(file('door.glb'), await packBake(door, { threads }));

  const io = new NodeIO().registerExtensions(ALL_EXTENSIONS);
  io.registerDependencies({ 'draco3d.encoder': await draco.createEncoderModule() });
  const document = await io.read(file('room', 'scene.glb'));
  document.createExtension(KHRDracoMeshCompression).setRequired(true);
  document.createExtension(KHRTextureBasisu).setRequired(true);
  // An image that nothing draws, so that the picture stays the same.
  const image = await readFile(new URL('../read/images/fixtures/uastc.ktx2', import.meta.url));
  const unused = document.createTexture().setImage(image).setMimeType('image/ktx2');
  document.getRoot().listMaterials()[0].setOcclusionTexture(unused);
  await cp(file('room'), file('draco'), { recursive: true });
  await io.write(file('draco', 'scene.glb'), document);
}

/** One channel's levels in a picture. */
const channelOf = (picture, c) => pictureOf(picture).data.filter((_, i) => i % 4 === c);

describeInBrowser('a bake in three.js', () => {
  let pages;
  beforeAll(async () => {
    [pages] = await Promise.all([openPages(dirname(room)), bakeAll()]);
  });
  afterAll(() => pages?.close());

  describe.each(RENDERERS)('on %s', (name) => {
    const run = (...code) => pages.tabs[name].page.evaluate(...code);
    const drawBake = (url, options) =>
      run(async ([url, options]) => draw(await loadBake(url), options), [url, options]);
    let loaded;
    const drawRoom = async (camera = 0) => {
      loaded ??= await pages.tabs[name].page.evaluateHandle(() => loadBake('/files/room'));
      return loaded.evaluate((lit, camera) => draw(lit, { camera }), camera);
    };
    const fromPreview = async (picture, preview = 'preview.png') =>
      difference(await readFile(file('room', preview)), picture);

    it.each([
      [0, 'preview.png'],
      [1, 'preview-raw.png'],
      [2, 'preview-outside.png'],
    ])('matches the preview from camera %d within 2%', async (camera, preview) => {
      expect(await fromPreview(await drawRoom(camera), preview)).toBeLessThan(0.02);
    });

    it.each(['webp', 'ktx2'])('takes a file packed as %s with no set-up', async (textures) => {
      const packed = await drawBake(`/files/${textures}.glb?v=2`);
      expect(difference(await drawRoom(), packed)).toBeLessThan(0.005);
    });

    it('reads Draco and KTX2 with the loader that it is given, and asks for one', async () => {
      await expect(drawBake('/files/draco')).rejects.toThrow(/draco\/scene.glb: .*DRACOLoader.*give loadBake a loader/);
      const [isCompressed, picture] = await run(async () => {
        const ktx2 = new KTX2Loader().detectSupport(renderer);
        const lit = await loadBake('/files/draco', {
          loader: new GLTFLoader().setDRACOLoader(new DRACOLoader()).setKTX2Loader(ktx2),
        });
        const { aoMap } = await lit.gltf.parser.getDependency('material', 0);
        ktx2.dispose();
        return [aoMap.isCompressedTexture, await draw(lit)];
      });
      expect(isCompressed).toBe(true);
      expect(await fromPreview(picture)).toBeLessThan(0.02);
    });

    it("takes no diffuse light from the scene's environment, which the lightmaps already hold", async () => {
      const pictures = await run(async () => {
        const lit = await loadBake('/files/tiles', { materials: 'gltf' });
        return [await draw(lit), await draw(lit, { environment: 0.4 })];
      });
      // It adds its reflection, of about 4%. Its diffuse light would add 80 levels.
      const [without, within] = pictures.map((picture) => channelOf(picture, 1)[2080]);
      expect(within - without).toBeGreaterThan(0);
      expect(within - without).toBeLessThan(8);
    });

    it('shows no hairlines at joints, with antialiasing', async () => {
      const levels = channelOf(await drawBake('/files/tiles'), 1);
      expect(Math.min(...levels)).toBeGreaterThan(127);
      expect(Math.max(...levels)).toBeLessThan(133);
    });

    it('filters with cubics that do not overshoot', async () => {
      const picture = await run(async () => {
        const lit = await loadBake('/files/tiles');
        const { data, width } = lit.lightmaps[0].texture.image;
        // Columns of 1, 1, 3 and 3 lux. The camera sees four of them.
        for (let i = 0; i < data.length; i++) data[i] = THREE.DataUtils.toHalfFloat(((i >> 2) % width) & 2 ? 3 : 1);
        lit.cameras[0].setViewOffset(64, 64, 31, 31, 1.28, 1.28);
        return draw(lit, { size: { width: 160, height: 160 } });
      });
      const lux = Array.from(channelOf(picture, 1), (value) => ((value / 255) * Math.PI) / 0.8);
      expect([Math.min(...lux), Math.max(...lux)]).toEqual([expect.closeTo(1, 1), expect.closeTo(3, 1)]);
      // Bilinear filtering would put 0.25 of the picture in the middle half of the range, and a smooth step 0.17.
      expect(lux.filter((value) => Math.abs(value - 2) < 0.5).length / lux.length).toBeLessThan(0.2);
    });

    it('makes live lights cast shadows once shadow maps are on', async () => {
      const pictures = [await drawBake('/files/yard')];
      await run(() => Object.assign(renderer.shadowMap, { enabled: true }).enabled);
      pictures.push(await drawBake('/files/yard'));
      await run(() => Object.assign(renderer.shadowMap, { enabled: false }).enabled);
      const kept = (c, x, z) => {
        const [off, on] = pictures.map((picture) => channelOf(picture, c)[64 * (32 + 16 * z) + 32 + 16 * x]);
        return on / off;
      };
      expect([kept(0, 0, -1), kept(1, 0.5, 1)]).toEqual([0, 0]);
      for (const c of [0, 1]) for (const x of [-1.75, -1, 0, 1, 1.75]) expect(kept(c, x, -0.25)).toBeCloseTo(1, 1.5);
    });

    it.each(['door', 'door.glb'])('turns the door of %s on its hinge', async (path) => {
      const { middles, pictures } = await run(async (path) => {
        const loaded = await loadBake(`/files/${path}`);
        const door = loaded.scene.getObjectByName('Door');
        const mixer = new THREE.AnimationMixer(loaded.scene);
        mixer.clipAction(loaded.animations[0]).play();
        const [middles, pictures] = [[], []];
        for (const time of [0, 0.5, 0.9999, 0]) {
          mixer.setTime(time);
          door.visible = pictures.length < 3;
          pictures.push(await draw(loaded, { size: { width: 80, height: 60 } }));
          middles.push(new THREE.Box3().setFromObject(door, true).getCenter(new THREE.Vector3()).toArray());
        }
        return { middles, pictures };
      }, path);
      const half = Math.SQRT1_2 / 2;
      expect(middles.slice(0, 3)).toEqual([near([1.5, 1, 0], 2), near([1 + half, 1, -half], 2), near([1, 1, -0.5], 2)]);
      // The camera faces the hinge, so the door narrows to its edge.
      const [shut, ajar, open] = pictures.map((picture) => difference(pictures[3], picture));
      expect([shut > 0.01, ajar < 0.8 * shut, open < 0.1 * shut]).toEqual([true, true, true]);
    });

    it('has logged no error, and asked no other host', () => {
      expect([...pages.tabs[name].errors, ...pages.tabs[name].outsideRequests]).toEqual([]);
    });
  });

  const run = (...code) => pages.tabs.WebGLRenderer.page.evaluate(...code);

  it('has run WebGPURenderer on WebGPU, and not on its fallback', async () => {
    expect(await pages.tabs.WebGPURenderer.page.evaluate(() => renderer.backend.isWebGPUBackend)).toBe(true);
  });

  it('fetches no node shaders for a page without them', async () => {
    const fetched = await run(() => performance.getEntriesByType('resource').map(({ name }) => name));
    expect(fetched.filter((name) => /three\.(webgpu|tsl)/.test(name))).toEqual([]);
  });

  it('matches the preview within 2% as baked.glb, with no code of its own', async () => {
    const picture = await run(async () => {
      const { scene, cameras } = await new GLTFLoader().loadAsync('/files/room/baked.glb');
      Object.assign(renderer, { toneMapping: THREE.NoToneMapping, outputColorSpace: THREE.SRGBColorSpace });
      renderer.setSize(160, 120);
      renderer.render(scene, cameras[0]);
      return renderer.domElement.toDataURL();
    });
    expect(difference(await readFile(file('room', 'preview.png')), picture)).toBeLessThan(0.02);
  });

  it.each(['room/', 'webp.glb'])(
    'names surfaces, keeps physical materials, and loads light groups, from %s',
    async (path) => {
      const facts = await run(async (path) => {
        const loaded = await loadBake(new URL(`/files/${path}`, location), { materials: 'gltf' });
        const find = (id) => loaded.meshes.find(({ surface }) => surface === id);
        const { metalness, lightMap } = find('metal').mesh.material;
        return {
          metal: [metalness, lightMap.isTexture],
          crateIsPreviewOnly: find('crate').atlas >= loaded.json.atlases.length,
          spansAtlases: loaded.json.atlases.length > 1,
          isScaled: loaded.lightmaps.some(({ scale }) => scale > 1),
          groupMatches: (await loaded.loadGroup('lamp')).length === loaded.lightmaps.length,
          unknownGroup: await loaded.loadGroup('moon').catch(({ name }) => name),
        };
      }, path);
      expect(facts).toEqual({
        metal: [1, true],
        crateIsPreviewOnly: true,
        spansAtlases: true,
        isScaled: true,
        groupMatches: true,
        unknownGroup: 'OptionError',
      });
    },
  );

  it.each([
    ['/test', /test\/lightmap.json: cannot load it .*404/],
    ['/files/room/scene.glb', /scene.glb: it holds no lightmaps/],
  ])('says what is wrong with %s, which is no bake', async (url, message) => {
    await expect(run((url) => loadBake(url), url)).rejects.toThrow(message);
  });
});
