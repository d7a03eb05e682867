import { createRequire } from 'node:module';
import { decodeBuffer } from 'encoding-sniffer';
import { InputError, type Place } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { checkLimit } from '../check-limit.js';
import { fail, quote } from '../problems.js';
import type { ValueType } from '../values.js';

// The CommonJS builds are single files, which load ten times faster than the ES modules.
const require = createRequire(import.meta.url);
const { XMLParser }: typeof import('fast-xml-parser') = require('fast-xml-parser');
const { SyntaxValidator }: typeof import('fast-xml-validator') = require('fast-xml-validator');

export interface XmlElement {
  name: string;
  /** Without namespace declarations and `xsi:` hints. */
  attributes: Record<string, string>;
  children: XmlElement[];
  /** The first text directly inside it, comments and CDATA aside. */
  text?: string;
  /** Where its tag begins in the source's text. */
  offset: number;
  source: XmlSource;
}

interface XmlSource {
  file: string;
  text: string;
  lineStarts: number[];
}

/** What fast-xml-parser gives in order: `{ [name]: children, ':@': attributes }`, or `{ '#text': text }`. */
type ParsedNode = Record<string | symbol, unknown>;

/** The root element of an XML file. Nothing is fetched, and no declared entity is expanded. */
export function parseXml(bytes: Uint8Array, file: string): XmlElement {
  // Once the text is decoded its declaration has no use, so one with a blank line before it can be forgiven.
  const text = decodeBuffer(bytes as Buffer, { defaultEncoding: 'utf-8' })
    .replace(/\r\n?/g, '\n')
    .replace(/^\s*<\?xml\s[^>]*>/, blank);
  const source: XmlSource = { file, text, lineStarts: [0] };
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) source.lineStarts.push(at + 1);
  if (text.trim() === '') fail('the file is empty; a scene begins with <scene>', placeAt(source, 0));
  const undecoded = text.replace(/<!--.*?(-->|$)/gs, blank).indexOf('\ufffd');
  if (undecoded >= 0) fail('this is not UTF-8 text; save the file as UTF-8', placeAt(source, undecoded));
  const [root, second] = toElements(parseNodes(source), source);
  if (second) fail(`this is outside the root element; move it inside <${root.name}>`, placeOf(second));
  return root ?? fail('the file has no element; a scene begins with <scene>', placeAt(source, 0));
}

/** Spaces for `text`, so that what follows keeps its line and column. */
function blank(text: string): string {
  return text.replace(/.+/g, (line) => ' '.repeat(line.length));
}

function parseNodes(source: XmlSource): ParsedNode[] {
  const parser = new XMLParser({
    preserveOrder: true,
    captureMetaData: true,
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    parseTagValue: false,
    ignorePiTags: true,
    cdataPropName: '#cdata',
    htmlEntities: true, // For numeric references such as &#233;.
    jPath: false,
    maxNestedTags: LIMITS.nesting,
  });
  try {
    SyntaxValidator.validate(source.text, { docType: { maxEntityCount: 0 }, invalidCharSequence: { attrLt: true } });
    return parser.parse(source.text);
  } catch (error) {
    const { message, line = 1, col: column = 1 } = error as Error & { line?: number; col?: number };
    const place = { file: source.file, line, column };
    if (/nested tags/i.test(message)) checkLimit('nesting', Infinity, place);
    if (/entit(y count|ies are not)/i.test(message)) {
      fail('the DOCTYPE declares entities, which Kiln does not expand; write their text in place', place);
    }
    const reason = message.slice(0, 200).replace(/\s+/g, ' ').replace(/\.$/, '');
    return fail(`this is not well-formed XML (${reason}); mend it, or check that the file is whole`, place);
  }
}

function toElements(nodes: ParsedNode[], source: XmlSource, parent?: XmlElement): XmlElement[] {
  const metadata = XMLParser.getMetaDataSymbol() as unknown as symbol;
  const elements: XmlElement[] = [];
  for (const node of nodes) {
    const name = Object.keys(node).find((key) => key !== ':@') ?? '#cdata';
    if (name === '#text' && parent) parent.text ??= String(node[name]);
    if (name.startsWith('#')) continue;
    const attributes: Record<string, string> = Object.create(null);
    for (const [key, value] of Object.entries(node[':@'] ?? {})) {
      if (!/^@(xmlns$|xmlns:|xsi:|xml:)/.test(key)) attributes[key.slice(1)] = String(value);
    }
    const offset = (node[metadata] as { startIndex: number } | undefined)?.startIndex ?? 0;
    const element: XmlElement = { name, attributes, children: [], offset, source };
    element.children = toElements(node[name] as ParsedNode[], source, element);
    elements.push(element);
  }
  return elements;
}

/** Where an element, or one of its attributes, begins. */
export function placeOf({ source, offset, attributes }: XmlElement, attribute?: string): Place {
  if (attribute === undefined || !(attribute in attributes)) return placeAt(source, offset);
  const pattern = /\s([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')/g;
  pattern.lastIndex = offset;
  let match = pattern.exec(source.text);
  while (match && match[1] !== attribute) match = pattern.exec(source.text);
  return placeAt(source, match ? match.index + 1 : offset);
}

function placeAt({ file, lineStarts }: XmlSource, offset: number): Place {
  let [low, high] = [0, lineStarts.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (lineStarts[middle] <= offset) low = middle;
    else high = middle - 1;
  }
  return { file, line: low + 1, column: offset - lineStarts[low] + 1 };
}

/** An attribute's value, or nothing if it is absent. A bad value is an `InputError` at the attribute. */
export function readAttribute<T>(
  element: XmlElement,
  name: string,
  type: Pick<ValueType<T>, 'parse'>,
  label = name,
): T | undefined {
  const text = element.attributes[name];
  try {
    return text === undefined ? undefined : type.parse(text);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return fail(`${label}=${quote(text)} ${error.message}`, placeOf(element, name));
  }
}
