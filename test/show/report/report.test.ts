import { pathToFileURL } from 'node:url';
import { PNG } from 'pngjs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { relight } from '../../../dist/bake/relight.js';
import { summarize } from '../../../dist/model/summary.js';
import { renderReport } from '../../../dist/show/report/report.js';
import { fixtureBake, ROOM } from '../../support/bake-fixture.ts';
import { describeInBrowser, launchBrowser, openPage } from '../../support/browser.ts';
import { pngOf } from '../../support/png.ts';
import { writeFiles } from '../../support/scene-files.ts';

const greyPng = (level) => pngOf(Array(48).fill(Array(64).fill([level, level, level, 255])));

const PICTURES = {
  previews: [{ name: 'preview.png', png: greyPng(200) }],
  falseColor: { png: greyPng(100), scale: { min: 10, max: 500 } },
  atlases: [greyPng(50)],
  snapshots: [],
};

test('a dark bake with no iterations has no broken number', () => {
  const none = [0, 0, 0];
  const summary = summarize(fixtureBake({ irradiance: () => none }));
  Object.assign(summary.solve, { iterations: 0, residual: 0, history: [{ seconds: 0, residual: none }] });
  summary.diagnostics.energy = { emitted: none, absorbed: none, escaped: none, lostOnBacks: none };
  const report = renderReport(summary, PICTURES);
  expect(report).toContain('No light enters the scene');
  expect(report).not.toMatch(/NaN|Infinity|undefined|null/);
});

test('a long list of sensors is cut, and says so', () => {
  const summary = summarize(fixtureBake());
  summary.sensors = Array(5000).fill(summary.sensors[0]);
  expect(renderReport(summary, PICTURES)).toContain('4,800 more');
});

describeInBrowser('report.html', () => {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  async function open(bake, pictures, pageOptions) {
    const file = writeFiles({ 'report.html': renderReport(summarize(bake), { ...PICTURES, ...pictures }) });
    return openPage(browser, pathToFileURL(file), pageOptions);
  }

  test('shows the facts and pictures, with no error and no request', async () => {
    const { page, errors, outsideRequests } = await open(fixtureBake());
    const text = await page.innerText('main');
    expect(text).toContain('Converged in 7 iterations');
    expect(text).toMatch(/Absorbed\s+396\s+62\.5%/);
    expect(text).toMatch(/middle\s+0, 1, 0\s+200\s+170\s+150\s+175/);
    expect(await page.locator('.chart circle').count()).toBe(24);
    expect(await page.locator('.legend span').allInnerTexts()).toEqual(['10', '20', '50', '100', '200', '500']);
    expect(await page.$$eval('img', (images) => images.map((image) => image.naturalWidth))).toEqual([64, 64, 64]);
    expect(await page.locator('.stepper').count()).toBe(0);
    expect([...errors, ...outsideRequests]).toEqual([]);
  });

  test('blames only the solve when that was cut short', async () => {
    const bake = fixtureBake();
    Object.assign(bake.solve, { converged: false, residual: 0.1 });
    bake.diagnostics.energy.absorbed = [1, 1, 1];
    const { page } = await open(bake);
    expect(await page.locator('.remarks li').allInnerTexts()).toEqual([expect.stringMatching(/^The solve stopped/)]);
  });

  test('gives the whole mix of a bake that was relit twice', async () => {
    const bake = fixtureBake({ groups: { sun: () => [9, 9, 9], lamps: () => [1, 1, 1] } });
    const { page } = await open(relight(relight(bake, { sun: 0.5 }), { sun: [1, 0.5, 0] }));
    expect(await page.innerText('main')).toMatch(/Relit with this mix.*sun\s+× 0.5\s+× 0.25\s+× 0\s+lamps\s+× 1/s);
  });

  test('is readable on a phone', async () => {
    const { page } = await open(fixtureBake(), {}, { viewport: { width: 390, height: 700 } });
    const clipped = (parts) => parts.filter((part) => part.scrollWidth > part.clientWidth).length;
    expect(await page.$$eval('html, .card', clipped)).toBe(0);
    expect((await page.locator('.chart text').first().boundingBox()).height).toBeGreaterThanOrEqual(12);
  });

  test('steps through the snapshots', async () => {
    const { page, errors } = await open(fixtureBake(), { snapshots: [10, 20, 30].map(greyPng) });
    const shownLevel = async () => {
      const { data, width, height } = PNG.sync.read(await page.locator('.stepper img:visible').screenshot());
      return data[((height >> 1) * width + (width >> 1)) * 4];
    };
    expect(await shownLevel()).toBe(10);
    await page.getByRole('slider').fill('2');
    expect(await shownLevel()).toBe(30);
    await page.getByLabel('Previous iteration').click();
    expect(await shownLevel()).toBe(20);
    expect(await page.innerText('.stepper')).toContain('Iteration 1 · residual 6e-2');
    expect(errors).toEqual([]);
  });

  test('keeps names as text', async () => {
    const name = `</title>"'><script>console.error(1)</script><img src="x.png">&amp;`;
    const bake = fixtureBake({ name, quads: ROOM.map((quad) => ({ ...quad, id: name })), warnings: [name] });
    bake.sensors[0].id = name;
    const { page, errors, outsideRequests } = await open(bake, { previews: [{ name, png: greyPng(0) }] });
    expect(await page.title()).toBe(`${name} · Kiln report`);
    for (const place of ['h1', '.remarks li', 'figcaption', 'td']) expect(await page.textContent(place)).toBe(name);
    expect(await page.locator('script').count()).toBe(0);
    expect([...errors, ...outsideRequests]).toEqual([]);
  });
});
