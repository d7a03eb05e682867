import { describe, expect, it } from 'vitest';
import { encodeSceneGlb } from '../../dist/formats/glb/encode.js';
import { bakeBody, level, readings } from '../support/baking.ts';
import { glbJson } from '../support/gltf.ts';
import { near, png, problemsOf, QUAD, readBody, readFiles, TRIANGLE_OBJ, writeFiles } from '../support/scene-files.ts';

describe('the sky and sun options', () => {
  it.each([
    ['0,0', [0, 0, 1], 10_000],
    [[90, 0, 5], [-1, 0, 0], 5],
    ['-90 30 0', [Math.sqrt(0.75), -0.5, 0], 0],
  ])('put the sun at %s', async (sun, direction, lux) => {
    expect((await readBody(QUAD, {}, { sun })).lights).toMatchObject([
      { direction: near(direction), irradiance: [lux, lux, lux] },
    ]);
  });

  it("replace the scene's lights of their kind, and no others", async () => {
    const body = `${QUAD}<sky radiance="1"/><sun direction="0 -1 0" irradiance="2"/><point-light intensity="3"/>`;
    const { lights } = await readBody(body, {}, { sky: '4,5,6' });
    expect(lights).toMatchObject([{ kind: 'sun' }, { kind: 'point' }, { kind: 'sky', radiance: [4, 5, 6] }]);
  });

  it('leave a bare model its default sky only if they give none', async () => {
    const kinds = async (options) =>
      (await readFiles({ 'm.obj': TRIANGLE_OBJ }, options)).lights.map(({ kind, image }) => [kind, !!image]);
    expect(await kinds({ sun: [0, 45] })).toEqual([
      ['sun', false],
      ['sky', true],
    ]);
    expect(await kinds({ sky: 0 })).toEqual([['sky', false]]);
  });

  it('take an image, which is then watched', async () => {
    const sky = writeFiles({ 'sky.png': png([255, 0, 0, 255], [0, 0, 0, 255]) });
    const { lights, files } = await readBody(QUAD, {}, { sky });
    expect([...lights[0].image.pixels]).toEqual([1, 0, 0, 0, 0, 0]);
    expect(files).toContain(sky);
    expect(await problemsOf(readBody(QUAD, {}, { sky: 'absent.hdr' }))).toEqual([
      expect.stringContaining('absent.hdr: it does not exist'),
    ]);
  });

  it.each([
    { sun: '45' },
    { sun: '0,91' },
    { sun: '0,5,-1' },
    { sun: 'noon' },
    { sky: -1 },
    { sky: 'blue' },
    { sky: '0,5' },
  ])('refuse %o', async (options) => {
    expect(await problemsOf(readBody(QUAD, {}, options), 'OptionError')).toEqual([
      expect.stringMatching(/^the (sun|sky) must be/),
    ]);
  });
});

it.each([0.5, 3])('an invisible emitter %s m from middle to edge gives its light, and blocks none', async (half) => {
  const body = `<material id="panel" emission="100" visible="false"/>${level([-half, half], 1, [-half, half], 'material="panel"', true)}
    ${level([-3, 3], -0.001, [-3, 3], 'id="floor"')}<sun direction="0 -1 0" irradiance="50"/><sensor position="0 0 0"/>`;
  const result = await bakeBody(body, { texelSize: 0.2 });
  const tangent = half / Math.hypot(half, 1);
  expect(readings(result)[0] / (50 + 400 * tangent * Math.atan(tangent))).toBeCloseTo(1, 2);
  expect(result.warnings).toEqual([]);
  expect(glbJson(await encodeSceneGlb(result)).meshes.map(({ name }) => name)).toEqual(['floor']);
});
