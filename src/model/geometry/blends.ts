import { normalizeAll } from './transform.js';

/** Vertices that a bake has added to a mesh, after its own. Each is a weighted mean of three earlier ones. */
export interface Blends {
  parents: Int32Array;
  /** Only their ratios count. */
  weights: Float32Array;
}

export function joinBlends(first: Blends | undefined, then: Blends): Blends {
  if (!first) return then;
  return {
    parents: Int32Array.from([...first.parents, ...then.parents]),
    weights: Float32Array.from([...first.weights, ...then.weights]),
  };
}

/**
 * An attribute of `size` numbers a vertex, with those of the blends after it. They are doubles, so that two triangles
 * that are cut at one point agree on it. What has no mean, such as a joint's number, takes after the `nearest` parent.
 */
export function blendValues(
  values: ArrayLike<number>,
  size: number,
  blends: Blends | undefined,
  nearest = false,
): ArrayLike<number> {
  if (!blends) return values;
  const { parents, weights } = blends;
  const all = new Float64Array(values.length + (size * parents.length) / 3);
  all.set(values);
  for (let at = 0, to = values.length; at < parents.length; at += 3) {
    const total = weights[at] + weights[at + 1] + weights[at + 2];
    const heaviest = nearest ? weights.indexOf(Math.max(weights[at], weights[at + 1], weights[at + 2]), at) : -1;
    for (let k = 0; k < size; k++, to++) {
      if (nearest) all[to] = all[size * parents[heaviest] + k];
      else for (let i = at; i < at + 3; i++) all[to] += (weights[i] / total) * all[size * parents[i] + k];
    }
  }
  return all;
}

/** Fills `picked` with an attribute of some vertices. */
export function pickValues(values: ArrayLike<number>, vertices: Uint32Array, picked: Float32Array): Float32Array {
  const size = picked.length / vertices.length;
  for (let i = 0, to = 0; i < vertices.length; i++) {
    for (let from = size * vertices[i], end = to + size; to < end; ) picked[to++] = values[from++];
  }
  return picked;
}

/** Makes blended tangents, in place, what glTF wants: a unit vector and a sign. */
export function mendTangents(tangents: Float32Array): Float32Array {
  for (let at = 3; at < tangents.length; at += 4) tangents[at] = tangents[at] < 0 ? -1 : 1;
  return normalizeAll(tangents, 4);
}
