import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { bake, packBake, sampleProbes } from '../../dist/index.js';
import { triangleFile } from '../read/gltf/files.ts';
import { level } from '../support/baking.ts';
import { describeInBrowser } from '../support/browser.ts';
import { doorFile } from '../support/door.ts';
import { near, writeFiles } from '../support/scene-files.ts';
import { openPages, pictureOf, RENDERERS } from './pages.ts';

/** A pixel's level, over 255, is its luminance over this. */
const WHITE = 32;
const CAMERA = '<camera position="0 1 1" width="8" height="8" tone-map="raw" exposure="-5"/>';
const room = (box) => `<scene><bake texel-size="0.08" quality="draft"/>${CAMERA}
  <material id="wall" color="0.6"/><material id="white" color="0.8"/><material id="panel" color="0" emission="100"/>
  <room material="wall" min="-2 0 -2" max="2 2.5 2"/>${level([-1, 0], 2.49, [-0.8, 0.2], 'material="panel"', true)}
  <box material="white" min="0.3 0 0.2" max="0.9 0.6 0.8" ${box}/></scene>`;

/** A chrome floor, and a far wall that is red below a height of 1 m and green above. */
const HALL = `<scene><bake texel-size="0.5" quality="draft"/>${CAMERA}<material id="black" color="0"/>
  <material id="low" color="0" emission="16 0 0" light-group="low"/><material id="high" color="0" emission="0 16 0"/>
  <room material="black" min="-2 -0.001 -2" max="2 3 2"/><mesh src="chrome.gltf" scale="4" rotate="-90 0 0" translate="-2 0 2"/>
  <quad material="low" points="-2 0 -1.99, 2 0 -1.99, 2 1 -1.99, -2 1 -1.99"/>
  <quad material="high" points="-2 1 -1.99, 2 1 -1.99, 2 3 -1.99, -2 3 -1.99"/></scene>`;

const first = writeFiles({
  'moving.xml': room('dynamic="true"'),
  'still.xml': room(''),
  'hall.xml': HALL,
  'chrome.gltf': JSON.stringify(triangleFile({ materials: [{ pbrMetallicRoughness: { roughnessFactor: 0 } }] }).json),
  'door.xml': `<scene><bake texel-size="0.5" quality="draft"/>${CAMERA}<mesh src="door.gltf"/><sky radiance="20"/></scene>`,
  'door.gltf': JSON.stringify(doorFile()),
});
const file = (name) => join(dirname(first), name);

/** The mean luminance of a picture, in each channel. */
function meanOf(picture) {
  const { data } = pictureOf(picture);
  return [0, 1, 2].map(
    (c) => (WHITE * data.reduce((sum, value, i) => sum + (i % 4 === c ? value : 0), 0)) / (255 * (data.length / 4)),
  );
}

