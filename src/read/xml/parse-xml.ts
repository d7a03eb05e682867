import { InputError, type Place } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import { checkLimit } from '../input/check-limit.js';
import { decodeText } from '../input/decode-text.js';
import { fail, quote } from '../input/problems.js';
import type { ValueType } from '../input/values.js';
import { PARSE_TREE, parseTree, type XmlElement, type XmlSource } from './parse-tree.js';

export type { XmlElement };

/** A longer text is parsed on a thread of its own, so that the main one can still be interrupted. */
const MAIN_THREAD_LENGTH = 2 ** 21;
/** The parser needs some 40 bytes of memory for each character of a tag. */
const MAX_TAG_LENGTH = 2 ** 22;

/** The root element of an XML file. Nothing is fetched, and no declared entity is expanded. */
export async function parseXml(bytes: Uint8Array, file: string, signal?: AbortSignal): Promise<XmlElement> {
  // Once the text is decoded its declaration has no use, so one with a blank line before it can be forgiven.
  const text = (await decodeText(bytes, 'utf-8'))
    .replace(/\r\n?/g, '\n')
    .replace(/^\s*<\?xml\s[^>]*>/, (declaration) => declaration.replace(/./g, ' '));
  const source: XmlSource = { file, text, lineStarts: [0] };
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) source.lineStarts.push(at + 1);
  if (text.trim() === '') fail('the file is empty; a scene begins with <scene>', placeAt(source, 0));
  survey(source);

  const tree = text.length <= MAIN_THREAD_LENGTH ? parseTree(source) : await parseOnWorker(source, signal);
  if (!Array.isArray(tree)) {
    const { message, ...position } = tree;
    const reason = message.slice(0, 200).replace(/\s+/g, ' ').replace(/\.$/, '');
    fail(`this is not well-formed XML (${reason}); mend it, or check that the file is whole`, { file, ...position });
  }
  const [root, second] = tree;
  if (second) fail(`this is outside the root element; move it inside <${root.name}>`, placeOf(second));
  return root ?? fail('the file has no element; a scene begins with <scene>', placeAt(source, 0));
}

async function parseOnWorker(source: XmlSource, signal?: AbortSignal): Promise<ReturnType<typeof parseTree>> {
  const { withWorkers } = await import('../../compute/node/thread-pool.js');
  return withWorkers({ threads: 1, signal }, (workers) => workers.run(PARSE_TREE, source));
}

/** A glance at the tags, many times quicker than parsing them, so that a file past a limit is refused at once. */
function survey(source: XmlSource): void {
  const counts = { nesting: 0, elements: 0, lights: 0, sensors: 0 };
  const marks = /<!--.*?(?:-->|$)|<!\[CDATA\[.*?(?:\]\]>|$)|<!ENTITY|<\/|\/>|<([a-z][\w-]*)|\ufffd|$/gis;
  let end = 0;
  for (const { 0: mark, 1: name, index } of source.text.matchAll(marks)) {
    const count = (limit: keyof typeof counts): void => {
      if (++counts[limit] > LIMITS[limit]) checkLimit(limit, counts[limit], placeAt(source, index));
    };
    if (index - end > MAX_TAG_LENGTH)
      fail('this tag is over 4 MB long; put so many corners in a mesh file', placeAt(source, end));
    end = index + mark.length;
    if (name) {
      count('nesting');
      count('elements');
      if (name.endsWith('-light')) count('lights');
      if (name === 'sensor') count('sensors');
    } else if (mark === '</' || mark === '/>') counts.nesting--;
    else if (mark === '\ufffd') fail('this is not UTF-8 text; save the file as UTF-8', placeAt(source, index));
    else if (mark === '<!ENTITY') {
      fail(
        'the DOCTYPE declares entities, which Kiln does not expand; write their text in place',
        placeAt(source, index),
      );
    }
  }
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
