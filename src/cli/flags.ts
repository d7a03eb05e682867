import { QUALITIES, SETTINGS_DEFAULTS, SOLVERS } from '../model/settings.js';
import { SHADINGS } from '../show/preview/modes.js';
import { choiceFlag, numberFlag, pairsFlag, switchFlag, textFlag } from './arguments.js';
import type { Flag } from './command.js';

const { quality, solver, tolerance, maxIterations, atlasSize } = SETTINGS_DEFAULTS;

export const SCENE_ARGUMENT = ['<scene>', 'Kiln or Mitsuba XML, or an OBJ, glTF, GLB, PLY or Blender file'] as const;

export const FOLDER_ARGUMENT = ['<folder>', 'The folder of a bake'] as const;

const PROBES_FLAG: Flag<number | boolean> = {
  ...numberFlag('[metres]', 'Bake light probes, at most so far apart; --no-probes bakes none'),
  negatable: true,
};

/** These override the scene file. They have no defaults here, or they would always do so. */
export const SCENE_FLAGS = {
  quality: choiceFlag(QUALITIES, `${QUALITIES.join(', ')} (default: ${quality})`),
  texelSize: numberFlag('<metres>', "A texel's width (default: fitted to the scene)"),
  tileSize: numberFlag('<metres>', "A tile's width (default: fitted to the scene)"),
  atlasSize: numberFlag('<texels>', `The longest side of an atlas (default: ${atlasSize})`),
  indirect: switchFlag('Bake bounced light; --no-indirect bakes direct light alone'),
  directional: switchFlag('Also bake where the light comes from, for normal maps'),
  occlusion: numberFlag('<metres>', 'Also bake ambient occlusion, looking so far'),
  shadowMask: switchFlag('Also bake the shadows of lights with direct="false"'),
  solver: choiceFlag(SOLVERS, `${SOLVERS.join(', ')} (default: ${solver})`),
  tolerance: numberFlag('<number>', `The relative residual to stop at (default: ${tolerance.toExponential()})`),
  maxIterations: numberFlag('<count>', `Give up after this many (default: ${maxIterations})`),
  seed: numberFlag('<number>', 'Another seed gives other rays (default: 0)'),
  sky: textFlag(
    '<sky>',
    "In place of the scene's sky: a radiance in cd/m², as one number or R,G,B, or an HDR or EXR file",
  ),
  sun: textFlag(
    '<sun>',
    "In place of the scene's sun: AZIMUTH,ELEVATION[,LUX], in degrees from -Z toward +X (default lux: 10000)",
  ),
  probes: PROBES_FLAG,
  reflections: switchFlag('Bake reflection probes (default: if anything is shiny)'),
  emissionScale: numberFlag('<factor>', 'Multiplies the emission of OBJ and glTF files (683 suits Blender)'),
  skipMissingTextures: switchFlag('Bake without the textures that are missing'),
  define: { ...pairsFlag('name=value', "Sets a Mitsuba scene's $name", String), short: 'D' },
};

export const SHADING_FLAG = choiceFlag(SHADINGS, "smooth, or flat to draw each tile's own value");

export const SAVE_FLAGS = {
  shading: SHADING_FLAG,
  jsonTexels: switchFlag('Put meshes, UVs and texels in lightmap.json'),
  unlit: switchFlag('Also write baked.glb, which looks lit in any glTF viewer'),
};

export const RUN_FLAGS = {
  threads: numberFlag('<count>', 'Worker threads (default: one for each core)'),
  quiet: { ...switchFlag('Print only warnings and errors'), short: 'q' },
};
