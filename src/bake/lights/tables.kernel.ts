// The data that this folder's jobs read and write. The host's types are generated from these.
import { Bytes, Floats, Ints, Vectors } from '../../compute/arrays.kernel';

/**
 * One binary tree over a layer's lamps and facets. The root is cluster 0. A sun is a place far off, which is measured
 * from whatever point it lights.
 */
export declare namespace clusters {
  /** `clusters.kernel.ts` names the bits. */
  const kinds: Ints;
  /** If it is one convex body, which cannot shade its own light: its first triangle, and the end of them. Else 0 twice. */
  const bodies: Ints;
  /** If it is the whole of a fitting: its number in `fittings`, plus 1. Else 0. */
  const fittings: Ints;
  /** The first of its two children, or for a leaf the complement of its number in `shapes`. */
  const children: Ints;
  /** The centre of its power, and the radius about that. */
  const centers: Vectors;
  /**
   * Three vectors, longest first, whose outer products add up to the covariance of its power. The first's fourth lane
   * is the mean height of its facets' planes over its centre.
   */
  const deviations: Vectors;
  /**
   * If it has only facets: likewise for their normals, but reaching as far as `lobes.kernel.ts` takes those to. The fourth
   * lanes are its misfit: the root mean square error of that lobe, as a share of the mean intensity.
   */
  const tilts: Vectors;
  /** The largest share of its power that one of its unbroken parts has. */
  const peaks: Floats;
  /** The distance at which all its light has ended. It is infinite but for lamps with a range, which are kept apart. */
  const ranges: Floats;
  /** A `Box` around it. */
  const boxes: Vectors;
  /** The mean way that it shines, and the cosine of the widest angle from that to a normal or the rim of a cone. */
  const axes: Vectors;
  /** The sum of its members' peak intensities, in cd, or in lux for suns; and the share that shines along the axis. */
  const powers: Vectors;
  /**
   * Three vectors a leaf. A facet's are its corners, just before its surface. A lamp's first holds its radius, or for a
   * sun the cosine of its half angle; the squared chord from its axis to its cone's rim; 1 over the part of that
   * in which its light fades; and its place in `direct.profiles`, or 0. A rod's are one end and its radius, and then
   * the way to the other end and its length. A ball's first holds the radius around it, and that of a sphere of its area.
   */
  const shapes: Vectors;
}

/** By `clusters.fittings`, less 1. */
export declare namespace fittings {
  /** The cluster that each is. */
  const roots: Ints;
  /** Where its `runs` start. Each is a first triangle and the end of them: its own, and then those of what it holds. */
  const firstRuns: Ints;
  const runs: Ints;
  const twoSided: Bytes;
  /** The share of each colour that passes its own surface. */
  const filters: Vectors;
  /** The fitting that it is a copy of, or itself; and three axes that turn as its copies do. */
  const models: Ints;
  const frames: Vectors;
  /** Where a model's web starts. */
  const firstNodes: Ints;
  /** Two vectors a node, as `photometer.kernel.ts` gives them. The first's fourth lane is 0 until it is measured. */
  const webs: Vectors;
}

/** The result, and how much work it gets. */
export declare namespace direct {
  const irradiance: Vectors;
  const samples: i32;
  /** In lux, summed over the colours: light that is taken to be everywhere, beside which fainter light shows less. */
  const ambient: f32;
  /** As `profiles.kernel.ts` reads them. */
  const profiles: Floats;
}
