import type { GLTF } from '@gltf-transform/core';
import { InputError } from '../../model/errors.js';
import { hyphenate } from '../input/check-settings.js';
import { PART_TYPES, type PartSettings } from '../input/part-settings.js';
import { quote } from '../input/problems.js';
import { suggest } from '../input/suggest.js';
import type { GltfFile } from './gltf-file.js';

/** What a node's extras set for it and all below it, as `"kiln": { "dynamic": true }` or as `"kiln.dynamic": true`. */
export function readSettings(file: GltfFile, { extras }: GLTF.INode, nodePath: string): PartSettings | undefined {
  if (typeof extras !== 'object' || extras === null) return undefined;
  const path = `${nodePath}.extras.kiln`;
  const nested = extras.kiln ?? {};
  if (typeof nested !== 'object' || Array.isArray(nested))
    file.fail(path, 'expected an object, such as {"dynamic": true}; or name a property "kiln.dynamic"');
  // The first releases kept a surface's record here.
  if (file.json.asset.generator === 'Kiln' && 'id' in nested) return undefined;
  const flat = Object.entries(extras).flatMap(([key, value]) =>
    key.startsWith('kiln.') ? [[key.slice(5), value]] : [],
  );
  const settings: Record<string, unknown> = {};
  for (const [key, value] of [...Object.entries(nested), ...flat] as [string, unknown][]) {
    const name = hyphenate(key).replaceAll('_', '-');
    if (!Object.hasOwn(PART_TYPES, name)) {
      file.warn(`${path} has no setting ${quote(key)}; ${suggest(name, Object.keys(PART_TYPES))}`);
      continue;
    }
    try {
      settings[name] = PART_TYPES[name as keyof PartSettings].parse(String(value));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      file.fail(`${path}.${key}`, `${quote(String(value))} ${error.message}`);
    }
  }
  return settings;
}
