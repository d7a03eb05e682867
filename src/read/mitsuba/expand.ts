import { basename, join, resolve } from 'node:path';
import { checkLimit } from '../input/check-limit.js';
import { pathFrom } from '../input/find-file.js';
import { fail, quote } from '../input/problems.js';
import type { Reading } from '../input/reading.js';
import { findNearest } from '../input/suggest.js';
import { placeOf, type XmlElement } from '../xml/parse-xml.js';
import { readInclude } from '../xml/read-xml.js';

/** Nothing in these changes a bake, so a parameter there needs no value. */
const UNREAD = ['integrator', 'sampler', 'rfilter', 'medium', 'phase', 'subsurface', 'volume'];

/** A Mitsuba scene with its parameters filled in and its includes written out. */
export class MitsubaFile {
  readonly reading: Reading;
  /** Whether it is for Mitsuba 0.x, some of whose defaults differ. */
  readonly legacy: boolean;
  /** What Kiln can only come near, for one warning. */
  readonly approximations = new Set<string>();
  readonly byId = new Map<string, XmlElement>();
  /** The ids that some `<ref>` names. */
  readonly referred = new Set<string>();
  readonly #defines: Map<string, string>;
  readonly #unused: Set<string>;
  /** Files whose folders are searched for what the scene names: the scene's own, and those of `<path>`. */
  readonly #searched: string[];
  readonly #unread = new Set<XmlElement>();
  #elements = 0;

  constructor(root: XmlElement, defines: Record<string, string>, reading: Reading) {
    this.reading = reading;
    this.legacy = /^\s*0/.test(root.attributes.version);
    this.#defines = new Map(Object.entries(defines).map(([name, value]) => [name, String(value)]));
    this.#unused = new Set(this.#defines.keys());
    this.#searched = [root.source.file];
  }

  /** The scene's top-level elements. */
  async expand(root: XmlElement): Promise<XmlElement[]> {
    const elements = await this.#expandChildren(root, 1, [root]);
    for (const name of this.#unused) {
      const nearest = findNearest(
        name,
        [...this.#defines.keys()].filter((other) => other !== name),
      );
      this.reading.warnings.add(
        `-D ${name} has no effect: the scene has no $${name}${nearest ? `, only $${nearest}` : ''}.`,
      );
    }
    return elements;
  }

  /** A name for `Reading.locate`. Mitsuba looks in the search path as well as beside the file that names it. */
  async search(name: string, xml: XmlElement): Promise<string> {
    if (await this.reading.find(name, xml.source)) return name;
    for (const file of this.#searched) {
      const found = await this.reading.find(name, { file });
      if (found) return resolve(found);
    }
    return name;
  }

  async #expandChildren(parent: XmlElement, depth: number, open: XmlElement[]): Promise<XmlElement[]> {
    const expanded: XmlElement[] = [];
    for (const child of parent.children) {
      const elements = await this.#expandOne(child, depth + 1, open).catch(this.reading.problems.note);
      for (const element of elements ?? []) expanded.push(element);
    }
    await this.reading.pause();
    return expanded;
  }

  async #expandOne(written: XmlElement, depth: number, open: XmlElement[]): Promise<XmlElement[]> {
    const place = placeOf(written);
    checkLimit('nesting', depth, place);
    checkLimit('elements', ++this.#elements, place);
    if (UNREAD.includes(written.name)) this.#unread.add(written);
    if (this.#unread.has(written)) for (const child of written.children) this.#unread.add(child);
    const xml = this.#fill(written);
    const need = (name: string): string => xml.attributes[name] ?? fail(`<${xml.name}> needs ${name}="..."`, place);
    switch (xml.name) {
      case 'default':
        if (!this.#defines.has(need('name'))) this.#defines.set(need('name'), need('value'));
        return [];
      case 'path':
        this.#searched.push(join(pathFrom(need('value'), place.file), basename(place.file)));
        return [];
      case 'alias':
        this.byId.set(
          need('as'),
          this.byId.get(need('id')) ?? fail(`nothing above has the id ${quote(need('id'))}`, place),
        );
        return [];
      case 'include': {
        const root = await readInclude(
          await this.search(need('filename'), xml),
          placeOf(xml, 'filename'),
          open,
          this.reading,
        );
        return this.#expandChildren(root, depth, [...open, root]);
      }
    }
    const element = xml.children.length > 0 ? { ...xml, children: await this.#expandChildren(xml, depth, open) } : xml;
    const { id } = xml.attributes;
    if (xml.name === 'ref') this.referred.add(need('id'));
    if (id === undefined || xml.name === 'ref') return [element];
    const first = this.byId.get(id);
    if (first)
      fail(
        `the ${first.name} at ${first.source.file}:${placeOf(first).line} already has the id ${quote(id)}; rename one`,
        place,
      );
    this.byId.set(id, element);
    return [element];
  }

  /** Puts its value for each `$name`. Of names that begin alike, the longest that fits is taken. */
  #fill(xml: XmlElement): XmlElement {
    let filled = xml;
    for (const key in xml.attributes) {
      if (!xml.attributes[key].includes('$')) continue;
      let size = xml.attributes[key].length;
      const text = xml.attributes[key].replace(/\$(\w{1,100})/g, (whole, word: string) => {
        let name = word;
        while (name !== '' && !this.#defines.has(name)) name = name.slice(0, -1);
        const value = this.#defines.get(name);
        if (value === undefined) {
          if (this.#unread.has(xml)) return whole;
          fail(
            `$${word} has no value; pass -D ${word}=..., or put <default name="${word}" value="..."/> above`,
            placeOf(xml, key),
          );
        }
        // A default may be made of other defaults, which could double its length again and again.
        size += value.length;
        if (size > 2 ** 16)
          fail('with its parameters filled in, this is over 64 KB long; shorten them', placeOf(xml, key));
        this.#unused.delete(name);
        return value + word.slice(name.length);
      });
      filled = { ...filled, attributes: { ...filled.attributes, [key]: text } };
    }
    return filled;
  }
}
