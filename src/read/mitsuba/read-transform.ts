import { chain, rotation, scaling, type Transform, translation } from '../../model/geometry/transform.js';
import { cross, length, normalize, subtract, tangentsOf, type Vector } from '../../model/geometry/vector.js';
import { canLook } from '../graph/place-objects.js';
import { fail, quote } from '../input/problems.js';
import { suggest } from '../input/suggest.js';
import { ANY_NUMBER, DIRECTION, parseNumbers, type ValueType, VECTOR } from '../input/values.js';
import { placeOf, readAttribute, type XmlElement } from '../xml/parse-xml.js';

/** Row by row: 4 by 4, or 3 by 3. */
const MATRIX: Pick<ValueType<Transform>, 'parse'> = {
  parse(text) {
    const values = parseNumbers(text, [9, 16]);
    const size = Math.sqrt(values.length);
    const column = (i: number): Vector => (i < size ? [values[i], values[size + i], values[2 * size + i]] : [0, 0, 0]);
    if (size === 4 && [0, 0, 0, 1].some((value, i) => Math.abs(values[12 + i] - value) > 1e-5)) {
      fail('must end with the row 0 0 0 1; write the matrix row by row');
    }
    return [column(0), column(1), column(2), column(3)];
  },
};

const VECTOR_ATTRIBUTES = ['value', 'x', 'y', 'z', 'name', 'id', 'angle'];

const STEPS: Record<string, (xml: XmlElement) => Transform> = {
  translate: (xml) => translation(readVector(xml, 0)),
  scale: (xml) => scaling(readVector(xml, 1)),
  matrix: (xml) => need(xml, 'value', MATRIX),
  rotate(xml) {
    const axis = readVector(xml, 0);
    const angle = need(xml, 'angle', ANY_NUMBER);
    if (length(axis) > 0) return rotation(normalize(axis), angle);
    return angle % 360 === 0 ? chain() : fail('<rotate> needs an axis, such as y="1"', placeOf(xml));
  },
  /** It takes +Z to the line of sight, and +Y upward. */
  lookat(xml) {
    const origin = need(xml, 'origin', VECTOR);
    const sight = subtract(need(xml, 'target', VECTOR), origin);
    if (length(sight) === 0) fail('the target is at the origin; move it', placeOf(xml, 'target'));
    const forward = normalize(sight);
    const up = readAttribute(xml, 'up', DIRECTION) ?? tangentsOf(forward)[1];
    if (!canLook(sight, up)) fail('up lies along the line of sight; point it across', placeOf(xml, 'up'));
    const left = normalize(cross(up, forward));
    return [left, cross(forward, left), forward, origin];
  },
};

/** A `<transform>`, whose steps apply from the top down. */
export function readTransform(xml: XmlElement): Transform {
  if (xml.name !== 'transform') fail(`this must be a <transform>, not a <${xml.name}>`, placeOf(xml));
  return xml.children.reduce((transform, step) => {
    const name = step.name.toLowerCase();
    if (Object.hasOwn(STEPS, name)) return chain(transform, STEPS[name](step));
    return fail(`unknown element ${quote(step.name)}; ${suggest(name, Object.keys(STEPS))}`, placeOf(step));
  }, chain());
}

/** From `value`, or from `x`, `y` and `z`, each of which is `fallback` if absent. */
export function readVector(xml: XmlElement, fallback: number): Vector {
  for (const name of Object.keys(xml.attributes).filter((other) => !VECTOR_ATTRIBUTES.includes(other))) {
    fail(`<${xml.name}> has no attribute ${quote(name)}; ${suggest(name, VECTOR_ATTRIBUTES)}`, placeOf(xml, name));
  }
  const [x, y, z] = ['x', 'y', 'z'].map((axis) => readAttribute(xml, axis, ANY_NUMBER) ?? fallback);
  return readAttribute(xml, 'value', VECTOR) ?? [x, y, z];
}

function need<T>(xml: XmlElement, name: string, type: Pick<ValueType<T>, 'parse'>): T {
  return readAttribute(xml, name, type) ?? fail(`<${xml.name}> needs ${name}="..."`, placeOf(xml));
}
