import { readFile, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { bake, watchBake } from '../../dist/index.js';
import { postActivity } from '../../dist/store/activity.js';
import { startViewer } from '../../dist/viewer/server.js';
import { fixtureBake, fixtureCamera, ROOM } from '../support/bake-fixture.ts';
import { describeInBrowser, launchBrowser, openPage } from '../support/browser.ts';
import { runKiln } from '../support/run-kiln.js';
import { near, writeFiles } from '../support/scene-files.ts';
import { readLightmap, useStore } from '../support/stored-bakes.ts';

const [WIDTH, HEIGHT] = [720, 300];
/** The canvas has this many pixels to one of the page, since each is slow to draw in software. */
const SCALE = 1 / 3;
const CENTER = [WIDTH / 2, HEIGHT / 2];
const WALLS = [...ROOM.slice(0, 5), { id: 'front', corner: [1, 0, 1], u: [-2, 0, 0], v: [0, 2, 0] }];
/** A closed room that has an outside too. */
const HUT = [...WALLS, ...WALLS.map(({ corner, u, v }, i) => ({ id: `outside-${i}`, corner, u: v, v: u }))];
const INSIDE = fixtureCamera([0, 1, 0.9], [0, 1, -1]);

// One page serves every test, in order, since starting WebGL in software takes seconds.
describeInBrowser('using the viewer', () => {
  const { save, newFolder } = useStore();
  let [folder, browser, server, page, errors] = [];
  let bakes = 0;

  beforeAll(async () => {
    [browser, folder] = await Promise.all([launchBrowser(), save(fixtureBake())]);
    server = await startViewer(folder);
    const viewport = { width: WIDTH, height: HEIGHT };
    ({ page, errors } = await openPage(browser, server.url, { viewport, deviceScaleFactor: SCALE }));
    await page.waitForSelector('#status', { state: 'hidden' });
  });
  afterAll(() => Promise.all([browser.close(), server.close()]));

  const nextFrame = () => page.evaluate(() => new Promise(requestAnimationFrame));
  const press = (text) => page.getByText(text, { exact: true }).click();

  async function bakeAgain(fields) {
    const name = `bake ${++bakes}`;
    await save(fixtureBake({ quads: HUT, cameras: [INSIDE], name, ...fields }), {}, folder);
    await page.getByRole('heading', { name }).waitFor();
  }

  async function show(fields) {
    await bakeAgain(fields);
    await press('Orbit');
    await press('Reset view');
  }

  async function reading() {
    const [, surface, , place] = await page.locator('#values > *').allTextContents();
    return { surface, place: place.slice(3).split(', ').map(Number) };
  }

  /** What lies at some pixels right of and above the centre. */
  async function look(right = 0, up = 0) {
    await page.keyboard.press('Escape');
    await nextFrame();
    await page.mouse.click(CENTER[0] + right, CENTER[1] - up);
    await nextFrame();
    expect(await page.isHidden('#reading')).toBe(false);
    return reading();
  }

  /** The colours at some pixels right of and above the centre, in a fresh frame. */
  const colorsAt = (...offsets) =>
    page.evaluate(
      async (pixels) => {
        document.querySelector('form').dispatchEvent(new Event('input'));
        await new Promise(requestAnimationFrame);
        const copy = new OffscreenCanvas(innerWidth, innerHeight).getContext('2d');
        copy.drawImage(document.querySelector('canvas'), 0, 0);
        return pixels.map((pixel) => [...copy.getImageData(...pixel, 1, 1).data.subarray(0, 3)]);
      },
      offsets.map(([right, up]) => [SCALE * (CENTER[0] + right), SCALE * (CENTER[1] - up)]),
    );

  async function drag(right, button = 'left') {
    await page.mouse.move(CENTER[0] + 200, HEIGHT - 10);
    await page.mouse.down({ button });
    await page.mouse.move(CENTER[0] + 200 + right, HEIGHT - 10);
    await page.mouse.up({ button });
    await nextFrame();
  }

  const scroll = (notches) =>
    page.evaluate(
      ([notches, clientX, clientY]) => {
        const event = new WheelEvent('wheel', { deltaY: -100 * Math.sign(notches), clientX, clientY });
        for (let i = 0; i < Math.abs(notches); i++) document.querySelector('canvas').dispatchEvent(event);
      },
      [notches, ...CENTER],
    );

  /** The distance to a wall that faces the camera, from how far aside a ray 100 pixels off lands. */
  async function distance(axis = 0) {
    const [middle, aside] = [await look(), await look(100)];
    return (Math.abs(aside.place[axis] - middle.place[axis]) * HEIGHT) / 200 / Math.tan((25 * Math.PI) / 180);
  }

  test('no drag or scroll takes an orbit out of a room', async () => {
    await show();
    for (const move of [() => scroll(-10), () => drag(-25), () => drag(-90), () => scroll(60)]) {
      await move();
      expect((await look()).surface).not.toMatch(/outside/);
    }
  });

  test('zoom and pan keep their pace down a long hall', async () => {
    const stretch = ([x, y, z]) => [x, y, 20 * z];
    const quads = WALLS.map(({ id, corner, u, v }) => ({ id, corner: stretch(corner), u: stretch(u), v: stretch(v) }));
    await show({ quads });
    const depthAfter = async (notches) => scroll(notches).then(async () => (await look(100)).place[2]);
    const [first, second, third] = [await depthAfter(35), await depthAfter(5), await depthAfter(5)];
    expect(first - second).toBeGreaterThan(0.5);
    expect(second - third).toBeCloseTo(first - second, 1);
    await drag(-30, 'right');
    expect((await look(100)).place[2] - third).toBeGreaterThan(0.3);
  });

  test('a scene with Z up stays upright as it turns', async () => {
    await show({ cameras: [fixtureCamera([0.8, 1, 0], [-1, 1, 0], { up: [0, 0, 1] })] });
    await drag(20);
    const [low, high] = [await look(), await look(0, 60)];
    expect([low.place[2], high.place[1] - low.place[1]]).toEqual(near([0, 0], 2));
    expect(high.place[2]).toBeGreaterThan(0.2);
  });

  test('in a hut on a vast field, the arrows walk at a human pace after any control is clicked', async () => {
    const field = { id: 'field', corner: [-500, -1, 500], u: [1000, 0, 0], v: [0, 0, -1000] };
    const card = {
      id: 'card',
      corner: [-0.1, 0.8, 0.7],
      u: [0.06, 0, 0],
      v: [0, 0.4, 0],
      material: { color: [1, 0, 0] },
    };
    await show({ quads: [...HUT, field, card] });
    await press('Walk');
    await page.getByLabel('Exposure').click();
    const exposure = await page.getByLabel('Exposure').inputValue();
    const [[red, green]] = await colorsAt([-110, 0]);
    expect([red > 50, green], 'the card, 20 cm away, is drawn').toEqual([true, 0]);
    await page.keyboard.down('ArrowUp');
    await nextFrame();
    await nextFrame();
    await page.keyboard.up('ArrowUp');
    expect(await page.getByLabel('Exposure').inputValue()).toBe(exposure);
    expect((await look()).surface).toBe('back');
    expect(await distance()).toBeLessThan(1.899);
  });

  test('a vast field does not show through a floor that lies 1 cm above it', async () => {
    const field = {
      id: 'field',
      corner: [-500, -0.01, 500],
      u: [1000, 0, 0],
      v: [0, 0, -1000],
      material: { color: [0, 1, 0] },
    };
    for (const [from, to] of [
      [
        [-0.8, 0.5, -0.7],
        [1, 0, 0],
      ],
      [
        [0.7, 1.8, -0.8],
        [0.5, 0, 0.6],
      ],
    ]) {
      await show({ quads: [...HUT, field], cameras: [fixtureCamera(from, to)] });
      for (const [red] of await colorsAt([0, -40], [20, -100])) expect(red).toBeGreaterThan(20);
    }
  });

  test('the probes can be shown, and a ball that they light can be dragged, placed and dimmed', async () => {
    expect(await page.isHidden('#probes')).toBe(true);
    const scene = writeFiles({
      'probed.xml': `<scene><bake texel-size="0.5" quality="draft"/><camera position="0 1 1.9" look-at="0 1 0"/>
        <material id="blue" color="0 0 0.5"/><room material="blue" min="-2 0 -2" max="2 2 2"/><probes spacing="1"/>
        <point-light position="0 1.2 1.5" intensity="50" light-group="lamp"/></scene>`,
    });
    await bake(scene, { out: folder });
    await page.getByRole('heading', { name: 'probed' }).waitFor();
    await press('Reset view');
    const isWhite = async (...offsets) => (await colorsAt(...offsets)).map(([red]) => red > 30);
    expect(await isWhite([0, 0])).toEqual([false]);
    await press('Probes');
    expect(await isWhite([0, 0], [40, 0])).toEqual([true, false]);
    await press('Ball');
    await page.mouse.move(...CENTER);
    await page.mouse.down();
    await page.mouse.move(CENTER[0] + 120, CENTER[1]);
    await page.mouse.up();
    expect(await isWhite([0, 0], [120, 0])).toEqual([false, true]);
    await page.mouse.click(CENTER[0], CENTER[1] + 50);
    expect(await isWhite([0, -53], [120, 0])).toEqual([true, false]);
    await page.getByLabel('Brightness of lamp').fill('0');
    await expect.poll(() => isWhite([0, -53]), { timeout: 20_000 }).toEqual([false]);
    await press('As baked');
    await press('No probes');
  });

  test('the pin stays on its point, hides behind things, and can be dismissed', async () => {
    await show();
    const pinned = await look();
    await bakeAgain({ quads: [...HUT, { id: 'box', corner: [-0.1, 0.9, 0], u: [0.2, 0, 0], v: [0, 0.2, 0] }] });
    await nextFrame();
    expect(await page.isHidden('#reading')).toBe(true);
    await drag(-120, 'right');
    expect([await page.isHidden('#reading'), await reading()]).toEqual([false, pinned]);
    await page.keyboard.press('Escape');
    await nextFrame();
    expect(await page.isHidden('#reading')).toBe(true);
  });

  test('false colours follow the mix, and its flags work for any name', async () => {
    await show({ groups: { '-key': () => [9000, 9000, 9000], 'fill=1': () => [9, 9, 9] } });
    await page.getByLabel('Brightness of -key').fill('0');
    await page.getByLabel('Brightness of fill=1').fill('2');
    await press('False colour');
    await nextFrame();
    expect(await page.getAttribute('.legend', 'aria-label')).toBe('From 2 to 20 lux');
    const [out, flags] = [newFolder(), (await page.textContent('#flags')).trim().split(' ')];
    expect(await runKiln(['relight', folder, '--out', out, ...flags])).toMatchObject({ status: 0 });
    expect(readLightmap(out).sensors[0].irradiance).toEqual([18, 18, 18]);
    await press('Lit');
  });

  test("a bake's warnings and advice are shown", async () => {
    const solve = { ...fixtureBake().solve, converged: false, residual: 0.1 };
    await bakeAgain({ solve, warnings: ['The scene has <no> light.'] });
    expect(await page.innerText('#remarks')).toMatch(
      /2 warnings\s+The scene has <no> light.\s+The solve stopped.*--max-iterations/s,
    );
    await bakeAgain();
    expect(await page.isHidden('#remarks')).toBe(true);
  });

  test('a watched scene shows that it bakes, and its error', async () => {
    postActivity(folder, { state: 'baking' });
    await page.getByText('Baking…').waitFor();
    const stop = new AbortController();
    const file = writeFiles({ 'scene.xml': '<scene><qaud/></scene>' });
    const watching = watchBake(file, { out: folder, threads: 1, signal: stop.signal, onBake() {}, onError() {} });
    await page.getByText(/scene.xml:1:8: .*"qaud"/).waitFor();
    stop.abort();
    await watching;
    await page.waitForSelector('#status', { state: 'hidden' });
  });

  test('a file that is cut short is named until it is mended', async () => {
    const file = join(folder, 'lightmap-0.exr');
    const whole = await readFile(file);
    await truncate(file, 300);
    await page.getByText(/lightmap-0.exr: it is damaged/).waitFor();
    const loading = page.evaluate(`import('/kiln/three/index.js').then(({ loadBake }) => loadBake('/bake/'))`);
    await expect(loading).rejects.toThrow(/lightmap-0.exr: cannot load it \(it is cut short/);
    await writeFile(file, whole);
    await page.waitForSelector('#status', { state: 'hidden' });
  });

  test('the page holds no connection open, since a browser has only six for all its tabs', async () => {
    const open = new Set();
    page.on('request', (request) => open.add(request));
    for (const end of ['requestfinished', 'requestfailed']) page.on(end, (request) => open.delete(request));
    await page.setViewportSize({ width: 390, height: 500 });
    await page.reload();
    await page.waitForSelector('#status', { state: 'hidden' });
    await expect.poll(() => [...open].map((request) => request.url()), { timeout: 20_000 }).toEqual([]);
  });

  test('on a phone the panel leaves the picture free', async () => {
    expect((await page.locator('#panel').boundingBox()).y).toBeGreaterThan(400);
    await page.click('#panel summary');
    expect((await page.locator('#panel').boundingBox()).y).toBeGreaterThan(250);
    expect(errors).toEqual([]);
  });
});
