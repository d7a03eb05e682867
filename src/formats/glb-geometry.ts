import { isDeepStrictEqual } from 'node:util';
import { crc32 } from 'node:zlib';
import type { GLTF } from '@gltf-transform/core';
import type { Attribute, Source } from '../model/document.js';
import { once } from '../model/once.js';
import type { GlbBuilder } from './glb-builder.js';
import { texCoordOf } from './glb-extras.js';
import { restoreVertices, type Selection, type Vertices } from './source-vertices.js';

/** The accessors of a primitive, but for its lightmap UVs. */
export type Accessors = Pick<GLTF.IMeshPrimitive, 'attributes' | 'indices' | 'targets'>;

/** Vertices and triangles that are written when they are first used, and then shared. */
export class Geometry {
  readonly positions: Float32Array;
  readonly #vertices: Vertices;
  readonly #indices: Uint32Array;
  #written?: Accessors;

  constructor(vertices: Vertices, indices: Uint32Array) {
    this.positions = vertices.attributes.POSITION.values;
    this.#vertices = vertices;
    this.#indices = indices;
  }

  write(glb: GlbBuilder): Accessors {
    const add = (name: string, { values, size }: Attribute): [string, number] => {
      const set = /^TEXCOORD_(\d+)$/.exec(name)?.[1];
      if (set) return [`TEXCOORD_${texCoordOf(Number(set))}`, glb.addAttribute(values, size)];
      if (name === 'POSITION') return [name, glb.addPositions(values)];
      return [name, glb.addAttribute(name.startsWith('JOINTS_') ? new Uint16Array(values) : values, size)];
    };
    const addAll = (all: Record<string, Attribute>): Record<string, number> =>
      Object.fromEntries(Object.entries(all).map(([name, attribute]) => add(name, attribute)));
    const { attributes, targets } = this.#vertices;
    this.#written ??= {
      attributes: addAll(attributes),
      indices: glb.addIndices(this.#indices, this.positions.length / 3),
      targets: targets.length > 0 ? targets.map(addAll) : undefined,
    };
    return this.#written;
  }
}

/** Finds the copies of a mesh that can share a geometry. */
export class SharedGeometries {
  readonly #copies = new Map<Float64Array, Map<number, { key: unknown; geometry: Geometry }>>();

  get(source: Source, selection: Selection): Geometry {
    const { mesh, primitive } = source;
    const { indices, back, sourceVertices, blends } = selection;
    const make = (): Geometry => new Geometry(restoreVertices(source, selection), indices);
    if (blends) return make();
    const key = [indices, sourceVertices, back, mesh.normals, mesh.tangents, mesh.colors, mesh.uvSets, primitive];
    const hash = crc32(
      indices,
      crc32(sourceVertices ?? '', Number(back) + (mesh.normals ? 2 : 0) + (mesh.colors ? 4 : 0)),
    );
    const copies = once(this.#copies, mesh.positions, () => new Map());
    const first = once(copies, hash, () => ({ key, geometry: make() }));
    return isDeepStrictEqual(first.key, key) ? first.geometry : make();
  }
}
