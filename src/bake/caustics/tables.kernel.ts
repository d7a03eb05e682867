// The data that this folder's jobs read and write. The host's types are generated from these.
import { Bytes, Doubles, Floats, Ints, Vectors } from '../../compute/arrays.kernel';

/** Groups of the components that mirror or refract. */
export declare namespace casters {
  /** For each component: its caster, or -1. */
  const ofComponent: Ints;
  /** The centre and the radius of a sphere around each. */
  const spheres: Vectors;
}

/**
 * A volley is the photons from a run of sources toward one caster. Their directions fill a unit square, which is cut
 * into `side` by `side` fields. Fields are numbered volley by volley, and row by row.
 */
export declare namespace volleys {
  const side: i32;
  const firstSource: Ints;
  const endSource: Ints;
  const caster: Ints;
  /** For each field, from its pilots: the flux that the caster turns, and the cross-section that does, in texels. */
  const fluxes: Floats;
  const sections: Floats;
  /** For each field. */
  const photons: Ints;
}

/** What the photons bring. Sums are 64-bit integers, so that their order does not matter. */
export declare namespace catches {
  /** The flux of a strong photon, in lumens. */
  const unit: f32;
  /** Four for each texel, then for each ring of each sensor: red, green, blue, and the squares of the photons' sums of those. */
  const sums: Doubles;
  /** For each chart, whether any photon landed on it. */
  const charts: Bytes;
}

/** Each sensor is a disc of rings that double in radius. */
export declare namespace discs {
  const count: i32;
  const firstTexel: i32;
  /** Of the innermost ring, in metres; and the most that any disc may have. */
  const leastRadius: f32;
  const mostRadius: f32;
  const radii: Floats;
}

/** For each texel. The fourth lane of an irradiance is its density of squared flux, which is its variance times its area. */
export declare namespace sifting {
  const irradiance: Vectors;
  /** 1 over the area that the irradiance is a mean of. */
  const sparseness: Floats;
  /** The same two after a pass. */
  const nextIrradiance: Vectors;
  const nextSparseness: Floats;
  /** Two each: how many texels on to the right, and down, it is linked with. */
  const reaches: Bytes;
  /** The pass: 0 for across and 1 for down, and its step in texels. */
  const axis: i32;
  const step: i32;
}

/** The result. */
export declare namespace caustics {
  /** For each texel. */
  const irradiance: Vectors;
  /** For each chart: its count of photons, were they all alike. */
  const counts: Floats;
}
