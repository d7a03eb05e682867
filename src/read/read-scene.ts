import { basename } from 'node:path';
import { isBlack } from '../model/color.js';
import type { Scene } from '../model/scene.js';
import type { Settings } from '../model/settings.js';
import { buildScene } from './build-scene.js';
import { createDefaultSky, DEFAULT_SKY_RADIANCE } from './default-sky.js';
import type { SceneDraft } from './graph/scene-graph.js';
import { checkSettings } from './input/check-settings.js';
import { Reading } from './input/reading.js';
import { placeModel } from './models/place-model.js';
import { isModelFile, readModel } from './models/read-model.js';

export interface ReadOptions extends Partial<Settings> {
  /** Values for a Mitsuba scene's `$name` parameters. They win over its `<default>` elements. */
  defines?: Record<string, string>;
  /** Stops the reading, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/**
 * Reads and checks a scene: Kiln or Mitsuba XML, or an OBJ, glTF, GLB or PLY file alone.
 * Settings among the options override the file's.
 *
 * @throws `InputError` with every problem found, `LimitError` past a limit, or `OptionError` for a bad option.
 * @example
 * const scene = await readScene('study.xml', { texelSize: 0.02 });
 */
export async function readScene(file: string, options: ReadOptions = {}): Promise<Scene> {
  const overrides = checkSettings(options);
  const reading = new Reading(options.signal);
  await reading.pause();
  const draft = await (isModelFile(file)
    ? readBareModel(file, reading)
    : readXmlScene(file, options.defines ?? {}, reading)
  ).catch(reading.problems.note);
  reading.problems.throwIfAny();
  return buildScene(draft as SceneDraft, overrides, reading);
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
  const model = await readModel(file, { file }, reading, true);
  const emits = model.parts.some(
    ({ material }) => material !== undefined && !isBlack(model.materials[material].emission),
  );
  const dark = model.lights.length === 0 && !emits;
  if (dark) {
    reading.warnings.add(
      `${basename(file)} has no lights or emitters, so it is lit by a default sky of ${DEFAULT_SKY_RADIANCE} cd/m². ` +
        'To light it yourself, put it in a scene file as a <mesh>.',
    );
  }
  const root = placeModel({ ...model, lights: dark ? [createDefaultSky()] : model.lights }, { file, place: { file } });
  return { settings: {}, materials: [], root };
}
