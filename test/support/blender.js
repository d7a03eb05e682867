// Makes and renders files with Blender. A benchmark uses this too, so it must not import vitest.
import { execFileSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { renderPreview } from '../../dist/index.js';
import { readSkyImage } from '../../dist/read/images/sky-image.js';

const BLENDER = process.env.KILN_BLENDER || 'blender';
/** Kiln's cd/m² for a radiance of 1 in Blender. */
const UNIT = 683;

export function hasBlender() {
  return spawnSync(BLENDER, ['--version']).status === 0;
}

/** Runs Python in Blender, on `file` if one is given. */
export function runPython(code, ...file) {
  const flags = ['--background', '--factory-startup', '--disable-autoexec', '--python-exit-code', '1'];
  execFileSync(BLENDER, [...flags, ...file, '--python-expr', `import bpy\n${code}`], {
    stdio: 'pipe',
    maxBuffer: 2 ** 28,
  });
}

function meansOf({ width, height, pixels }, columns, rows) {
  const [wide, tall] = [width / columns, height / rows];
  const means = new Float64Array(3 * columns * rows);
  pixels.forEach((value, i) => {
    const [x, y] = [Math.floor(i / 3) % width, Math.floor(i / 3 / width)];
    means[3 * (Math.floor(y / tall) * columns + Math.floor(x / wide)) + (i % 3)] += value / (wide * tall);
  });
  return means;
}

/**
 * Draws the file's camera in Cycles, and in a bake of that file. Gives a function from a grid of blocks to Kiln's
 * error in each block and colour, as a signed share of Cycles' light.
 */
export async function compareWithCycles(file, result, folder, { width, height, samples }) {
  const [theirs, ours] = ['cycles.exr', 'kiln.exr'].map((name) => join(folder, name));
  runPython(
    `scene = bpy.context.scene
cycles, render = scene.cycles, scene.render
render.engine, render.resolution_x, render.resolution_y = 'CYCLES', ${width}, ${height}
render.image_settings.file_format, render.filepath = 'OPEN_EXR', ${JSON.stringify(theirs)}
cycles.samples, cycles.pixel_filter_type = ${samples}, 'BOX'
cycles.max_bounces = cycles.diffuse_bounces = 64
cycles.sample_clamp_indirect = cycles.light_sampling_threshold = 0
cycles.use_denoising = cycles.use_adaptive_sampling = False
bpy.ops.render.render(write_still=True)`,
    file,
  );
  writeFileSync(ours, await renderPreview(result, { width: 4 * width, height: 4 * height, format: 'exr' }));
  const pictures = [await readSkyImage(theirs), await readSkyImage(ours)];
  return (columns, rows) => {
    const [cycles, kiln] = pictures.map((picture) => meansOf(picture, columns, rows));
    return kiln.map((value, i) => value / (UNIT * cycles[i]) - 1);
  };
}
