// The data that this folder's jobs read and write. The host's types are generated from these.
import { Bytes, Floats, Ints, Vectors } from '../arrays.kernel';

/** Every part's vertices in a row, as vectors. */
export declare namespace vertices {
  /** From the scene's origin. */
  const positions: Vectors;
  /** Zero for a flat mesh. */
  const normals: Vectors;
  /** Whether any material has a texture. If none has, `uvs` is empty. */
  const textured: i32;
  /** The colour texture's coordinates, then the emission texture's, already transformed. */
  const uvs: Vectors;
  /** Whether any mesh has vertex colours. If none has, `colors` is empty. */
  const colored: i32;
  const colors: Vectors;
}

/** Every part's triangles in a row, less those with no area. */
export declare namespace triangles {
  /** Of the sphere about the origin that holds the scene. */
  const radius: f32;
  const indices: Ints;
  const surface: Ints;
  const material: Ints;
  /** The share of it that alpha takes away, in 255ths; 0 only if it takes none. The hierarchy's build fills it. */
  const holes: Bytes;
  /**
   * For plain glass with the same on all sides: how far a neighbour's normal turns from its own at most, in `BEND_STEPS`
   * and rounded up. Otherwise 0. Unwrapping fills it.
   */
  const bends: Bytes;
  /** The unit normal, and the margin by which a ray must start off the triangle. The hierarchy's build fills it. */
  const planes: Vectors;
}

/** The scene's materials as columns, for the kernel. */
export declare namespace materials {
  const maxAlbedo: f32;
  /** The albedo for the light that lands on it, rather than passes or turns. */
  const color: Vectors;
  const emission: Vectors;
  /** The share of light that passes straight through. */
  const transmission: Floats;
  /** The bits that `surface.kernel.ts` names: of each, and of them all. */
  const traits: Bytes;
  const optics: i32;
  /** Whether light passes any of them in a straight line. */
  const porous: i32;
  /** Of the light that does not pass, the shares that its mirror and the face of its solid turn. */
  const mirrored: Floats;
  const refracted: Floats;
  /** What multiplies the light that passes, is mirrored, and lands and crosses. The fourth lane is 1 if the texture does too. */
  const tint: Vectors;
  const mirror: Vectors;
  const translucency: Vectors;
  /** A solid's absorption for each metre, and its index of refraction. */
  const interior: Vectors;
  /** 0 if alpha is ignored, and -1 if it blends. */
  const alphaCutoff: Floats;
  const emitsBoth: Bytes;
  /** Indices into the texture table, or -1. */
  const texture: Ints;
  const emissionTexture: Ints;
}

export declare namespace textures {
  /** The first pixel of each texture in `pixels`. */
  const start: Ints;
  const width: Ints;
  const height: Ints;
  const wrapU: Ints;
  const wrapV: Ints;
  const pixels: Bytes;
  /** The linear value of each sRGB byte. */
  const linear: Floats;
}

/** An 8-wide bounding volume hierarchy over boxes. `node.kernel.ts` gives the layout. */
export declare namespace tree {
  const size: i32;
  /** Two vectors an item, which the build reorders. */
  const boxes: Vectors;
  const nodes: Bytes;
  /** The start and end of each leaf's boxes. */
  const leafRanges: Ints;
  /** Subtrees that threads build side by side: the node of each, its depth, and the start and end of its boxes. */
  const branches: Ints;
  /** Of nodes below the root, leaves, branches, and nodes with slabs. */
  const counts: Ints;
}

/** The hierarchy over the scene's triangles. */
export declare namespace bvh {
  const nodes: Bytes;
  /** Where in `nodes` the threads' own nodes begin. */
  const ownStart: i32;
  const leaves: Bytes;
  const slabs: Bytes;
  /** Hits closer together than this along a ray may be faces that coincide. */
  const tieReach: f32;
}

export declare namespace rays {
  const count: i32;
  /** Vectors, from the scene's origin. */
  const origins: Vectors;
  /** Unit vectors, with the ray's length in the fourth lane. */
  const directions: Vectors;
  /** For `castRays`: twice the triangle that was hit, plus 1 for its back; or -1. */
  const faces: Ints;
  /** The distance to the hit for `castRays`, and the share of light that gets through for `castShadowRays`. */
  const results: Floats;
}
