import { createRequire } from 'node:module';
import { LIMITS } from '../../model/limits.js';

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

export interface XmlSource {
  file: string;
  text: string;
  lineStarts: number[];
}

/** What fast-xml-parser gives in order: `{ [name]: children, ':@': attributes }`, or `{ '#text': text }`. */
type ParsedNode = Record<string | symbol, unknown>;

export const PARSE_TREE = { url: import.meta.url, run: parseTree };

/** The top-level elements, or why the text is not well formed. Both are plain data, which can leave a worker. */
export function parseTree(source: XmlSource): XmlElement[] | { message: string; line: number; column: number } {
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
    return toElements(parser.parse(source.text), source);
  } catch (error) {
    const { message, line = 1, col: column = 1 } = error as Error & { line?: number; col?: number };
    return { message, line, column };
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
