export type Vector = readonly [x: number, y: number, z: number];

/** A vector of length 1. Only `normalize` and the axes below make one. */
export type UnitVector = Vector & { readonly __unit: true };

export const ORIGIN: Vector = [0, 0, 0];
export const X_AXIS = [1, 0, 0] as Vector as UnitVector;
export const Y_AXIS = [0, 1, 0] as Vector as UnitVector;
export const Z_AXIS = [0, 0, 1] as Vector as UnitVector;

export function add(a: Vector, b: Vector): Vector {
  return [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
}

export function subtract(a: Vector, b: Vector): Vector {
  return [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
}

export function scale(a: Vector, factor: number): Vector {
  return [a[0] * factor, a[1] * factor, a[2] * factor];
}

export function dot(a: Vector, b: Vector): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

export function cross(a: Vector, b: Vector): Vector {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

export function length(a: Vector): number {
  return Math.sqrt(dot(a, a));
}

/** `a` must not be zero. */
export function normalize(a: Vector): UnitVector {
  return scale(a, 1 / length(a)) as UnitVector;
}

/** Two axes that make a right-handed frame with `normal` as the third. */
export function tangentsOf(normal: UnitVector): [UnitVector, UnitVector] {
  const tangent = normalize(cross(Math.abs(normal[1]) < 0.9 ? Y_AXIS : X_AXIS, normal));
  return [tangent, normalize(cross(normal, tangent))];
}

/** Element `index` of a flat array that holds three numbers for each. */
export function vectorAt(values: ArrayLike<number>, index: number, stride = 3): Vector {
  return [values[index * stride], values[index * stride + 1], values[index * stride + 2]];
}

/** An axis-aligned box. It is empty when `min` is above `max`. */
export interface Bounds {
  min: Vector;
  max: Vector;
}

/** The box around every point of the flat arrays. */
export function boundsOf(pointLists: Iterable<ArrayLike<number>>): Bounds {
  const box = [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity];
  for (const points of pointLists) for (let axis = 0; axis < 3; axis++) widen(box, points, axis);
  return { min: vectorAt(box, 0), max: vectorAt(box, 1) };
}

function widen(box: number[], points: ArrayLike<number>, axis: number): void {
  for (let i = axis; i < points.length; i += 3) {
    const value = points[i];
    if (value < box[axis]) box[axis] = value;
    if (value > box[3 + axis]) box[3 + axis] = value;
  }
}

export function eachAxis(partOf: (axis: number) => number): Vector {
  return [partOf(0), partOf(1), partOf(2)];
}
