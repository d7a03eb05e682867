import type { Bounds } from '../../model/geometry/vector.js';
import type { SceneNode } from '../graph/scene-graph.js';
import { fail } from '../input/problems.js';
import { placeOf } from '../xml/parse-xml.js';
import type { KilnElement } from './check-element.js';
import { checkCorners } from './read-shapes.js';

function readBox({ values: { min, max }, xml }: KilnElement<'probes' | 'reflection-probe'>): Partial<Bounds> {
  if (min && max) checkCorners(min, max, xml);
  return { min, max };
}

export function readProbes(element: KilnElement<'probes'>): SceneNode['probes'] {
  return [{ spacing: element.values.spacing, ...readBox(element), place: placeOf(element.xml) }];
}

export function readReflectionProbe(element: KilnElement<'reflection-probe'>): SceneNode['reflectionProbes'] {
  const { id, position, size, min, max } = element.values;
  const place = placeOf(element.xml);
  if (!min !== !max) fail('a box needs both min and max; give both, or neither to take the room', place);
  if (min?.some((value, k) => value === max?.[k])) fail('this box is flat; move max above min on each axis', place);
  return [{ id, position, size, ...readBox(element), place }];
}
