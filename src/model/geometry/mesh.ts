/** Indexed triangles. A triangle's front is where its corners run counter-clockwise. */
export interface Mesh {
  /** Three a vertex, in metres. Doubles, so that a scene far from the origin keeps its detail. */
  positions: Float64Array;
  /** Three a triangle. Zero-area triangles are allowed. */
  indices: Uint32Array;
  /** Unit shading normals, three a vertex. Without them the faces are flat. */
  normals?: Float32Array;
  /** Texture coordinate sets, two a vertex, with v = 0 at an image's top row. `Texture.uvSet` picks one. */
  uvSets: Float32Array[];
  /** Linear RGBA, four a vertex. It multiplies the material's colour and alpha. */
  colors?: Float32Array;
  /** glTF tangents, four a vertex. They are carried through to the export, and not used. */
  tangents?: Float32Array;
  /** Lightmap UVs that came with the mesh, two a vertex. The atlas stage decides whether they are usable. */
  lightmapUvs?: Float32Array;
}

/** In m². */
export function meshArea({ positions: p, indices }: Mesh): number {
  let doubled = 0;
  for (let i = 0; i < indices.length; i += 3) {
    const a = indices[i] * 3;
    const b = indices[i + 1] * 3;
    const c = indices[i + 2] * 3;
    const ux = p[b] - p[a];
    const uy = p[b + 1] - p[a + 1];
    const uz = p[b + 2] - p[a + 2];
    const vx = p[c] - p[a];
    const vy = p[c + 1] - p[a + 1];
    const vz = p[c + 2] - p[a + 2];
    doubled += Math.sqrt((uy * vz - uz * vy) ** 2 + (uz * vx - ux * vz) ** 2 + (ux * vy - uy * vx) ** 2);
  }
  return doubled / 2;
}

/** A copy in which each corner of each triangle is a vertex of its own. */
export function unweld({ positions, indices, normals, uvSets, colors }: Mesh): Mesh {
  const pick = <T extends Float32Array | Float64Array>(values: ArrayLike<number>, size: number, out: T): T => {
    for (let i = 0; i < out.length; i++) out[i] = values[indices[Math.floor(i / size)] * size + (i % size)];
    return out;
  };
  const floats = (values: Float32Array, size: number): Float32Array =>
    pick(values, size, new Float32Array(size * indices.length));
  return {
    positions: pick(positions, 3, new Float64Array(3 * indices.length)),
    indices: indices.map((_, corner) => corner),
    normals: normals && floats(normals, 3),
    uvSets: uvSets.map((uvs) => floats(uvs, 2)),
    colors: colors && floats(colors, 4),
  };
}
