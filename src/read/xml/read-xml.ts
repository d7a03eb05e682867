import { basename, resolve } from 'node:path';
import type { Place } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import { checkLimit } from '../input/check-limit.js';
import { fail, quote } from '../input/problems.js';
import { readBytes } from '../input/read-bytes.js';
import type { Reading } from '../input/reading.js';
import { parseXml, placeOf, type XmlElement } from './parse-xml.js';

/** The `<scene>` of an XML file. `place` is where the file was named. The same file gives the same object. */
export function readXml(file: string, place: Place, reading: Reading): Promise<XmlElement> {
  return reading.once(`xml ${resolve(file)}`, async () => {
    await reading.admit(file, place, LIMITS.xmlBytes);
    const root = await parseXml(await readBytes(file, place), file, reading.signal);
    return root.name === 'scene'
      ? root
      : fail(`the root element is ${quote(root.name)}; make it <scene>`, placeOf(root));
  });
}

/** The `<scene>` of an included file. `open` holds the roots of the files that lead to the include. */
export async function readInclude(
  name: string,
  place: Place,
  open: XmlElement[],
  reading: Reading,
): Promise<XmlElement> {
  checkLimit('includes', ++reading.includes, place);
  const root = await readXml(await reading.locate(name, place), place, reading);
  if (!open.includes(root)) return root;
  const cycle = [...open.slice(open.indexOf(root)), root].map(({ source }) => basename(source.file));
  return fail(`the includes form a cycle (${cycle.join(' -> ')}); remove one of them`, place);
}
