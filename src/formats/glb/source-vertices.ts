import type { BakedMesh } from '../../model/bake.js';
import type { Attribute, Source } from '../../model/document.js';
import { blendValues, mendTangents, pickValues } from '../../model/geometry/blends.js';
import { normalizeAll } from '../../model/geometry/transform.js';

/** Triangles over some of a source's vertices, or over all of them as they are. */
export type Selection = Pick<BakedMesh, 'indices' | 'back' | 'sourceVertices' | 'blends'>;

/** Those of a primitive in `scene.glb`, under their names in the source. */
export interface Vertices {
  attributes: Record<string, Attribute>;
  targets: Record<string, Attribute>[];
}

/** The selected vertices as the source has them, in its node's space. `selection.indices` wind as they do there. */
export function restoreVertices({ mesh, primitive }: Source, selection: Selection): Vertices {
  const pick = (name: string, values: ArrayLike<number>, size: number): Attribute => {
    const picked = select(values, size, selection, /^(JOINTS|WEIGHTS)_/.test(name));
    // glTF turns over a back's whole tangent frame.
    if (selection.back && /^(NORMAL|TANGENT)$/.test(name)) for (let i = 0; i < picked.length; i++) picked[i] *= -1;
    return { values: picked, size };
  };
  const pickAll = (all: Record<string, { values?: ArrayLike<number>; size: number }>): Record<string, Attribute> =>
    Object.fromEntries(
      Object.entries(all).flatMap(([name, { values, size }]) => (values ? [[name, pick(name, values, size)]] : [])),
    );
  const attributes = pickAll({
    POSITION: { values: mesh.positions, size: 3 },
    NORMAL: { values: mesh.normals, size: 3 },
    TANGENT: { values: mesh.tangents, size: 4 },
    COLOR_0: { values: mesh.colors, size: 4 },
    ...Object.fromEntries(mesh.uvSets.map((values, set) => [`TEXCOORD_${set}`, { values, size: 2 }])),
    ...primitive?.attributes,
  });
  if (selection.blends) mendBlends(attributes);
  if (!mesh.normals && isTriangles({ primitive }))
    attributes.NORMAL = { values: flatNormals(attributes.POSITION.values, selection.indices), size: 3 };
  return { attributes, targets: primitive?.targets.map(pickAll) ?? [] };
}

export function isTriangles({ primitive }: Pick<Source, 'primitive'>): boolean {
  return (primitive?.mode ?? 4) === 4;
}

/** The attributes of a mesh as the bake left it. */
export function describeVertices({ positions, normals, tangents, colors, uvSets }: BakedMesh): Vertices {
  const attributes = {
    POSITION: { values: positions, size: 3 },
    NORMAL: { values: normals, size: 3 },
    ...(tangents && { TANGENT: { values: tangents, size: 4 } }),
    ...(colors && { COLOR_0: { values: colors, size: 4 } }),
    ...Object.fromEntries(uvSets.map((values, set) => [`TEXCOORD_${set}`, { values, size: 2 }])),
  };
  return { attributes, targets: [] };
}

function select(
  values: ArrayLike<number>,
  size: number,
  { sourceVertices, blends }: Selection,
  nearest: boolean,
): Float32Array {
  if (!sourceVertices) return new Float32Array(values);
  return pickValues(
    blendValues(values, size, blends, nearest),
    sourceVertices,
    new Float32Array(size * sourceVertices.length),
  );
}

/** glTF wants unit vectors, a sign for a tangent's fourth number, and colours from 0 to 1. */
function mendBlends({ NORMAL, TANGENT, COLOR_0 }: Record<string, Attribute>): void {
  if (NORMAL) normalizeAll(NORMAL.values);
  if (TANGENT) mendTangents(TANGENT.values);
  if (COLOR_0) COLOR_0.values = COLOR_0.values.map((value) => Math.min(1, Math.max(0, value)));
}

/** For faces that share a vertex only where they lie in one plane. */
function flatNormals(p: Float32Array, indices: Uint32Array): Float32Array {
  const sums = new Float64Array(p.length);
  for (let i = 0; i < indices.length; i += 3) {
    const a = 3 * indices[i];
    const b = 3 * indices[i + 1];
    const c = 3 * indices[i + 2];
    for (let axis = 0; axis < 3; axis++) {
      const u = (axis + 1) % 3;
      const v = (axis + 2) % 3;
      const span = (p[b + u] - p[a + u]) * (p[c + v] - p[a + v]) - (p[b + v] - p[a + v]) * (p[c + u] - p[a + u]);
      sums[a + axis] += span;
      sums[b + axis] += span;
      sums[c + axis] += span;
    }
  }
  return normalizeAll(new Float32Array(sums));
}
