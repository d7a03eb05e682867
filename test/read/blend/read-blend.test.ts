import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { encodeSceneGlb } from '../../../dist/formats/glb/encode.js';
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
    const errorsOver = await compareWithCycles(file, result, folder, {
      width: 32,
      height: 32,
      samples: 256,
    });
    expect(Math.max(...errorsOver(8, 8).map(Math.abs))).toBeLessThan(0.05);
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

  it('is read as Cycles renders it, however it was built', async () => {
    runPython(`folder = ${JSON.stringify(folder)}\n${readFileSync(new URL('habits.py', import.meta.url), 'utf8')}`);
    const { surfaces, dynamic, materials, lights, warnings } = await readScene(join(folder, 'habits.blend'), {
      skipMissingTextures: true,
    });
    const triangles = (some) => Object.fromEntries(some.map(({ id, mesh }) => [id, mesh.indices.length / 3]));
    const plain = {
      Ramp: 12,
      Mix: 12,
      Glow: 12,
      Pane: 12,
      Shade: 12,
      Tiles: 12,
      Piece: 12,
      Linked: 12,
      Bulb: 12,
      Lost: 12,
    };
    expect(triangles(surfaces)).toEqual({ ...plain, Scatter: 8 * 12, 'Viewport off': 24 });
    expect(triangles(dynamic)).toEqual({ Shadowless: 12, Lift: 12 });
    expect(dynamic.find(({ id }) => id === 'Lift').mesh.positions[1]).toBeGreaterThan(4);
    expect(lights).toMatchObject([{ id: 'Fill', shadows: false }, { id: 'World' }]);

    const { Ramp, Mix, Glow, Pane, Shade, Tiles, Lost } = Object.fromEntries(materials.map((each) => [each.id, each]));
    expect([...Ramp.color, ...Mix.color]).toEqual(near([0.4, 0.1, 0, 0.1, 0.5, 0.1], 1));
    expect(Glow.emission[0]).toBeGreaterThan(5 * Glow.emission[2]);
    const bulb = materials[surfaces.find(({ id }) => id === 'Bulb').material];
    expect([bulb.emission, bulb.transmission, Glow.transmission]).toEqual([Glow.emission, 1, 0]);
    expect(Pane.transmission).toBeGreaterThan(0.9);
    expect([...Shade.color, ...Shade.translucency.color]).toEqual(near([0.4, 0.4, 0.4, 0.3, 0.2, 0.1], 1));
    expect([Tiles.texture.image.name, Tiles.mirror]).toEqual(['tiles', undefined]);
    expect(Lost.color).toEqual([0.8, 0.8, 0.8]);
    expect(warnings).toEqual([
      expect.stringMatching(/cannot hold the nodes of "Ramp", .* and 1 more/),
      expect.stringMatching(/1 texture is missing: .*gone.png/),
    ]);
  }, 120_000);

  it("that is damaged gets Blender's own reason", async () => {
    expect(await problemsOf(readScene(writeFiles({ 'house.blend': 'not one' })))).toEqual([
      expect.stringMatching(/^house.blend: Blender could not export it \(Error: .*format/),
    ]);
  }, 120_000);
});
