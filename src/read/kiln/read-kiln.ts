import { chain, IDENTITY, rotation, scaling, type Transform, translation } from '../../model/geometry/transform.js';
import { X_AXIS, Y_AXIS, Z_AXIS } from '../../model/geometry/vector.js';
import type { Material } from '../../model/material.js';
import type { Settings } from '../../model/settings.js';
import { createNode, type SceneDraft, type SceneNode } from '../graph/scene-graph.js';
import { checkLimit } from '../input/check-limit.js';
import { hyphenate, SETTING_TYPES } from '../input/check-settings.js';
import { quote } from '../input/problems.js';
import type { Reading } from '../input/reading.js';
import { placeOf, type XmlElement } from '../xml/parse-xml.js';
import { readInclude } from '../xml/read-xml.js';
import { checkElement, type KilnElement } from './check-element.js';
import { readCamera, readLight, readSensor } from './read-lights.js';
import { findMaterial, readMaterial } from './read-materials.js';
import { readMesh } from './read-mesh.js';
import { readProbes, readReflectionProbe } from './read-probes.js';
import { readShape } from './read-shapes.js';

/** Reads a scene in Kiln's own format. What is wrong with it goes to `reading.problems`. */
export async function readKiln(xml: XmlElement, reading: Reading): Promise<SceneDraft> {
  const root = checkElement(xml, reading.problems) as KilnElement<'scene'>;
  const elements = await followIncludes(root, reading);
  checkIds(elements, reading);
  // Elements come in any order, so every material is read before any shape.
  const materials = new Map<string, Material>();
  for (const element of elements) {
    if (element.name !== 'material' || element.values.id === undefined) continue;
    materials.set(element.values.id, await readMaterial(element, reading));
  }
  const nodes = new Map<KilnElement, SceneNode | undefined>();
  for (const element of elements) {
    const children = element.children.flatMap((child) => nodes.get(child) ?? []);
    nodes.set(element, await readNode(element, children, materials, reading).catch(reading.problems.note));
    await reading.pause();
  }
  return {
    name: root.values.name,
    settings: readSettings(elements, reading),
    materials: [...materials.values()],
    root: nodes.get(root) as SceneNode,
  };
}

/** Gives each include its file's root as a child, and lists every element once, each after all that is inside it. */
async function followIncludes(root: KilnElement, reading: Reading): Promise<KilnElement[]> {
  const elements: KilnElement[] = [];
  const roots = new Map<XmlElement, KilnElement>();

  async function visit(element: KilnElement, depth: number, open: XmlElement[]): Promise<void> {
    for (const child of element.children) await visit(child, depth + 1, open);
    if (element.name === 'include' && element.values.src !== undefined) {
      checkLimit('nesting', depth + 1, placeOf(element.xml));
      const place = placeOf(element.xml, 'src');
      const xml = await readInclude(element.values.src, place, open, reading).catch(reading.problems.note);
      if (xml && 'version' in xml.attributes) {
        reading.problems.add('this is a Mitsuba scene, which a Kiln scene cannot include; bake it alone', place);
      } else if (xml) {
        const included = roots.get(xml) ?? checkElement(xml, reading.problems);
        if (!roots.has(xml)) await visit(included, depth + 1, [...open, xml]);
        roots.set(xml, included);
        element.children = [included];
      }
    }
    elements.push(element);
  }

  await visit(root, 1, [root.xml]);
  return elements;
}

/** Materials, shapes, lights, cameras, sensors, probes and groups each have ids of their own. */
function checkIds(elements: KilnElement[], { problems }: Reading): void {
  const seen = new Map<string, XmlElement>();
  for (const { name, values, xml } of elements) {
    if (!('id' in values) || values.id === undefined) continue;
    const kind =
      /^(material|camera|sensor|probes|reflection-probe|group)$/.exec(name)?.[0] ??
      (/light|sun|sky/.test(name) ? 'light' : 'shape');
    const first = seen.get(`${kind} ${values.id}`);
    if (!first) seen.set(`${kind} ${values.id}`, xml);
    else {
      const { file, line } = placeOf(first);
      problems.add(
        `the ${kind} at ${file}:${line} already has the id ${quote(values.id)}; rename one`,
        placeOf(xml, 'id'),
      );
    }
  }
}

/** A file's settings win over those of the files that it includes. */
function readSettings(elements: KilnElement[], { problems }: Reading): Partial<Settings> {
  const values: Record<string, unknown> = {};
  for (const { children } of elements.filter(({ name }) => name === 'scene')) {
    const [bake, second] = children.filter(({ name }) => name === 'bake');
    if (second) problems.add('this is a second <bake>; move its attributes to the first', placeOf(second.xml));
    Object.assign(values, bake?.values);
  }
  return Object.fromEntries(Object.keys(SETTING_TYPES).map((key) => [key, values[hyphenate(key)]]));
}

async function readNode(
  element: KilnElement,
  children: SceneNode[],
  materials: Map<string, Material>,
  reading: Reading,
): Promise<SceneNode | undefined> {
  const material = findMaterial(element, materials, reading.problems);
  const place = placeOf(element.xml);
  const transform = readTransform(element.values as KilnElement<'group'>['values']);
  if (element.name === 'scene' || element.name === 'group' || element.name === 'include') {
    const name = element.name === 'group' ? element.values.id : undefined;
    return createNode(place, { name, transform, children, isInclude: element.name === 'include' });
  }
  if (element.name === 'mesh' && element.values.src) return readMesh(element, transform, materials, reading);
  if (!element.valid) return undefined;
  switch (element.name) {
    case 'point-light':
    case 'spot-light':
    case 'sun':
    case 'sky':
      return createNode(place, { transform, lights: [await readLight(element, reading)] });
    case 'camera':
      return createNode(place, { transform, cameras: [readCamera(element)] });
    case 'sensor':
      return createNode(place, { transform, sensors: [readSensor(element)] });
    case 'probes':
      return createNode(place, { transform, probes: readProbes(element) });
    case 'reflection-probe':
      return createNode(place, { transform, reflectionProbes: readReflectionProbe(element) });
    case 'bake':
    case 'material':
    case 'mesh':
    case 'part':
      return undefined;
    default:
      return readShape(element, transform, material);
  }
}

function readTransform({ scale, rotate, translate }: KilnElement<'group'>['values']): Transform {
  const turns = [X_AXIS, Y_AXIS, Z_AXIS].map((axis, i) => (rotate?.[i] ? rotation(axis, rotate[i]) : IDENTITY));
  return chain(scale ? scaling(scale) : IDENTITY, ...turns, translate ? translation(translate) : IDENTITY);
}
