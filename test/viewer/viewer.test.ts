import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { luminance } from '../../dist/model/color.js';
import { decodeTextureImage } from '../../dist/read/images/texture-image.js';
import { falseColor, luxPosition } from '../../dist/show/preview/false-color.js';
import { startViewer } from '../../dist/viewer/server.js';
import { fixtureBake, fixtureCamera, fixtureIrradiance, ROOM } from '../support/bake-fixture.ts';
import { describeInBrowser, launchBrowser, openPage } from '../support/browser.ts';
import { pngOf } from '../support/png.ts';
import { useStore } from '../support/stored-bakes.ts';

const [WIDTH, HEIGHT] = [800, 600];
/** The canvas has this many pixels to one of the page, since each is slow to draw in software. */
const SCALE = 1 / 4;
const CAMERA = fixtureCamera([0, 1, 3.4], [0, 1, 0], { width: SCALE * WIDTH, height: SCALE * HEIGHT });
const ODD_NAME = `<img src="x">'s`;
const GROUPS = { lamps: fixtureIrradiance, [ODD_NAME]: ([, y]) => [20 + 30 * y, 40, 90] };
const SKY = { kind: 'sky', model: 'overcast', radiance: [20, 30, 60], group: ODD_NAME, shadows: true, direct: true };
const AXES = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];
/** On the back wall, the ceiling's lamp and the sky. */
const [WALL, LAMP, ABOVE] = [
  [0.6, 0.4, -1],
  [0, 1.99, 0],
  [1.8, 2, 0],
];

function pixelOf([x, y, z]) {
  const perMetre = HEIGHT / 2 / Math.tan((CAMERA.fov * Math.PI) / 360) / (3.4 - z);
  return [Math.round(WIDTH / 2 + x * perMetre), Math.round(HEIGHT / 2 - (y - 1) * perMetre)];
}

function colorAt({ data, width }, point) {
  const [x, y] = pixelOf(point).map((at) => Math.floor(SCALE * at));
  return [...data.subarray((y * width + x) * 4).subarray(0, 3)];
}

function expectNear(actual, expected, tolerance) {
  expect(Math.max(...actual.map((value, i) => Math.abs(value - expected[i]))), `${actual}`).toBeLessThan(tolerance);
}

/** The room, with its lamp in a group, under a sky in the other. */
function room(fields) {
  const quads = ROOM.map((quad) => ({ ...quad, material: { ...quad.material, group: 'lamps' } }));
  return fixtureBake({ quads, groups: GROUPS, cameras: [CAMERA], lights: [{ ...SKY, axes: AXES }], ...fields });
}

