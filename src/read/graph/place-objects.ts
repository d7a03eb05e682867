import type { Place } from '../../model/errors.js';
import {
  chain,
  determinant,
  IDENTITY,
  normalTransform,
  type Transform,
  transformDirection,
  transformPoint,
} from '../../model/geometry/transform.js';
import {
  cross,
  dot,
  length,
  normalize,
  scale,
  subtract,
  type UnitVector,
  type Vector,
} from '../../model/geometry/vector.js';
import type { Camera, LightSource, Sky } from '../../model/scene.js';
import { fail } from '../input/problems.js';
import { MAX_MAGNITUDE } from '../input/values.js';
import type { ModelDocument } from './model.js';
import { placeProbe } from './place-probes.js';
import type { SceneNode, Shape } from './scene-graph.js';

/** No one sees the light on an invisible emitter, so it gets few texels, and none that are exported. */
const UNSEEN = { texelScale: 0.25, lightmap: false, dynamic: false };

/** One appearance of a group or a glTF file, which `scene.glb` keeps as a part of its tree. */
export interface Branch extends Pick<SceneNode, 'name' | 'transform'> {
  parent?: Branch;
  document?: ModelDocument;
}

/** One appearance of a shape in the world. */
export interface PlacedShape {
  shape: Shape;
  transform: Transform;
  branch?: Branch;
  /** From the shape's space to its branch's. */
  inBranch: Transform;
  place: Place;
  /** The shape's `instance`, made unique in the scene. */
  instance?: number;
}

/** A scene graph written out, with all but the shapes in world space. */
export interface PlacedObjects
  extends Pick<SceneNode, 'lights' | 'cameras' | 'sensors' | 'probes' | 'reflectionProbes'> {
  shapes: PlacedShape[];
  undrawn: Pick<PlacedShape, 'shape' | 'branch'>[];
  /** Each after its parent. */
  branches: Branch[];
  /** For each light from a glTF file: its index in `lights`, and its node there. */
  lightNodes: { light: number; branch?: Branch; node: number }[];
  hasOwnCameras: boolean;
}

/** `given` lights replace all of their kind. Of skies that mesh files bring, the first counts if there is no other. */
export function placeObjects(root: SceneNode, given: LightSource[]): PlacedObjects {
  const placed: Omit<PlacedObjects, 'hasOwnCameras'> = {
    ...{ shapes: [], lights: [], cameras: [], sensors: [], probes: [], reflectionProbes: [] },
    ...{ undrawn: [], branches: [], lightNodes: [] },
  };
  const importedCameras: Camera[] = [];
  const importedSkies: LightSource[] = [];
  let instanceCount = 0;

  function visit(node: SceneNode, outer: Transform, parent?: Branch): void {
    const { name, place, imported } = node;
    const transform = chain(node.transform, outer);
    // A lone shape's own node takes the transform.
    const isBranch = imported || name !== undefined || node.children.length > 0 || node.shapes.length > 1;
    const branch = isBranch ? { name, transform: node.transform, parent, document: imported?.document } : parent;
    if (branch && isBranch) placed.branches.push(branch);
    const inBranch = isBranch ? IDENTITY : node.transform;
    const instances = new Map<number | undefined, number>();
    for (const each of node.shapes) {
      const shape = each.material.visible === false ? { ...each, ...UNSEEN } : each;
      if (shape.instance !== undefined && !instances.has(shape.instance))
        instances.set(shape.instance, instanceCount++);
      placed.shapes.push({ shape, transform, branch, inBranch, place, instance: instances.get(shape.instance) });
    }
    for (const shape of imported?.undrawn ?? []) placed.undrawn.push({ shape, branch });
    node.lights.forEach((light, i) => {
      if (given.some(({ kind }) => kind === light.kind)) return;
      const inFile = imported?.lightNodes[i];
      if (inFile !== undefined) placed.lightNodes.push({ light: placed.lights.length, branch, node: inFile });
      (imported && light.kind === 'sky' ? importedSkies : placed.lights).push(
        checkRange(placeLight(light, transform), place),
      );
    });
    for (const camera of node.cameras) {
      (imported ? importedCameras : placed.cameras).push(checkRange(placeCamera(camera, transform, place), place));
    }
    for (const { id, position, normal } of node.sensors) {
      const moved = {
        position: transformPoint(transform, position),
        normal: transformDirection(normalTransform(transform), normal),
      };
      placed.sensors.push(checkRange({ id, ...moved }, place));
    }
    for (const key of ['probes', 'reflectionProbes'] as const)
      placed[key].push(...node[key].map((probe) => checkRange(placeProbe(probe, transform), place)));
    for (const child of node.children) visit(child, transform, branch);
  }

  visit(root, IDENTITY);
  placed.lights.push(...given);
  if (!placed.lights.some(({ kind }) => kind === 'sky')) placed.lights.push(...importedSkies.slice(0, 1));
  const hasOwnCameras = placed.cameras.length > 0;
  return { ...placed, cameras: hasOwnCameras ? placed.cameras : importedCameras, hasOwnCameras };
}

/** Each number in a file is in range, but transforms multiply. */
export function checkCoordinates(values: ArrayLike<number>, place: Place): void {
  for (let i = 0; i < values.length; i++) {
    if (Math.abs(values[i]) <= MAX_MAGNITUDE) continue;
    fail('once transformed, this is too large or too small to compute with; check its scale and place', place);
  }
}

function checkRange<T extends object>(object: T, place: Place): T {
  const numbers = Object.values(object).flat(2);
  checkCoordinates(
    numbers.filter((value) => typeof value === 'number'),
    place,
  );
  return object;
}

function placeLight(light: LightSource, transform: Transform): LightSource {
  if (light.kind === 'sky') return { ...light, axes: turnAxes(light.axes, transform) };
  if (light.kind === 'sun') return { ...light, direction: transformDirection(transform, light.direction) };
  const position = transformPoint(transform, light.position);
  const growth = Math.cbrt(Math.abs(determinant(transform)));
  const sizes = { radius: light.radius * growth, ...(light.range && { range: light.range * growth }) };
  if (light.kind === 'point') {
    if (!light.photometry) return { ...light, position, ...sizes };
    const [across, side, nadir] = light.photometry.axes;
    const [x, y, z] = turnAxes([across, nadir, side], transform);
    return { ...light, position, ...sizes, photometry: { ...light.photometry, axes: [x, z, y] } };
  }
  return { ...light, position, ...sizes, direction: transformDirection(transform, light.direction) };
}

/** A sky or a luminaire turns and mirrors, but does not stretch: its axes stay at right angles, and the second true. */
function turnAxes(axes: Sky['axes'], transform: Transform): Sky['axes'] {
  const [x, y, z] = axes.map((axis) => transformDirection(transform, axis));
  const squareX = normalize(subtract(x, scale(y, dot(x, y))));
  const squareZ = cross(squareX, y);
  return [squareX, y, normalize(scale(squareZ, Math.sign(dot(squareZ, z))))];
}

function placeCamera(camera: Camera, transform: Transform, place: Place): Camera {
  const [position, lookAt] = [camera.position, camera.lookAt].map((point) => transformPoint(transform, point));
  const up = transformDirection(transform, camera.up);
  if (!canLook(subtract(lookAt, position), up))
    fail('the transform leaves this camera no view; check its scale', place);
  return { ...camera, position, lookAt, up };
}

/** Whether a line of sight has a length, and `up` is not along it. */
export function canLook(sight: Vector, up: UnitVector): boolean {
  return length(cross(normalize(sight), up)) > 1e-6;
}
