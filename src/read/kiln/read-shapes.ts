import { type Mesh, meshArea } from '../../model/geometry/mesh.js';
import { createBox, createPolygon, createQuad } from '../../model/geometry/shapes.js';
import { CYLINDER, DISK, SPHERE } from '../../model/geometry/shapes-curved.js';
import { polygonNormal } from '../../model/geometry/shapes-polygon.js';
import { chain, IDENTITY, scaling, type Transform, translation, uprightAlong } from '../../model/geometry/transform.js';
import { dot, length, ORIGIN, type Vector, Y_AXIS } from '../../model/geometry/vector.js';
import type { Material } from '../../model/material.js';
import { createNode, facesOf, type SceneNode, type Shape } from '../graph/scene-graph.js';
import { DEFAULT_MATERIAL } from '../graph/stock-materials.js';
import { checkLimit } from '../input/check-limit.js';
import { fail } from '../input/problems.js';
import { placeOf, type XmlElement } from '../xml/parse-xml.js';
import type { KilnElement } from './check-element.js';

type ShapeElement = KilnElement<'quad' | 'polygon' | 'box' | 'room' | 'sphere' | 'disk' | 'cylinder'>;

export function readShape(
  element: ShapeElement,
  transform: Transform,
  material: Material = DEFAULT_MATERIAL,
): SceneNode {
  const { id, lightmap, dynamic, 'texel-scale': texelScale } = element.values;
  const [geometry, fit] = readGeometry(element);
  const shape = { id: id ?? element.name, named: id !== undefined, geometry, material, texelScale, lightmap, dynamic };
  return createNode(placeOf(element.xml), { transform: chain(fit, transform), shapes: [shape] });
}

/** The geometry, and the transform that gives it the element's size and place. */
function readGeometry(element: ShapeElement): [Shape['geometry'], Transform] {
  switch (element.name) {
    case 'quad':
    case 'polygon':
      return [facesOf(readFace(element)), IDENTITY];
    case 'box':
    case 'room':
      return [facesOf(readBox(element)), IDENTITY];
  }
  const { center = ORIGIN, radius } = element.values;
  const size = scaling([radius, element.name === 'cylinder' ? element.values.height : radius, radius]);
  const turn = element.name === 'disk' ? uprightAlong(element.values.normal ?? Y_AXIS) : IDENTITY;
  return [{ sphere: SPHERE, disk: DISK, cylinder: CYLINDER }[element.name], chain(size, turn, translation(center))];
}

function readFace({ name, values: { points }, xml }: KilnElement<'quad' | 'polygon'>): Mesh {
  const refuse = (): never =>
    fail(`the ${name}'s edges cross or enclose no area; list its corners in order around it`, placeOf(xml, 'points'));
  checkLimit('corners', points.length / 3, placeOf(xml, 'points'));
  const normal = polygonNormal(points, [...Array(points.length / 3).keys()]);
  if (length(normal) === 0) refuse();
  const mesh = name === 'quad' ? createQuad(points) : createPolygon(points);
  // Seen along the normal, the triangles of a simple outline cover its area exactly once.
  let covered = 0;
  for (let i = 0; i < mesh.indices.length; i += 3) {
    covered += Math.abs(dot(polygonNormal(points, [...mesh.indices.subarray(i, i + 3)]), normal));
  }
  return Math.abs(covered / dot(normal, normal) - 1) < 1e-6 ? mesh : refuse();
}

function readBox({ name, values: { min, max }, xml }: KilnElement<'box' | 'room'>): Mesh {
  checkCorners(min, max, xml);
  const mesh = createBox({ min, max }, name === 'box' ? 'outward' : 'inward');
  return meshArea(mesh) > 0 ? mesh : fail(`the ${name} has no area; move max away from min`, placeOf(xml, 'max'));
}

export function checkCorners(min: Vector, max: Vector, xml: XmlElement): void {
  const axis = min.findIndex((least, i) => least > max[i]);
  if (axis >= 0)
    fail(`min is above max in ${'xyz'[axis]} (${min[axis]} > ${max[axis]}); swap the two`, placeOf(xml, 'min'));
}
