// The data that this folder's jobs read and write. The host's types are generated from these.
import { Bytes, Floats, Ints, Vectors } from '../../compute/arrays.kernel';

/** Places that show a space is in use. A surface that one of them can see is neither buried nor out of sight. */
export declare namespace landmarks {
  const count: i32;
  /** Lights come first, then cameras and sensors. */
  const lights: i32;
  /** From the scene's origin. A sun stands far off. */
  const positions: Vectors;
  /** The component that an emitter's landmark lies on; `FREE_LANDMARK` or `UNSHADOWED_LANDMARK` for the rest. */
  const owners: Ints;
}

/** Connected components of the meshes. */
export declare namespace components {
  const first: Ints;
  const members: Ints;
  const ofTriangle: Ints;
  const boxes: Vectors;
}

export declare namespace sides {
  /** For each triangle, whether its back is lit too. */
  const backs: Bytes;
}

export declare namespace units {
  /** Surfaces with the same number here may share a chart. */
  const ofSurface: Ints;
}

export declare namespace density {
  /** For each triangle, in metres. */
  const texelSizes: Floats;
}

/** Lines along which a triangle passes through a face, or stands on it. */
export declare namespace contacts {
  const count: Ints;
  const capacity: i32;
  const faces: Ints;
  const blockers: Ints;
  /** Two a contact, on the blocker. The fourth lane is the height over the face. */
  const ends: Vectors;
  /** `BARRIER`, `HARMLESS`, or 0 where the surface ends. */
  const verdicts: Bytes;
}

export declare namespace barriers {
  /** Two a barrier. */
  const ends: Vectors;
  /** The normal of the surface that it lies on, and the texel size there. */
  const planes: Vectors;
  const units: Ints;
}

/** Triangles near barriers, each with twice the barrier's number, plus 1 if it lies on the left. */
export declare namespace flanks {
  const count: Ints;
  const capacity: i32;
  const triangles: Ints;
  const sides: Ints;
}

/**
 * Every chart, each with a rectangle of texels of its own, stored row by row. A face is twice a triangle's number,
 * plus 1 for its back. After the surfaces' charts come the sensors, as charts of one texel and no triangle.
 */
export declare namespace charts {
  /** One more than there are charts. */
  const firstTexel: Ints;
  const width: Ints;
  const height: Ints;
  /** In metres. */
  const texelSize: Floats;
  /** Multiplies the samples, rays and cells that are spent on it. It is below 1 in a heap of small ones. */
  const budgets: Floats;
  /** The chart's triangles lie between these in `order`. */
  const start: Ints;
  const end: Ints;
  const back: Bytes;
  /** The chart of each face, or -1 for a back that is not lit. */
  const ofFace: Ints;
  const uvs: Floats;
  const order: Ints;
  const borders: Bytes;
  const flanked: Bytes;
}

/** Rectangles that cover the charts without overlap. */
export declare namespace blocks {
  /** Four numbers each: the first texel, the chart, the width and the height. */
  const rectangles: Ints;
}

/** Columns over every chart's texels. `texel.kernel.ts` names the bits of `states` and `links`. */
export declare namespace texels {
  /** Where the texel's rays start: just off the surface, within the texel. The fourth lane is its area, in m². */
  const origins: Vectors;
  /** The shading normal, and how far the smooth surface that it implies lies above the flat face. */
  const normals: Vectors;
  /** The face under the origin, or -1. */
  const faces: Ints;
  /** Where on that face: the weights of its second and third corners. */
  const u: Floats;
  const v: Floats;
  /** The part of the texel's area that light meets, rather than passes. */
  const weights: Floats;
  const states: Bytes;
  const links: Bytes;
  /** The first texel of those that it is connected with inside its block, or -1 if it takes no light. */
  const regions: Ints;
}

/** A count that threads add to. */
export declare namespace exposure {
  const unearthed: Ints;
}

/** Points where smooth surface crosses from one chart to another. */
export declare namespace seams {
  /** Of charts. */
  const count: i32;
  /** Each chart's points in `pairs`. */
  const starts: Ints;
  const ends: Ints;
  /** Two vectors a point: the texels that filtering reads on each side. */
  const pairs: Vectors;
}

/** The light that is being mended, the tile of each texel, and room for the fill. */
export declare namespace repair {
  const irradiance: Vectors;
  const tiles: Ints;
  const rings: Bytes;
  const queue: Ints;
}

/**
 * Connected groups of texels, each within one chart and one surface, and numbered surface by surface, sensors last.
 * Tiles and gather cells are both patches.
 */
export declare namespace patches {
  const count: i32;
  /** The patch of each texel, or -1. */
  const ofTexel: Ints;
  const first: Ints;
  const members: Ints;
  /** The texel nearest the centre. */
  const anchors: Ints;
  /** Vectors. */
  const centers: Vectors;
  /** Vectors. The fourth lane is the furthest that a texel's normal strays from this one. */
  const normals: Vectors;
  /** The area that light meets, in m²: less than `areas` for glass and cut-outs. */
  const weights: Floats;
  const areas: Floats;
  /** Mean albedo and emission, as vectors. `paint` fills them. */
  const colors: Vectors;
  const emissions: Vectors;
}

/** A vector for each texel or tile, and its mean over each patch. */
export declare namespace averaging {
  const values: Vectors;
  const tileOfTexel: Ints;
  const means: Vectors;
}

/** The corners of each tile are `centers ± u ± v`. */
export declare namespace frames {
  const centers: Vectors;
  const u: Vectors;
  const v: Vectors;
}
