import { color } from '../../model/color.js';
import { MATERIAL_DEFAULTS, type Material } from '../../model/material.js';
import { readTexture } from '../images/read-texture.js';
import { type Problems, quote } from '../input/problems.js';
import type { Reading } from '../input/reading.js';
import { suggest } from '../input/suggest.js';
import { placeOf } from '../xml/parse-xml.js';
import type { KilnElement } from './check-element.js';

export async function readMaterial({ values, xml }: KilnElement<'material'>, reading: Reading): Promise<Material> {
  const { problems } = reading;
  const twoSided = values['two-sided'] ?? values.emits === 'both';
  if (!twoSided && values.emits === 'both') {
    problems.add('a one-sided material has no back to emit from; set two-sided="true"', placeOf(xml, 'emits'));
  }
  const texture =
    values.texture === undefined
      ? undefined
      : await readTexture(values.texture, placeOf(xml, 'texture'), reading).catch(problems.note);
  return {
    ...MATERIAL_DEFAULTS,
    id: values.id,
    color: values.color ?? (texture ? color(1) : MATERIAL_DEFAULTS.color),
    texture,
    alphaCutoff: values['alpha-cutoff'],
    transmission: values.transmission ?? MATERIAL_DEFAULTS.transmission,
    emission: values.emission ?? MATERIAL_DEFAULTS.emission,
    twoSided,
    emits: values.emits ?? (twoSided ? 'both' : 'front'),
    group: values['light-group'],
    flat: values.flat ?? MATERIAL_DEFAULTS.flat,
    specular: values.specular ?? MATERIAL_DEFAULTS.specular,
    shininess: values.shininess ?? MATERIAL_DEFAULTS.shininess,
  };
}

/** The material that an element names, if it names one. An unknown name is noted as a problem. */
export function findMaterial(
  { values, xml }: KilnElement,
  materials: Map<string, Material>,
  problems: Problems,
): Material | undefined {
  const id = 'material' in values ? values.material : undefined;
  if (id === undefined) return undefined;
  if (!materials.has(id)) {
    const advice = materials.size > 0 ? suggest(id, materials.keys()) : `add <material id=${quote(id)}/>`;
    problems.add(`unknown material ${quote(id)}; ${advice}`, placeOf(xml, 'material'));
  }
  return materials.get(id);
}
