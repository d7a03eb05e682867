import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { dirname, extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PNG } from 'pngjs';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { bake } from '../../dist/api/bake.js';
import { triangleFile } from '../read/gltf/files.ts';
import { describeInBrowser, launchBrowser, openPage } from '../support/browser.ts';
import { pngOf } from '../support/png.ts';
import { writeFiles } from '../support/scene-files.ts';

const SIZE = { width: 320, height: 240 };
const VIEW = 'position="0.2 1.2 1.9" look-at="0 0.9 0" fov="70" width="320" height="240"';

/** Light that differs up, down, left and right, bright enough to need a scale, in several atlases. */
const SCENE = `<scene>
  <bake texel-size="0.04" atlas-size="128" quality="draft"/>
  <camera ${VIEW}/>
  <camera id="raw" ${VIEW} tone-map="raw" exposure="-16"/>
  <camera id="outside" position="5 1 6" look-at="0 2 0" width="320" height="240"/>
  <sky model="overcast" radiance="20000 30000 50000"/>
  <material id="wall" color="0.7 0.6 0.5"/>
  <material id="poster" texture="poster.png" alpha-cutoff="0.5" two-sided="true"/>
  <material id="marked" color="0.3" flat="0.2 0 0.1"/>
  <material id="panel" color="0" emission="200000 300000 400000" light-group="panel"/>
  <room material="wall" min="-2 0 -2" max="2 2.5 2"/>
  <quad material="panel" points="0.5 2.49 -1.5, 1.5 2.49 -1.5, 1.5 2.49 -0.5, 0.5 2.49 -0.5"/>
  <quad material="poster" points="-1.5 0.8 -1.5, -0.3 0.8 -1.5, -0.3 2 -1.5, -1.5 2 -1.5"/>
  <box id="crate" material="wall" lightmap="false" min="-1.2 0 -0.6" max="-0.6 0.6 0"/>
  <sphere material="marked" center="0 0.3 -0.4" radius="0.3"/>
  <mesh id="metal" src="metal.gltf" scale="1.4" translate="0.4 0.2 -1"/>
  <point-light position="-1 0.9 0.6" intensity="300000 200000 100000" light-group="lamp"/>
</scene>`;

const poster = (x, y) => [x * 16, y * 16, 200, x > 9 && y > 9 ? 0 : 255];
const scene = writeFiles({
  'room.xml': SCENE,
  'poster.png': pngOf(Array.from({ length: 16 }, (_, y) => Array.from({ length: 16 }, (_, x) => poster(x, y)))),
  'metal.gltf': JSON.stringify(
    triangleFile({ materials: [{ pbrMetallicRoughness: { baseColorFactor: [1, 0.7, 0.2, 1], metallicFactor: 1 } }] })
      .json,
  ),
});
const out = join(dirname(scene), 'bake');
const local = (path) => fileURLToPath(new URL(path, import.meta.url));
const FOLDERS = { bake: out, test: local('.'), dist: local('../../dist'), three: local('../../node_modules/three') };

const server = createServer(async (request, response) => {
  const [, folder, ...path] = new URL(request.url, 'http://localhost').pathname.split('/');
  const body = await readFile(join(FOLDERS[folder] ?? out, ...path)).catch(() => undefined);
  const type = { '.js': 'text/javascript', '.html': 'text/html' }[extname(request.url)] ?? 'application/octet-stream';
  response.writeHead(body ? 200 : 404, { 'content-type': type }).end(body);
});

/** The mean difference of two pictures' RGB levels, as a share of the preview's mean level. */
async function differenceFrom(preview, dataUrl) {
  const expected = PNG.sync.read(await readFile(join(out, preview))).data;
  const actual = PNG.sync.read(Buffer.from(dataUrl.split(',')[1], 'base64')).data;
  const sum = (term) => expected.reduce((total, level, i) => (i % 4 < 3 ? total + term(level, actual[i]) : total), 0);
  return sum((a, b) => Math.abs(a - b)) / sum((a) => a);
}

describeInBrowser('a bake in three.js', () => {
  let browser;
  let tab;
  const call = (name, ...args) => tab.page.evaluate(([name, args]) => window[name](...args), [name, args]);

  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    [browser] = await Promise.all([launchBrowser(), bake(scene, { out, unlit: true })]);
    tab = await openPage(browser, `http://127.0.0.1:${server.address().port}/test/page.html`);
  });
  afterAll(async () => {
    await browser?.close();
    server.close();
  });

  it.each([
    [0, 'preview.png'],
    [1, 'preview-raw.png'],
    [2, 'preview-outside.png'],
  ])('matches the preview from camera %d within 2%', async (camera, preview) => {
    expect(await differenceFrom(preview, await call('drawBake', '/bake', { camera }))).toBeLessThan(0.02);
    expect([...tab.errors, ...tab.outsideRequests]).toEqual([]);
  });

  it("takes no diffuse light from the scene's environment, which the lightmaps already hold", async () => {
    expect(await differenceFrom('preview.png', await call('drawBake', '/bake', { environment: 50_000 }))).toBeLessThan(
      0.02,
    );
  });

  it('matches the preview within 2% as baked.glb, with no code of its own', async () => {
    expect(await differenceFrom('preview.png', await call('drawGlb', '/bake/baked.glb', SIZE))).toBeLessThan(0.02);
  });

  it('names surfaces, keeps physical materials on request, and loads light groups', async () => {
    const facts = await tab.page.evaluate(async () => {
      const loaded = await window.loadBake(new URL('/bake/', location), { materials: 'gltf' });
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
    });
    expect(facts).toEqual({
      metal: [1, true],
      crateIsPreviewOnly: true,
      spansAtlases: true,
      isScaled: true,
      groupMatches: true,
      unknownGroup: 'OptionError',
    });
  });

  it('says what is wrong with a URL that holds no bake', async () => {
    await expect(call('drawBake', '/test')).rejects.toThrow(/test\/lightmap.json: cannot load it .*404/);
  });
});
