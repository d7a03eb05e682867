import type { Command } from 'commander';
import { probeCount } from '../model/probes.js';
import { defineCommand, type Values } from './command.js';
import { print, printWarnings } from './console.js';
import { SCENE_ARGUMENT, SCENE_FLAGS } from './flags.js';

export const checkCommand: Command = defineCommand({
  name: 'check',
  describe: "List a scene's problems, count its tiles and texels, and estimate its memory",
  subject: SCENE_ARGUMENT,
  flags: SCENE_FLAGS,
  run: runCheck,
});

async function runCheck(file: string, { define, ...settings }: Values<typeof SCENE_FLAGS>): Promise<void> {
  const [{ readScene }, { measureBake }, { formatAmount, formatCount, formatNumber }, { formatRows }, { planGrids }] =
    await Promise.all([
      import('../read/read-scene.js'),
      import('../api/measure-bake.js'),
      import('../show/inspect/format.js'),
      import('./bake-summary.js'),
      import('../bake/probes/grids.js'),
    ]);
  const scene = await readScene(file, { ...settings, defines: define });
  printWarnings(scene.warnings);
  const probes = probeCount(...planGrids(scene));
  const { triangles, texels, tiles, bytes } = await measureBake(scene);
  const { surfaces, materials, lights, cameras, sensors } = scene;
  const contents = Object.entries({
    surface: surfaces,
    material: materials,
    light: lights,
    camera: cameras,
    sensor: sensors,
  });
  print(
    formatRows(`${file} is ready to bake`, [
      ['scene', contents.map(([noun, list]) => formatAmount(list.length, noun)).join(', ')],
      ['triangles', formatCount(triangles)],
      ['texels', `${formatCount(texels)}, of ${formatNumber(scene.settings.texelSize)} m`],
      ['tiles', formatCount(tiles)],
      ...(probes > 0 ? [['probes', formatAmount(probes, 'light probe')]] : []),
      ['memory', `about ${formatCount(bytes / 1e6)} MB`],
    ]),
  );
}
