import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { encodeSceneGlb } from '../../../dist/formats/glb.js';
import { bake, readScene } from '../../../dist/index.js';
import { compareWithCycles, hasBlender, runPython } from '../../support/blender.js';
import { glbJson, validationErrors } from '../../support/gltf.ts';
import { near, newFolder, problemsOf, writeFiles } from '../../support/scene-files.ts';

const skip = !process.env.CI && !hasBlender();
if (skip)
  console.warn('Skipping the Blender tests: blender is not installed (on Debian, it also needs python3-numpy).');

afterEach(() => vi.unstubAllEnvs());

it('says how to get Blender if it cannot be run', async () => {
  vi.stubEnv('KILN_BLENDER', join(newFolder(), 'absent'));
  expect(await problemsOf(readScene(writeFiles({ 'house.blend': 'BLENDER' })))).toEqual([
    expect.stringMatching(/^house.blend: a .blend is read by Blender.*KILN_BLENDER/),
  ]);
});

describe.skipIf(skip)('a .blend', () => {
  const folder = newFolder();
  const file = join(folder, 'lamps.blend');
  let scene;
  let result;
  beforeAll(async () => {
    runPython(`folder = ${JSON.stringify(folder)}\n${readFileSync(new URL('lamps.py', import.meta.url), 'utf8')}`);
    scene = await readScene(file, { texelSize: 0.1 });
    result = await bake(scene);
  }, 120_000);

  it('brings its lamps with their sizes, its active camera and its properties, and runs no script', () => {
    const lights = Object.fromEntries(scene.lights.map((light) => [light.id, light]));
    expect(Object.keys(lights).sort()).toEqual(['Bulb', 'Spot', 'Sun', 'Washer', 'World']);
    expect([lights.Bulb.radius, lights.Sun.angle, lights.Sun.irradiance[0]]).toEqual(near([0.2, 3, 0.2 * 683], 3));
    expect(scene.cameras.map(({ id }) => id)).toEqual(['Above', 'A spare']);
    expect(scene.surfaces).toMatchObject([{ id: 'Plane', texelScale: 2 }, { id: 'Cube' }, { id: 'Panel' }]);
    expect([scene.warnings, scene.files, existsSync(join(folder, 'script-ran'))]).toEqual([[], [file], false]);
  });

  it('is lit as in Cycles, in every block of the picture and each colour', async () => {
    const { cycles, kiln } = await compareWithCycles(file, result, folder, {
      width: 32,
      height: 32,
      block: 4,
      samples: 256,
    });
    expect(Math.max(...kiln.map((value, i) => Math.abs(value / cycles[i] - 1)))).toBeLessThan(0.05);
  }, 120_000);

  it('gives a scene.glb in which an area lamp is only a node', async () => {
    const bytes = await encodeSceneGlb(result);
    expect(await validationErrors(bytes)).toEqual([]);
    expect(glbJson(bytes).nodes.filter(({ name }) => name === 'Panel')).toEqual([
      expect.not.objectContaining({ mesh: expect.anything() }),
    ]);
  });

  it('can be placed in a scene, whose sky wins and whose parts reach its lamps', async () => {
    const parts = '<part name="Panel" light-group="panels"/><part name="S*" skip="true"/>';
    const body = `<material id="grey"/><mesh src="lamps.blend" material="grey">${parts}</mesh><sky id="own" radiance="1"/>`;
    writeFileSync(join(folder, 'scene.xml'), `<scene>${body}</scene>`);
    const { lights, materials } = await readScene(join(folder, 'scene.xml'));
    expect(lights.map(({ id }) => id).sort()).toEqual(['Bulb', 'Washer', 'own']);
    expect(materials).toMatchObject([{ id: 'grey' }, { id: 'Panel', visible: false, group: 'panels' }]);
  }, 120_000);

  it("that is damaged gets Blender's own reason", async () => {
    expect(await problemsOf(readScene(writeFiles({ 'house.blend': 'not one' })))).toEqual([
      expect.stringMatching(/^house.blend: Blender could not export it \(Error: .*format/),
    ]);
  }, 120_000);
});