describeInBrowser('probes in three.js', () => {
  let pages;
  const bakes = {};
  async function bakeAll() {
    for (const name of ['moving', 'still', 'hall', 'door']) {
      bakes[name] = await bake(file(`${name}.xml`), {
        out: name === 'moving' ? file(name) : undefined,
        probes: /moving|door/.test(name) && 0.5,
        threads: 1,
      });
      if (name !== 'moving')
        await writeFile(file(`${name}.glb`), await packBake(bakes[name], { groups: true, threads: 1 }));
    }
  }
  beforeAll(async () => {
    [pages] = await Promise.all([openPages(dirname(first)), bakeAll()]);
  });
  afterAll(() => pages?.close());

  describe.each(RENDERERS)('on %s', (name) => {
    const run = (...code) => pages.tabs[name].page.evaluate(...code);

    it('lights a dynamic box within 15% of the same box baked, on each open face', async () => {
      const facesOf = (url) =>
        run(async (url) => {
          const [lit, pictures] = [await loadBake(url), []];
          for (const [x, y, z] of [
            [1, 0, 0],
            [-1, 0, 0],
            [0, 1, 1e-3],
            [0, 0, 1],
            [0, 0, -1],
          ]) {
            const from = [0.6 + 0.9 * x, 0.3 + 0.9 * y, 0.5 + 0.9 * z];
            pictures.push(await draw(lit, { from, to: [0.6, 0.3, 0.5], fov: 52 }));
          }
          return pictures;
        }, url).then((pictures) => pictures.map((picture) => meanOf(picture)[1]));
      const [moving, still] = [await facesOf('/files/moving'), await facesOf('/files/still.glb')];
      for (const [i, light] of moving.entries()) expect(Math.abs(light / still[i] - 1)).toBeLessThan(0.15);
    });

    it('lights instances and skinned meshes where they are, as sampleProbes says, however the bake is moved', async () => {
      const places = [
        [-0.5, 1.6, -0.3],
        [1.7, 0.4, -1.5],
      ];
      const pictures = await run(async (places) => {
        const lit = await loadBake('/files/moving');
        const shift = new THREE.Vector3(10, 0, 0);
        lit.scene.position.copy(shift);
        const [instance, skin] = places.map((place) => new THREE.Vector3(...place).add(shift));
        const geometry = new THREE.PlaneGeometry(0.1, 0.1).rotateX(-Math.PI / 2);
        geometry.setAttribute('skinIndex', new THREE.Uint16BufferAttribute(new Uint16Array(16), 4));
        geometry.setAttribute('skinWeight', new THREE.Float32BufferAttribute(Array(4).fill([1, 0, 0, 0]).flat(), 4));
        const material = new THREE.MeshLambertMaterial({ color: new THREE.Color(0.5, 0.5, 0.5) });
        const instanced = new THREE.InstancedMesh(geometry, material, 2);
        instanced.setMatrixAt(1, new THREE.Matrix4().setPosition(instance));
        const [skinned, bone] = [new THREE.SkinnedMesh(geometry, material), new THREE.Bone()];
        skinned.add(bone).bind(new THREE.Skeleton([bone]));
        bone.position.copy(skin);
        skinned.frustumCulled = false;
        const objects = [new THREE.Group().add(instanced, skinned)];
        lit.applyProbes(objects[0]);
        const look = ({ x, y, z }) => draw(lit, { objects, from: [x, y + 0.2, z + 1e-4], to: [x, y, z], fov: 2 });
        return [await look(instance), await look(skin)];
      }, places);
      for (const [i, place] of places.entries()) {
        const expected = (0.5 * sampleProbes(bakes.moving, place, [0, 1, 0])[1]) / Math.PI;
        expect(Math.abs(meanOf(pictures[i])[1] - expected)).toBeLessThan(0.01 * expected + WHITE / 255);
      }
    });

    it('turns a packed door on its hinge, lit all the way', async () => {
      const { edges, pictures } = await run(async () => {
        const lit = await loadBake('/files/door.glb');
        const mixer = new THREE.AnimationMixer(lit.scene);
        const edgesNow = () =>
          [-0.5, 0.5].map((x) =>
            lit.scene
              .getObjectByName('Door')
              .localToWorld(new THREE.Vector3(x, 0, 0))
              .toArray(),
          );
        const seen = {
          edges: [edgesNow()],
          pictures: [await draw(lit, { from: [1.5, 1, 1], to: [1.5, 1, 0], fov: 20 })],
        };
        mixer.clipAction(lit.animations[0]).play();
        mixer.update(0.9999);
        seen.edges.push(edgesNow());
        seen.pictures.push(await draw(lit, { from: [2, 1, -0.5], to: [1, 1, -0.5], fov: 20 }));
        return seen;
      });
      expect(edges.flat()).toEqual(
        [
          [1, 1, 0],
          [2, 1, 0],
          [1, 1, 0],
          [1, 1, -1],
        ].map((point) => near(point, 2)),
      );
      // Red oak, under the sky and over a white floor.
      for (const picture of pictures)
        expect(meanOf(picture)).toEqual([expect.closeTo(16, -0.3), expect.closeTo(2, 0), expect.closeTo(2, 0)]);
    });

    it("keeps the file's chrome, which shows the wall where a mirror would, in any mix", async () => {
      const pictures = await run(async () => {
        const lit = await loadBake('/files/hall.glb');
        // From a height of 1 m at z = 1.8, the floor shows the wall's change of colour at z = -0.1.
        const look = (z) => draw(lit, { from: [-1.5, 1, 1.8], to: [-1.5, 0, z], fov: 1 });
        const seen = [await look(-0.25), await look(0.05)];
        await lit.mixProbes({ low: 0.5 });
        return [...seen, await look(-0.25)];
      });
      expect(pictures.map(meanOf)).toEqual(
        [
          [16, 0, 0],
          [0, 16, 0],
          [8, 0, 0],
        ].map((light) => near(light, -0.2)),
      );
    });

    it('has logged no error', () => expect(pages.tabs[name].errors).toEqual([]));
  });
});
