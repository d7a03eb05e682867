import { QUALITIES, SETTINGS_DEFAULTS, SOLVERS } from '../model/settings.js';
import { SHADINGS } from '../show/preview/modes.js';
import { choiceFor, flag, numberFor, pairsFlag } from './arguments.js';

const { quality, solver, tolerance, maxIterations, atlasSize } = SETTINGS_DEFAULTS;

export const SCENE_ARGUMENT = {
  type: 'string',
  demandOption: true,
  describe: 'Kiln or Mitsuba XML, or an OBJ, glTF, GLB, PLY or Blender file',
} as const;

export const FOLDER_ARGUMENT = { type: 'string', demandOption: true, describe: 'The folder of a bake' } as const;

/** These override the scene file. They have no defaults here, or they would always do so. */
export const SCENE_FLAGS = {
  quality: flag(`${QUALITIES.join(', ')} (default: ${quality})`, choiceFor('quality', QUALITIES)),
  'texel-size': flag("A texel's width in metres (default: fitted to the scene)", numberFor('texel-size')),
  'tile-size': flag("A tile's width in metres (default: fitted to the scene)", numberFor('tile-size')),
  'atlas-size': flag(`The longest side of an atlas, in texels (default: ${atlasSize})`, numberFor('atlas-size')),
  indirect: { type: 'boolean', describe: 'Bake bounced light; --no-indirect bakes direct light alone' },
  directional: { type: 'boolean', describe: 'Also bake where the light comes from, for normal maps' },
  occlusion: flag('Also bake ambient occlusion, looking so many metres', numberFor('occlusion')),
  'shadow-mask': { type: 'boolean', describe: 'Also bake the shadows of lights with direct="false"' },
  solver: flag(`${SOLVERS.join(', ')} (default: ${solver})`, choiceFor('solver', SOLVERS)),
  tolerance: flag(`The relative residual to stop at (default: ${tolerance.toExponential()})`, numberFor('tolerance')),
  'max-iterations': flag(`Give up after this many (default: ${maxIterations})`, numberFor('max-iterations')),
  seed: flag('Another seed gives other rays (default: 0)', numberFor('seed')),
  sky: flag("In place of the scene's sky: a radiance in cd/m², as one number or R,G,B, or an HDR or EXR file", String),
  sun: flag(
    "In place of the scene's sun: AZIMUTH,ELEVATION[,LUX], in degrees from -Z toward +X (default lux: 10000)",
    String,
  ),
  probes: {
    describe: 'Bake light probes, so many metres apart if a number follows; --no-probes bakes none',
    coerce: (given: unknown): boolean | number => {
      const last = [given].flat().at(-1);
      return typeof last === 'boolean' ? last : numberFor('probes')(String(last));
    },
  },
  reflections: { type: 'boolean', describe: 'Bake reflection probes (default: if anything is shiny)' },
  'emission-scale': flag(
    'Multiplies the emission of OBJ and glTF files (683 suits Blender)',
    numberFor('emission-scale'),
  ),
  'skip-missing-textures': { type: 'boolean', describe: 'Bake without the textures that are missing' },
  define: { ...pairsFlag("name=value, for a Mitsuba scene's $name", 'name=value', String), alias: 'D' },
} as const;

export const SHADING_FLAG = flag("smooth, or flat to draw each tile's own value", choiceFor('shading', SHADINGS));

export const SAVE_FLAGS = {
  shading: SHADING_FLAG,
  'json-texels': { type: 'boolean', describe: 'Put meshes, UVs and texels in lightmap.json' },
  unlit: { type: 'boolean', describe: 'Also write baked.glb, which looks lit in any glTF viewer' },
} as const;

export const RUN_FLAGS = {
  threads: flag('Worker threads (default: one for each core)', numberFor('threads')),
  quiet: { type: 'boolean', alias: 'q', describe: 'Print only warnings and errors' },
} as const;