// One page serves every test, in order, since starting WebGL in software takes seconds.
describeInBrowser('the viewer', () => {
  const { save } = useStore();
  let [folder, browser, server, page, errors, outsideRequests] = [];

  beforeAll(async () => {
    [browser, folder] = await Promise.all([launchBrowser(), save(room())]);
    server = await startViewer(folder);
    const viewport = { width: WIDTH, height: HEIGHT };
    ({ page, errors, outsideRequests } = await openPage(browser, server.url, { viewport, deviceScaleFactor: SCALE }));
    await page.waitForSelector('#status', { state: 'hidden' });
  });
  afterAll(() => Promise.all([browser.close(), server.close()]));

  const nextFrame = () => page.evaluate(() => new Promise(requestAnimationFrame));

  /** The canvas alone. It keeps its picture only within the frame that draws it, so this asks for one. */
  async function picture() {
    const url = await page.evaluate(async () => {
      document.querySelector('form').dispatchEvent(new Event('input'));
      await new Promise(requestAnimationFrame);
      return document.querySelector('canvas').toDataURL();
    });
    return PNG.sync.read(Buffer.from(url.split(',')[1], 'base64'));
  }

  async function clickFor(point) {
    await page.mouse.click(...pixelOf(point));
    await nextFrame();
    const [lux, surface, , place] = await page.locator('#values > *').allTextContents();
    return { lux: Number.parseFloat(lux), surface, place: place.slice(3).split(', ').map(Number) };
  }

  async function expectLikePreview() {
    const [shown, preview] = [await picture(), PNG.sync.read(await readFile(join(folder, 'preview.png')))];
    const difference = shown.data.reduce((sum, level, i) => sum + Math.abs(level - preview.data[i]), 0);
    expect(difference / (shown.width * shown.height * 3)).toBeLessThan(1);
  }

  async function bakeAgain(bake) {
    await save(bake, {}, folder);
    await page.waitForFunction((name) => document.querySelector('h1').textContent === name, bake.name);
  }

  test('starts as the preview', expectLikePreview);

  test('a click gives the lux, surface and place', async () => {
    const { lux, surface, place } = await clickFor(WALL);
    expect(surface).toBe('back');
    expectNear(place, WALL, 0.01);
    expectNear([lux], [luminance(...GROUPS.lamps(WALL)) + luminance(...GROUPS[ODD_NAME](WALL))], 1);
  });

  test("a group's slider and colour change its light, its lamp and its sky", async () => {
    const before = await picture();
    await page.getByLabel('Brightness of lamps').fill('0');
    const dimmed = await picture();
    expect(colorAt(dimmed, WALL)[0]).toBeLessThan(colorAt(before, WALL)[0] - 40);
    expect(colorAt(dimmed, LAMP)).toEqual([0, 0, 0]);
    expect(colorAt(dimmed, ABOVE)).toEqual(colorAt(before, ABOVE));
    expectNear([(await clickFor(WALL)).lux], [luminance(...GROUPS[ODD_NAME](WALL))], 0.2);

    await page.getByLabel(`Colour of ${ODD_NAME}`).fill('#0000ff');
    const blue = await picture();
    for (const point of [WALL, ABOVE]) expectNear(colorAt(blue, point), [0, 0, colorAt(dimmed, point)[2]], 2);
    expect(await page.textContent('#flags')).toBe(`--set lamps=0 --set '<img src="x">'\\''s=0,0,1' `);

    await page.getByText('As baked').click();
    expect((await picture()).data.equals(before.data)).toBe(true);
  });

  test('a stop of exposure looks like twice the light', async () => {
    await page.getByLabel('Exposure').fill('-1');
    const darker = colorAt(await picture(), WALL);
    await page.getByLabel('Exposure').fill('0');
    for (const name of Object.keys(GROUPS)) await page.getByLabel(`Brightness of ${name}`).fill('0.5');
    expectNear(colorAt(await picture(), WALL), darker, 2);
    await page.getByText('As baked').click();
  });

  test('shows the light alone, false colours that match the legend, and flat tiles', async () => {
    const onGreenWall = [1, 0.5, 0];
    const lit = colorAt(await picture(), onGreenWall);
    await page.getByText('Light only').click();
    expect(colorAt(await picture(), onGreenWall)[0]).toBeGreaterThan(lit[0] + 60);

    await page.getByText('False colour').click();
    const { lux } = await clickFor(WALL);
    const ticks = (await page.locator('.legend span:visible').allInnerTexts()).map(Number);
    const position = luxPosition(lux, { min: ticks[0], max: ticks.at(-1) });
    expectNear(colorAt(await picture(), WALL), falseColor(position), 4);

    await page.getByText('Tiles', { exact: true }).click();
    const tiles = await picture();
    expect(colorAt(tiles, [0.1, 0.9, -1])).toEqual(colorAt(tiles, WALL));
    expect(colorAt(tiles, [0.6, 1.1, -1])).not.toEqual(colorAt(tiles, WALL));
    await page.getByText('Lit', { exact: true }).click();
  });

  test('walks, orbits, and goes back', async () => {
    await page.getByText('Walk', { exact: true }).click();
    await page.keyboard.down('KeyW');
    // The pin of the last click drifts outward as the wall comes nearer.
    await page.waitForFunction((x) => document.querySelector('#pin').offsetLeft > x, pixelOf(WALL)[0] + 4);
    await page.keyboard.up('KeyW');
    expect((await clickFor(WALL)).place[0]).toBeLessThan(0.59);
    await page.getByText('Reset view').click();

    await page.getByText('Orbit', { exact: true }).click();
    await page.mouse.move(600, 550);
    await page.mouse.down();
    await page.mouse.move(665, 550);
    await page.mouse.up();
    expect((await clickFor(WALL)).surface).toBe('right');
    await page.getByText('Reset view').click();
    expectNear((await clickFor(WALL)).place, WALL, 0.01);
  });

  test('follows a new bake, and keeps the camera and the sliders', async () => {
    await page.getByLabel('Brightness of lamps').fill('2');
    const cameras = [fixtureCamera([5, 5, 5], [0, 0, 0])];
    await bakeAgain(room({ name: ODD_NAME, cameras, groups: { lamps: () => [70, 70, 70] } }));
    const { lux, place } = await clickFor(WALL);
    expect(lux).toBe(140);
    expectNear(place, WALL, 0.01);
    expect(await page.locator('.group').count()).toBe(1);
  });

  test('a click goes through glass and holes, but not through what is solid', async () => {
    const [clear, solid] = [0, 255].map((alpha) => [255, 255, 255, alpha]);
    const image = await decodeTextureImage(pngOf([[solid], [clear]]), 'fence.png', { file: 'fence.png' });
    const texture = { image, uvSet: 0, transform: [1, 0, 0, 1, 0, 0], wrapU: 'clamp', wrapV: 'clamp' };
    const sheet = (id, z, material) => ({ id, corner: [-1, 0, z], u: [2, 0, 0], v: [0, 2, 0], material });
    const sheets = [sheet('fence', -0.5, { texture, alphaCutoff: 0.5 }), sheet('pane', 0, { transmission: 0.9 })];
    await bakeAgain(room({ name: 'fenced', quads: [...ROOM, ...sheets] }));
    expect((await clickFor(WALL)).surface).toBe('back');
    expect((await clickFor([0.6, 1.6, -1])).surface).toBe('fence');
  });

  test('draws surfaces without a lightmap, and a sky image the right way round', async () => {
    const pixels = Float32Array.from({ length: 32 * 16 * 3 }, (_, i) => [(i / 3) % 32, i / 96, 5][i % 3] * 3);
    const sky = { ...SKY, radiance: [1, 1, 1], axes: AXES, image: { width: 32, height: 16, pixels } };
    const bake = room({ name: 'plain', groups: {}, lights: [sky] });
    bake.atlases.push({ ...bake.atlases[0], previewOnly: true });
    bake.lighting.atlases.push(bake.lighting.atlases[0].map(() => 33));
    bake.surfaces[1].lightmap = false;
    bake.surfaces[1].meshes[0].atlas = 1;
    await bakeAgain(bake);
    await expectLikePreview();
    expect((await clickFor(WALL)).lux).toBe(33);
    expect(await page.isVisible('#lights')).toBe(false);
  });

  test('keeps the last bake when the next cannot be read', async () => {
    await writeFile(join(folder, 'lightmap.json'), '{}');
    await writeFile(join(folder, 'kiln-files.json'), '{}');
    await page.getByText('Cannot show the bake').waitFor();
    expect((await clickFor(WALL)).lux).toBe(33);
  });

  test('has logged no error and asked nothing of another server', () => {
    expect([...errors, ...outsideRequests]).toEqual([]);
  });
});
