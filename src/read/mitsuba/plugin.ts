import type { Place } from '../../model/errors.js';
import { IDENTITY, type Transform } from '../../model/geometry/transform.js';
import type { Vector } from '../../model/geometry/vector.js';
import { fail, quote } from '../input/problems.js';
import { findNearest, suggest } from '../input/suggest.js';
import { TEXT, type ValueType } from '../input/values.js';
import { placeOf, readAttribute, type XmlElement } from '../xml/parse-xml.js';
import type { MitsubaFile } from './expand.js';
import { readTransform, readVector } from './read-transform.js';

export const OBJECT_TAGS =
  'bsdf emitter film integrator medium phase rfilter sampler sensor shape subsurface texture volume'.split(' ');
export const VALUE_TAGS =
  'animation blackbody boolean float integer point rgb spectrum srgb string transform vector'.split(' ');

/** An object in a Mitsuba scene. Parameters go by their names in Mitsuba 3, which match `toWorld` as well as `to_world`. */
export class Plugin {
  readonly xml: XmlElement;
  readonly file: MitsubaFile;
  readonly type: string;
  readonly id?: string;
  /** With references followed. */
  readonly #children: { name?: string; xml: XmlElement; used: boolean }[] = [];
  readonly #asked = new Set<string>();

  constructor(xml: XmlElement, file: MitsubaFile) {
    this.xml = xml;
    this.file = file;
    this.type = xml.attributes.type?.trim().toLowerCase() ?? fail(`<${xml.name}> needs type="..."`, placeOf(xml));
    this.id = xml.attributes.id || undefined;
    for (const child of xml.children) {
      const target = file.reading.problems.attempt(() => this.#follow(child));
      if (target) this.#children.push({ name: child.attributes.name, xml: target, used: false });
    }
  }

  get place(): Place {
    return placeOf(this.xml);
  }

  /** The element that gives a parameter, if one does. */
  parameter(name: string): XmlElement | undefined {
    this.#asked.add(name);
    const child = this.#children.find((other) => other.name !== undefined && fold(other.name) === fold(name));
    if (child) child.used = true;
    return child?.xml;
  }

  value<T>(name: string, type: Pick<ValueType<T>, 'parse'>): T | undefined {
    const xml = this.parameter(name);
    return xml && (readAttribute(xml, 'value', type, name) ?? fail(`${name} needs value="..."`, placeOf(xml)));
  }

  vector(name: string): Vector | undefined {
    const xml = this.parameter(name);
    return xml && readVector(xml, 0);
  }

  transform(name = 'to_world'): Transform {
    const xml = this.parameter(name);
    if (xml?.name !== 'animation') return xml ? readTransform(xml) : IDENTITY;
    this.approximate('animations stay at their first key');
    return xml.children.length > 0 ? readTransform(xml.children[0]) : IDENTITY;
  }

  /** The `filename` parameter, and where it stands. */
  async filename(): Promise<[name: string, place: Place]> {
    const name =
      this.value('filename', TEXT) ??
      fail(`this ${this.xml.name} needs <string name="filename" value="..."/>`, this.place);
    const xml = this.parameter('filename') as XmlElement;
    return [await this.file.search(name, xml), placeOf(xml, 'value')];
  }

  /** The objects of one kind inside it, each with the name that it has here. */
  nested(tag: string): { name?: string; xml: XmlElement }[] {
    const children = this.#children.filter(({ xml }) => xml.name === tag);
    for (const child of children) child.used = true;
    return children;
  }

  approximate(note: string): void {
    this.file.approximations.add(note);
  }

  /**
   * Accounts for the parameters that were not asked for, but those in `harmless`.
   * One that looks like a slip for a known name is a problem, and any other is listed in the warning.
   */
  checkUnused(...harmless: string[]): void {
    for (const { name, xml, used } of this.#children) {
      if (used || harmless.some((other) => fold(other) === fold(name ?? xml.name))) continue;
      const nearest =
        name &&
        findNearest(
          name,
          [...this.#asked].filter((known) => known.length > 2 && !this.parameter(known)),
        );
      if (name && nearest)
        this.file.reading.problems.add(
          `unknown parameter ${quote(name)}; did you mean ${quote(nearest)}?`,
          placeOf(xml, 'name'),
        );
      else
        this.approximate(
          `the ${OBJECT_TAGS.includes(xml.name) ? xml.name : (name ?? xml.name)} of ${this.type} ${this.xml.name}s is ignored`,
        );
    }
  }

  #follow(xml: XmlElement): XmlElement {
    if (xml.name === 'ref') {
      const { id = '' } = xml.attributes;
      return (
        this.file.byId.get(id) ??
        fail(`nothing has the id ${quote(id)}; ${suggest(id, this.file.byId.keys())}`, placeOf(xml, 'id'))
      );
    }
    if (OBJECT_TAGS.includes(xml.name) || VALUE_TAGS.includes(xml.name)) return xml;
    return fail(
      `unknown element ${quote(xml.name)}; ${suggest(xml.name, [...VALUE_TAGS, 'ref', ...OBJECT_TAGS])}`,
      placeOf(xml),
    );
  }
}

function fold(name: string): string {
  return name.replaceAll('_', '').toLowerCase();
}
