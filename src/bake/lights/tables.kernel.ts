// The data that this folder's jobs read and write. The host's types are generated from these.
import { Bytes, Doubles, Floats, Ints, Vectors } from '../../compute/arrays.kernel';

/** The lamps, then the emitters. */
export declare namespace lights {
  const count: i32;
  const kinds: Bytes;
  const positions: Vectors;
  const directions: Vectors;
  const powers: Vectors;
  const coneScales: Floats;
  const coneOffsets: Floats;
  const linear: Bytes;
  const shadows: Bytes;
  const roots: Ints;
}

/** The facets of all emitters, in the order of the trees' leaves. */
export declare namespace emitters {
  const triangles: Ints;
  /** Three vectors a facet. */
  const corners: Vectors;
  const radiances: Vectors;
  /** The power of all the facets before each, and of them all. */
  const cumulative: Doubles;
}

/** A binary tree for each emitter, whose root has the emitter's number. From afar, a cluster shines as one disc. */
export declare namespace clusters {
  /** The centre of its power, and the radius about that. */
  const centers: Vectors;
  /** Its mean normal, and the sine of the widest angle from that to a facet's, or 1 past a right angle. */
  const axes: Vectors;
  /** In cd along its axis, and its area. */
  const intensities: Vectors;
  /** How far its corners lie from the centre along the axis. */
  const thicknesses: Floats;
  /** Its facets. */
  const starts: Ints;
  const ends: Ints;
  /** The first of its two children. */
  const children: Ints;
}

/** The result, and how much work it gets. */
export declare namespace direct {
  const irradiance: Vectors;
  const fineness: f32;
  const samples: i32;
}
