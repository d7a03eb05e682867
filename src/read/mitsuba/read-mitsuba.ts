import { createNode, type SceneDraft, type SceneNode } from '../graph/scene-graph.js';
import { fail, quote } from '../input/problems.js';
import type { Reading } from '../input/reading.js';
import { suggest } from '../input/suggest.js';
import { ELEMENTS } from '../kiln/elements.js';
import { placeOf, type XmlElement } from '../xml/parse-xml.js';
import { MitsubaFile } from './expand.js';
import { OBJECT_TAGS, Plugin, VALUE_TAGS } from './plugin.js';
import { BsdfReader } from './read-bsdf.js';
import { readEmitter } from './read-emitter.js';
import { readSensor } from './read-sensor.js';
import { ShapeReader } from './read-shape.js';

/** Reads a scene for Mitsuba 0.5, 0.6, 2 or 3. What is wrong with it goes to `reading.problems`. */
export async function readMitsuba(
  root: XmlElement,
  defines: Record<string, string>,
  reading: Reading,
): Promise<SceneDraft> {
  const known = [...OBJECT_TAGS, ...VALUE_TAGS, 'include'];
  if (root.children.some(({ name }) => Object.hasOwn(ELEMENTS, name) && !known.includes(name))) {
    fail(
      "a version marks a Mitsuba scene, but this one has Kiln's elements; remove the version",
      placeOf(root, 'version'),
    );
  }
  const file = new MitsubaFile(root, defines, reading);
  const shapes = new ShapeReader(file, new BsdfReader(file));

  /** BSDFs, textures and shape groups count only where they are used. How Mitsuba would render does not count. */
  async function readObject(xml: XmlElement): Promise<SceneNode | undefined> {
    if (xml.name === 'shape') return xml.attributes.type === 'shapegroup' ? undefined : shapes.read(xml);
    if (xml.name === 'emitter')
      return xml.attributes.type === 'area' && file.referred.has(xml.attributes.id)
        ? undefined
        : readEmitter(new Plugin(xml, file));
    if (xml.name === 'sensor') return readSensor(new Plugin(xml, file));
    if (known.includes(xml.name)) return undefined;
    return fail(`unknown element ${quote(xml.name)}; ${suggest(xml.name, OBJECT_TAGS)}`, placeOf(xml));
  }

  const children: SceneNode[] = [];
  for (const xml of await file.expand(root)) {
    const node = await readObject(xml).catch(reading.problems.note);
    if (node) children.push(node);
    await reading.pause();
  }
  if (file.approximations.size > 0) {
    reading.warnings.add(`Some of this Mitsuba scene is approximated: ${[...file.approximations].sort().join('; ')}.`);
  }
  return { settings: {}, materials: [], root: createNode(placeOf(root), { children }) };
}
