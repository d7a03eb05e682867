import { type Problems, quote } from '../input/problems.js';
import { findNearest, suggest } from '../input/suggest.js';
import { placeOf, readAttribute, type XmlElement } from '../xml/parse-xml.js';
import { type AttributeRule, ELEMENTS, type ElementRule } from './elements.js';

export type ElementName = keyof typeof ELEMENTS;

type Values<Rules> = {
  [Key in keyof Rules]: Rules[Key] extends AttributeRule<infer T, infer Required>
    ? T | (Required extends true ? never : undefined)
    : never;
};

/** An element of one of the kinds `Name`, with its attributes read. */
export type KilnElement<Name extends ElementName = ElementName> = {
  [N in Name]: {
    name: N;
    values: Values<(typeof ELEMENTS)[N]['attributes']>;
    /** If false, a problem has been noted, and even required values may be missing. */
    valid: boolean;
    /** An include's only child is the root of the file that it names. */
    children: KilnElement[];
    xml: XmlElement;
  };
}[Name];

const RULES: Record<string, ElementRule> = ELEMENTS;

/** Checks an element, whose name is known, and all inside it against the format. Unknown children are left out. */
export function checkElement(xml: XmlElement, problems: Problems): KilnElement {
  const { attributes, children: allowed = [] } = RULES[xml.name];
  const values: Record<string, unknown> = {};
  const misspelt: (string | undefined)[] = [];
  let valid = true;
  for (const name in xml.attributes) {
    if (Object.hasOwn(attributes, name)) {
      values[name] = problems.attempt(() => readAttribute(xml, name, attributes[name].type));
    } else {
      const known = Object.keys(attributes);
      problems.add(`<${xml.name}> has no attribute ${quote(name)}; ${suggest(name, known)}`, placeOf(xml, name));
      misspelt.push(findNearest(name, known));
    }
    valid &&= values[name] !== undefined;
  }
  for (const name in attributes) {
    if (!attributes[name].required || name in xml.attributes) continue;
    valid = false;
    if (!misspelt.includes(name))
      problems.add(`<${xml.name}> needs ${name}="...". ${attributes[name].doc}`, placeOf(xml));
  }
  if (xml.text !== undefined) {
    problems.add(`<${xml.name}> holds the text ${quote(xml.text)}; remove it, or put it in <!-- -->`, placeOf(xml));
  }
  const children = xml.children.flatMap((child) => {
    if (allowed.includes(child.name)) return checkElement(child, problems);
    problems.add(describeMisfit(child.name, xml.name, allowed), placeOf(child));
    return [];
  });
  return { name: xml.name, values, valid, children, xml } as KilnElement;
}

function describeMisfit(name: string, parent: string, allowed: readonly string[]): string {
  if (!Object.hasOwn(RULES, name)) {
    return `unknown element ${quote(name)}; ${suggest(name, allowed.length > 0 ? allowed : Object.keys(RULES))}`;
  }
  const home = Object.keys(RULES).find((other) => RULES[other].children?.includes(name));
  return `<${name}> cannot be inside <${parent}>; ${home ? `put it directly in a <${home}>` : 'use <group>'}`;
}
