import type { Mesh } from './mesh.js';
import {
  add,
  cross,
  dot,
  length,
  normalize,
  ORIGIN,
  scale,
  tangentsOf,
  type UnitVector,
  type Vector,
} from './vector.js';

/** An affine map, as its matrix's columns: where X, Y and Z point, and where the origin lands. */
export type Transform = readonly [x: Vector, y: Vector, z: Vector, origin: Vector];

export const IDENTITY: Transform = [[1, 0, 0], [0, 1, 0], [0, 0, 1], ORIGIN];

export function translation(offset: Vector): Transform {
  return [IDENTITY[0], IDENTITY[1], IDENTITY[2], offset];
}

export function scaling([x, y, z]: Vector): Transform {
  return [[x, 0, 0], [0, y, 0], [0, 0, z], ORIGIN];
}

/** Counter-clockwise, seen from the tip of `axis`. Quarter turns are exact, so that turned walls still meet. */
export function rotation(axis: UnitVector, degrees: number): Transform {
  const radians = ((degrees % 360) * Math.PI) / 180;
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)].map((v) => (degrees % 90 === 0 ? Math.round(v) : v));
  const turn = (v: Vector): Vector =>
    add(add(scale(v, cos), scale(cross(axis, v), sin)), scale(axis, dot(axis, v) * (1 - cos)));
  return [turn(IDENTITY[0]), turn(IDENTITY[1]), turn(IDENTITY[2]), ORIGIN];
}

/** A rotation that takes the Y axis to `direction`. */
export function uprightAlong(direction: UnitVector): Transform {
  const [x, minusZ] = tangentsOf(direction);
  return [x, direction, scale(minusZ, -1), ORIGIN];
}

/** The transform that applies each of `steps` in turn, the first one first. */
export function chain(...steps: Transform[]): Transform {
  return steps.reduce((first, then) => {
    if (first === IDENTITY) return then;
    if (then === IDENTITY) return first;
    const [x, y, z, origin] = first;
    return [transformVector(then, x), transformVector(then, y), transformVector(then, z), transformPoint(then, origin)];
  }, IDENTITY);
}

/** The factor by which volumes grow. It is negative for a mirror. */
export function determinant([x, y, z]: Transform): number {
  return dot(cross(x, y), z);
}

export function transformVector([x, y, z]: Transform, [a, b, c]: Vector): Vector {
  return [x[0] * a + y[0] * b + z[0] * c, x[1] * a + y[1] * b + z[1] * c, x[2] * a + y[2] * b + z[2] * c];
}

export function transformPoint(transform: Transform, point: Vector): Vector {
  return add(transformVector(transform, point), transform[3]);
}

export function transformDirection(transform: Transform, direction: Vector): UnitVector {
  return normalize(transformVector(transform, direction));
}

/** The inverse transpose, up to a positive factor. Unlike an inverse, it exists for a transform that flattens. */
export function normalTransform(transform: Transform): Transform {
  const [x, y, z] = transform;
  const sign = determinant(transform) < 0 ? -1 : 1;
  return [scale(cross(y, z), sign), scale(cross(z, x), sign), scale(cross(x, y), sign), ORIGIN];
}

/** As glTF's translation, rotation and scale, less any that does nothing. It is wrong for a transform that shears. */
export function decompose(transform: Transform): { translation?: number[]; rotation?: number[]; scale?: number[] } {
  const sign = determinant(transform) < 0 ? -1 : 1;
  const sizes = [sign * length(transform[0]), length(transform[1]), length(transform[2])];
  const [x, y, z] = sizes.map((size, axis) => (size ? scale(transform[axis], 1 / size) : IDENTITY[axis]));
  // Each row is the quaternion times one of its own parts. The row of the largest part is the most precise.
  const rows = [
    [1 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1]],
    [x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]],
    [x[2] + z[0], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]],
    [y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]],
  ];
  const diagonal = rows.map((row, i) => row[i]);
  const row = rows[diagonal.indexOf(Math.max(...diagonal))];
  return {
    translation: transform[3].some(Boolean) ? [...transform[3]] : undefined,
    rotation: row[0] || row[1] || row[2] ? row.map((part) => part / Math.hypot(...row)) : undefined,
    scale: sizes.some((size) => Math.abs(size - 1) > 1e-12) ? sizes : undefined,
  };
}

/** A moved copy, which shares what does not change. Fronts stay fronts in a mirror. */
export function transformMesh(transform: Transform, mesh: Mesh): Mesh {
  if (transform === IDENTITY) return mesh;
  const mirrored = determinant(transform) < 0;
  const moved: Mesh = { ...mesh, positions: transformAll(transform, mesh.positions.slice(), 3) };
  if (mirrored) moved.indices = reverseWinding(mesh.indices);
  if (mesh.normals) moved.normals = turnAll(normalTransform(transform), mesh.normals, 3);
  if (mesh.tangents) {
    moved.tangents = turnAll(transform, mesh.tangents, 4);
    if (mirrored) for (let i = 3; i < moved.tangents.length; i += 4) moved.tangents[i] *= -1;
  }
  return moved;
}

/** A copy whose fronts are the backs of `mesh`. */
export function turnOver(mesh: Mesh): Mesh {
  return { ...mesh, indices: reverseWinding(mesh.indices), normals: mesh.normals?.map((value) => -value) };
}

/** Scales, in place, the first three of every `stride` numbers to length 1. A vector of no length becomes +Y. */
export function normalizeAll(values: Float32Array, stride = 3): Float32Array {
  for (let i = 0; i < values.length; i += stride) {
    const size = Math.sqrt(values[i] ** 2 + values[i + 1] ** 2 + values[i + 2] ** 2);
    const usable = size > 0 && size < Infinity;
    for (let axis = 0; axis < 3; axis++) values[i + axis] = usable ? values[i + axis] / size : axis % 2;
  }
  return values;
}

export function reverseWinding(indices: Uint32Array): Uint32Array {
  const reversed = indices.slice();
  for (let i = 0; i < indices.length; i += 3) {
    reversed[i + 1] = indices[i + 2];
    reversed[i + 2] = indices[i + 1];
  }
  return reversed;
}

function turnAll([x, y, z]: Transform, directions: Float32Array, stride: number): Float32Array {
  // Take the overall scale out first, or a tiny or huge one would leave the range of 32-bit floats.
  const shrink = 1 / Math.max(length(x), length(y), length(z));
  const turn: Transform = [scale(x, shrink), scale(y, shrink), scale(z, shrink), ORIGIN];
  return normalizeAll(transformAll(turn, directions.slice(), stride), stride);
}

function transformAll<T extends Float32Array | Float64Array>(transform: Transform, values: T, stride: number): T {
  const [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz], [ox, oy, oz]] = transform;
  for (let i = 0; i < values.length; i += stride) {
    const a = values[i];
    const b = values[i + 1];
    const c = values[i + 2];
    values[i] = xx * a + yx * b + zx * c + ox;
    values[i + 1] = xy * a + yy * b + zy * c + oy;
    values[i + 2] = xz * a + yz * b + zz * c + oz;
  }
  return values;
}
