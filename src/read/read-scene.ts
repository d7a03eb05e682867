import { OptionError } from '../model/errors.js';
import type { Scene } from '../model/scene.js';
import type { Settings } from '../model/settings.js';
import { buildScene } from './build-scene.js';
import { type LightOptions, readGivenLights } from './given-lights.js';
import type { SceneDraft } from './graph/scene-graph.js';
import { checkSettings } from './input/check-settings.js';
import { Reading } from './input/reading.js';
import { MAX_MAGNITUDE } from './input/values.js';
import { scaleEmission } from './models/emission.js';
import { placeModel } from './models/place-model.js';
import { isModelFile, readModel } from './models/read-model.js';
import { type ProbeOptions, withProbes } from './probes.js';

export interface ReadOptions extends Partial<Settings>, LightOptions, ProbeOptions {
  /** Values for a Mitsuba scene's `$name` parameters. They win over its `<default>` elements. */
  defines?: Record<string, string>;
  /** Multiplies the emission of every OBJ and glTF file, in place of any `emission-scale` in the scene. */
  emissionScale?: number;
  /** Bakes a scene without the textures that are missing, with a warning in place of the error. */
  skipMissingTextures?: boolean;
  /** Stops the reading, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/**
 * Reads and checks a scene: Kiln or Mitsuba XML, or an OBJ, glTF, GLB, PLY or Blender file alone.
 * Settings among the options override the file's.
 *
 * @throws `InputError` with every problem found, `LimitError` past a limit, or `OptionError` for a bad option.
 * @example
 * const scene = await readScene('study.xml', { texelSize: 0.02 });
 */
export async function readScene(file: string, options: ReadOptions = {}): Promise<Scene> {
  const overrides = checkSettings(options);
  const { emissionScale = 1 } = options;
  if (!(emissionScale >= 0 && emissionScale <= MAX_MAGNITUDE))
    throw new OptionError('the emission scale must be from 0 to 1e15');
  const reading = new Reading(options);
  await reading.pause();
  const given = await readGivenLights(options, reading);
  const draft = await (isModelFile(file)
    ? readBareModel(file, reading)
    : readXmlScene(file, options.defines ?? {}, reading)
  ).catch(reading.problems.note);
  await reportMissingTextures(reading, options);
  reading.problems.throwIfAny();
  if (options.emissionScale !== undefined && !reading.hasScaledEmission)
    reading.warnings.add('--emission-scale has no effect: the scene takes no emission from an OBJ or glTF file.');
  return withProbes(await buildScene(draft as SceneDraft, overrides, given, reading), options);
}

async function reportMissingTextures(reading: Reading, { skipMissingTextures }: ReadOptions): Promise<void> {
  const missing = await reading.missingTextures.describe();
  if (!missing) return;
  const { message, place } = missing;
  const cure =
    'a path starts from the folder of the file that names it. To bake without them, pass --skip-missing-textures';
  if (skipMissingTextures) reading.warnings.add(`${message}. Their surfaces are plain, and do not glow.`);
  else reading.problems.add(`${message}; ${cure}`, place);
}

/** Mitsuba's root has a `version`, and Kiln's has none. Only the reader that is needed gets loaded. */
async function readXmlScene(file: string, defines: Record<string, string>, reading: Reading): Promise<SceneDraft> {
  const { readXml } = await import('./xml/read-xml.js');
  const root = await readXml(file, { file }, reading);
  if ('version' in root.attributes)
    return (await import('./mitsuba/read-mitsuba.js')).readMitsuba(root, defines, reading);
  if (Object.keys(defines).length > 0) reading.warnings.add('-D has no effect: only Mitsuba scenes have parameters.');
  return (await import('./kiln/read-kiln.js')).readKiln(root, reading);
}

async function readBareModel(file: string, reading: Reading): Promise<SceneDraft> {
  const read = await readModel(file, { file }, reading, { materials: 'kiln' });
  const model = scaleEmission(read, file, reading.emissionScale, reading);
  return { settings: {}, materials: [], root: placeModel(model, { file, place: { file } }, reading), isBare: true };
}
