// Runs the code blocks of docs/other-engines.md on bakes, and compares what each engine draws with the preview.
// Usage: node test/bench/engines.js MODULES BAKE... [--babylon] [--playcanvas] [--godot]
// MODULES is a node_modules folder with babylonjs, babylonjs-loaders, fflate and playcanvas. It needs Debian's packages
// chromium, godot3 and xvfb. Only an even sky is drawn. Each picture is left beside its bake's folder, as BAKE-ENGINE.png.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { PNG } from 'pngjs';
import { linearToSrgb, srgbToLinear } from '../../dist/model/color.js';
import { gentleCurve } from '../../dist/show/preview/tone-map.js';
import { drawWithBabylon, drawWithPlayCanvas } from './engines/browsers.js';
import { drawWithGodot } from './engines/godot.js';
import { format, printTable, splitArguments } from './support/measure.js';

const ENGINES = {
  babylon: ['Babylon.js', drawWithBabylon],
  playcanvas: ['PlayCanvas', drawWithPlayCanvas],
  godot: ['Godot 3', drawWithGodot],
};
const PAGE = readFileSync(new URL('../../docs/other-engines.md', import.meta.url), 'utf8');

function recipeUnder(heading) {
  return PAGE.split(`## ${heading}\n`)[1].match(/```\w+\n(.*?)```/s)[1];
}

/**
 * The mean difference of RGB levels, as a share of the preview's mean level. The engine's picture is given the preview's
 * curve and its camera's exposure, and the preview is clipped where the engine's picture is.
 */
function difference(preview, drawn, { exposure }) {
  const develop = (level) => 255 * linearToSrgb(gentleCurve(2 ** exposure * srgbToLinear(level / 255)));
  let [gap, sum] = [0, 0];
  for (const [at, level] of preview.data.entries()) {
    if (at % 4 === 3) continue;
    gap += Math.abs(Math.min(level, develop(255)) - develop(drawn.data[at]));
    sum += level;
  }
  return gap / sum;
}

const [[modules, ...folders], flags] = splitArguments();
const names = Object.keys(ENGINES).filter((name) => flags.length === 0 || flags.includes(`--${name}`));
const rows = [['Bake', ...names.map((name) => ENGINES[name][0])]];
for (const folder of folders.map((path) => resolve(path))) {
  const { cameras, lights, exposure } = JSON.parse(readFileSync(join(folder, 'lightmap.json'), 'utf8'));
  const [camera] = cameras;
  const sky = lights.find(({ kind }) => kind === 'sky')?.radiance ?? [0, 0, 0];
  const background = sky.map((radiance) => linearToSrgb(Math.min(1, radiance * 2 ** exposure)));
  const preview = PNG.sync.read(readFileSync(join(folder, camera.file)));
  const row = [basename(folder)];
  for (const name of names) {
    const [heading, draw] = ENGINES[name];
    const picture = await draw({ recipe: recipeUnder(heading), modules, folder, view: { ...camera, background } });
    writeFileSync(`${folder}-${name}.png`, picture);
    row.push(format.percent(difference(preview, PNG.sync.read(picture), camera)));
  }
  rows.push(row);
}
printTable(rows);
