import type { Transform } from '../../model/geometry/transform.js';
import type { Material } from '../../model/material.js';
import type { Named } from '../graph/model.js';
import type { SceneNode } from '../graph/scene-graph.js';
import type { PartSettings } from '../input/part-settings.js';
import { quote } from '../input/problems.js';
import type { Reading } from '../input/reading.js';
import { suggest } from '../input/suggest.js';
import { scaleEmission } from '../models/emission.js';
import { placeModel } from '../models/place-model.js';
import { readModel } from '../models/read-model.js';
import { placeOf } from '../xml/parse-xml.js';
import type { KilnElement } from './check-element.js';

/** Reads a `<mesh>` and its `<part>` overrides. */
export async function readMesh(
  mesh: KilnElement<'mesh'>,
  transform: Transform,
  materials: Map<string, Material>,
  reading: Reading,
): Promise<SceneNode> {
  const { values, xml } = mesh;
  const place = placeOf(xml, 'src');
  const file = await reading.locate(values.src, place);
  const rules = mesh.children.filter((child): child is KilnElement<'part'> => child.valid);
  // A material for the whole mesh makes the file's own needless, so a missing MTL file or texture does no harm.
  const read = await readModel(file, place, reading, { materials: values.material === undefined ? 'kiln' : 'none' });
  const model = await reading.once(
    `scaled ${values['emission-scale']} ${values.material === undefined} ${file}`,
    async () => scaleEmission(read, file, reading.emissionScale ?? values['emission-scale'], reading),
  );

  for (const rule of rules) {
    const named = [...model.parts, ...(model.document?.lights ?? []), ...(model.document?.undrawn ?? [])];
    if (named.some((each) => matches(rule, each))) continue;
    const advice = suggest(rule.values.name, new Set(named.flatMap(({ aliases }) => aliases)));
    const message = `${quote(values.src)} has no node, object or material ${quote(rule.values.name)}; ${advice}`;
    reading.problems.add(message, placeOf(rule.xml, 'name'));
  }

  const override = (named: Named): PartSettings =>
    Object.assign({}, values, ...rules.filter((rule) => matches(rule, named)).map((rule) => rule.values));
  const flat = values.smooth === false;
  return placeModel(model, { file, place: placeOf(xml), id: values.id, transform, flat, override, materials }, reading);
}

function matches({ values: { name } }: KilnElement<'part'>, { aliases }: Named): boolean {
  return name === '*' || aliases.some((alias) => matchesPattern(alias.normalize(), name));
}

/** `*` stands for any text. A regular expression would do, but one with many stars can take exponential time. */
function matchesPattern(text: string, pattern: string): boolean {
  const [first, ...literals] = pattern.split('*');
  const last = literals.pop();
  if (last === undefined) return text === pattern;
  let at = first.length;
  for (const literal of literals) {
    const found = text.indexOf(literal, at);
    if (found < 0) return false;
    at = found + literal.length;
  }
  return text.startsWith(first) && text.endsWith(last) && at + last.length <= text.length;
}
