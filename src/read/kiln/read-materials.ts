import { type Color, color, isBlack } from '../../model/color.js';
import { albedoOf, MATERIAL_DEFAULTS, type Material, type Optics } from '../../model/material.js';
import { filterOf, INVISIBLE, passing } from '../graph/stock-materials.js';
import { readTexture } from '../images/read-texture.js';
import { type Problems, quote } from '../input/problems.js';
import type { Reading } from '../input/reading.js';
import { suggest } from '../input/suggest.js';
import { placeOf } from '../xml/parse-xml.js';
import type { KilnElement } from './check-element.js';

/** Shares may add up to this much over 1, since each may have been rounded. */
const ROUNDING = 1e-3;

function isLit(share: Color | undefined): share is Color {
  return share !== undefined && !isBlack(share);
}

function readOptics(
  { values, xml }: Pick<KilnElement<'material'>, 'values' | 'xml'>,
  textured: boolean,
  { problems, warnings }: Reading,
): Optics {
  const { transmission = color(0), mirror = color(0), translucency = color(0), ior } = values;
  const [passed, mirrored] = [Math.max(...transmission), Math.max(...mirror)];
  if (ior !== undefined && passed === 0)
    problems.add('ior bends the light that passes, and none does; add transmission="1"', placeOf(xml, 'ior'));
  const left = 1 - passed - mirrored - Math.max(...translucency);
  if (left < -ROUNDING)
    problems.add('transmission, mirror and translucency add up to more than 1; lower them', placeOf(xml));
  const plain = mirrored > 0 ? 0 : MATERIAL_DEFAULTS.color[0] * (1 - Math.max(...translucency));
  const optics = {
    color: values.color ?? color(textured ? 1 : plain),
    ...passing(transmission, textured),
    ...(ior !== undefined && { ior }),
    ...(mirrored > 0 && { mirror: filterOf(mirror, false) }),
    ...(isLit(translucency) && { translucency: filterOf(translucency, textured) }),
  };
  if (values.color && left >= 0 && albedoOf(optics).some((share, c) => share < optics.color[c] - ROUNDING))
    warnings.add(`The material ${quote(values.id)} would give out more light than it gets, so its color is lowered.`);
  return optics;
}

export async function readMaterial({ values, xml }: KilnElement<'material'>, reading: Reading): Promise<Material> {
  const { problems } = reading;
  const twoSided = values['two-sided'] ?? (values.emits === 'both' || isLit(values.translucency));
  if (!twoSided && values.emits === 'both') {
    problems.add('a one-sided material has no back to emit from; set two-sided="true"', placeOf(xml, 'emits'));
  }
  if (!twoSided && isLit(values.translucency)) {
    problems.add('a translucent sheet has two sides; remove two-sided="false"', placeOf(xml, 'two-sided'));
  }
  const texture =
    values.texture === undefined
      ? undefined
      : await readTexture(values.texture, placeOf(xml, 'texture'), reading).catch(problems.note);
  return {
    ...MATERIAL_DEFAULTS,
    id: values.id,
    ...(values.visible === false ? INVISIBLE : readOptics({ values, xml }, texture !== undefined, reading)),
    texture,
    alphaCutoff: values['alpha-cutoff'],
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
