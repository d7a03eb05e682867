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
  const count: i32;
  const first: Ints;
  const members: Ints;
  const ofTriangle: Ints;
  const boxes: Vectors;
}

export declare namespace sides {
  /** For each triangle, whether its back is lit too. */
  const backs: Bytes;
}

/** A unit is one surface, or all in a row that share a supplied layout. It has the number of its first surface. */
export declare namespace units {
  const ofSurface: Ints;
  /** For each surface, whether it has a supplied layout. */
  const supplied: Bytes;
}

/** A point is one of the vertices that lie at the same position, and stands for them all. Which it is, is chance. */
export declare namespace welding {
  /** 1 if each unit has points of its own. */
  const byUnit: i32;
  /** For each vertex; -1 until it is known. */
  const points: Ints;
}

export declare namespace edges {
  /** The edge of the same component that runs the opposite way between the same points, or -1. */
  const opposites: Ints;
}

/** Samples of the surface near which something stands. */
export declare namespace spots {
  const count: Ints;
  const capacity: i32;
  /** The fitted one, in metres. */
  const texelSize: f32;
  /** The most spots that a triangle gets, unless it is large. */
  const few: f32;
  /** The triangle that it lies on, or -1 for that of a lamp. */
  const triangles: Ints;
  /** The fourth lane is the radius of the surface that it speaks for. */
  const positions: Vectors;
  /** The texel size that it calls for; then, if it is indoors, its area, its triangles, and how far its rays go. */
  const needs: Vectors;
}

export declare namespace density {
  /** For each triangle, in metres. */
  const texelSizes: Floats;
}

/** Lines along which a triangle passes through a face, or stands on it. */
export declare namespace contacts {
  const count: Ints;
  const capacity: i32;
  const hostCount: i32;
  /** Each host's, as a linked list. A link is a contact's number plus 1. */
  const heads: Ints;
  const links: Ints;
  const faces: Ints;
  const blockers: Ints;
  /** Two a contact, on the blocker. The fourth lane is the height over the face. */
  const ends: Vectors;
  /** In texels: across the smaller of the two components. */
  const sizes: Floats;
  /** `BARRIER`, `HARMLESS`, or 0 where the surface ends. */
  const verdicts: Bytes;
}

/** Lines on surfaces, along which something stands between two spaces. */
export declare namespace barriers {
  const count: i32;
  /** The triangle that it lies on, until that is cut. */
  const hosts: Ints;
  /** Two a barrier. */
  const ends: Vectors;
  /** The normal of the surface that it lies on, and the texel size there. */
  const planes: Vectors;
  /** See `bodyOf`. */
  const bodies: Ints;
}

/** The sides of barriers that each triangle lies near, as a linked list. A link is a flank's number plus 1. */
export declare namespace flanks {
  const count: Ints;
  const capacity: i32;
  const heads: Ints;
  const links: Ints;
  /** Twice the barrier's number, plus 1 for its left. */
  const sides: Ints;
}

/** Where triangles are to be cut. A place is a triangle or, after those, the part below or above a split. */
export declare namespace plans {
  /** Of splits. */
  const count: Ints;
  const capacity: i32;
  const triangleCount: i32;
  /** In metres: no part is made thinner. */
  const tolerance: f32;
  /** For each place: its split plus 1, or 0. */
  const splits: Ints;
  const planes: Vectors;
}

/** The polygons that cuts leave. A corner is a point of `welding`, or the complement of a new point. */
export declare namespace cuts {
  /** For each new point: the triangle that made it, and the weights of that one's corners. */
  const positions: Vectors;
  const hosts: Ints;
  const weights: Vectors;
  /** For each vertex, whether it ends an edge that is split. */
  const touched: Bytes;
  /** Each is its number of corners, and then those. */
  const polygons: Ints;
  /** Where in `polygons` the one at each place of the plans starts, or 0. */
  const ofPlace: Ints;
}

/** Charts while they grow. */
export declare namespace growth {
  /** The most texels that a chart may span. */
  const maxSize: f32;
  /** For each triangle: `FREE`, `TAKEN` or `OVERLAID`. */
  const states: Bytes;
  /** For each triangle: bit k is set if a chart may grow across edge k. */
  const joins: Bytes;
  const seeds: Ints;
  /** For each place in `charts.order`: the end of the chart that starts there, or 0. */
  const ends: Ints;
  /** Each thread has one for each side of each barrier: the seed of the last chart to lie there, plus 1. */
  const holders: Ints;
  /** For each unit: why its supplied layout was dropped, or 0. */
  const rejections: Bytes;
}

/** Runs of `charts.order` with a rectangle of texels of their own. Each has the number of the place where it starts. */
export declare namespace islands {
  const end: Ints;
  const width: Ints;
  const height: Ints;
  const texelSize: Floats;
  /** 1 if the back of any of its triangles can be seen. */
  const backed: Bytes;
  const ofTriangle: Ints;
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
  /** How many times wider its tiles are than the settings say. They widen with fitted texels, and by `tileGrade`. */
  const grades: Floats;
  /** The chart's triangles lie between these in `order`. */
  const start: Ints;
  const end: Ints;
  const back: Bytes;
  /** The chart of each face, or -1 for a back that is not lit. */
  const ofFace: Ints;
  /** Each triangle's corners in its chart, in texels. */
  const uvs: Floats;
  /** The triangles, chart by chart. */
  const order: Ints;
  /** For each triangle: bit k is set if edge k lies on the border of its chart; and whether it lies near a barrier. */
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
  /** Two vectors a point: the texels that filtering reads on each side. The third lane is the first of them, an integer. */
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
  /** The weights as if all texels had the stated size, so that work shared by these goes where texels are fine. */
  const gradedWeights: Floats;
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
