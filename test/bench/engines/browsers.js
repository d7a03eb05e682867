// Draws a bake with a recipe for Babylon.js or PlayCanvas, in headless Chromium with software WebGL.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { chromium } from 'playwright-core';

/** Runs `draw` in a page that has a canvas, the scripts and the recipe. The page reads files, and never the network. */
async function drawInPage({ recipe, modules, folder, view }, scripts, draw) {
  const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath, args: ['--enable-unsafe-swiftshader'] });
  try {
    const page = await browser.newPage();
    page.on('console', (message) => message.type() === 'error' && console.error(message.text()));
    await page.route('**', (route) => {
      const [, name, ...path] = new URL(route.request().url()).pathname.split('/');
      const root = { modules, bake: folder }[name];
      if (root) return route.fulfill({ path: join(root, ...path) });
      return route.fulfill({ contentType: 'text/html', body: `<canvas width=${view.width} height=${view.height}>` });
    });
    await page.goto('http://localhost/');
    for (const script of scripts) await page.addScriptTag({ url: `/modules/${script}` });
    await page.addScriptTag({ content: recipe });
    return Buffer.from((await page.evaluate(draw, view)).split(',')[1], 'base64');
  } finally {
    await browser.close();
  }
}

export function drawWithBabylon(job) {
  return drawInPage(job, ['babylonjs/babylon.js', 'babylonjs-loaders/babylonjs.loaders.min.js'], async (view) => {
    const { BABYLON, loadBake } = window;
    const canvas = document.querySelector('canvas');
    const engine = new BABYLON.Engine(canvas, true, { useExactSrgbConversions: true, alpha: false });
    BABYLON.ExrLoaderGlobalConfiguration.FFLATEUrl = '/modules/fflate/umd/index.js';
    const scene = new BABYLON.Scene(engine);
    scene.clearColor.set(...view.background, 1);
    await loadBake('/bake', scene);
    const camera = new BABYLON.TargetCamera('preview', new BABYLON.Vector3(...view.position), scene);
    camera.setTarget(new BABYLON.Vector3(...view.lookAt));
    scene.activeCamera = Object.assign(camera, { fov: (view.fov * Math.PI) / 180, minZ: 0.1, maxZ: 1000 });
    await scene.whenReadyAsync(true);
    scene.render();
    return canvas.toDataURL();
  });
}

export function drawWithPlayCanvas(job) {
  return drawInPage(job, ['playcanvas/build/playcanvas.js'], async (view) => {
    const { pc, loadBake } = window;
    const canvas = document.querySelector('canvas');
    const app = new pc.Application(canvas);
    await loadBake('/bake', app);
    const camera = new pc.Entity();
    camera.addComponent('camera', { fov: view.fov, clearColor: new pc.Color(...view.background), priority: 1 });
    app.root.addChild(camera);
    camera.setPosition(...view.position);
    camera.lookAt(...view.lookAt);
    app.start();
    await new Promise((resolve) => app.once('frameend', resolve));
    return canvas.toDataURL();
  });
}
