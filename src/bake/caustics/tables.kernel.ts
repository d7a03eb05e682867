// The data that this folder's jobs read and write. The host's types are generated from these.
import { Bytes, Doubles, Floats, Ints, Vectors } from '../../compute/arrays.kernel';

/** Groups of the components that mirror or refract. */
export declare namespace casters {
  /** For each component: its caster, or -1. */
  const ofComponent: Ints;
  /** The centre and the radius of a sphere around each. */
  const spheres: Vectors;
  /** The same for a sun's photons; and the logarithm of how much denser those are at that centre than at the rim. */
  const sunSpheres: Vectors;
  const tapers: Floats;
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
  /**
   * For each field, from its pilots: the flux that the caster turns, and the cross-section that does, in the texels
   * where it lands.
   */
  const fluxes: Floats;
  const sections: Floats;
  /** Likewise: the straight stretches that a photon takes, which are its cost. */
  const stretches: Floats;
  /** For each field: its strata along a side. Each gets two photons. */
  const strata: Ints;
}

/** What the photons bring. Sums are 64-bit integers, so that their order does not matter. */
export declare namespace catches {
  /** The flux of a strong photon, in lumens. */
  const unit: f32;
  /** `catch.kernel.ts` gives the layout: a bin for each texel, and then for each ring of each sensor. */
  const sums: Doubles;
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

/** One level of detail in the texels' light. The fourth lane of an irradiance is the density of its photons' squares. */
export declare namespace sifting {
  /** The irradiance before and after a blur, whose taps are 2 to the level texels apart. */
  const fine: Vectors;
  const coarse: Vectors;
  const level: i32;
  /** 0 to blur across, and 1 down. */
  const axis: i32;
  /** Four for each texel: how many it is linked with in a row, to the right, down, to the left and up. */
  const reaches: Bytes;
  /** For each block and the first three levels: the variance of its photons, as a share of that of random ones. */
  const roughness: Vectors;
}

/** The result. */
export declare namespace caustics {
  /** For each texel. */
  const irradiance: Vectors;
  /** For each chart: the photons that landed on it, counted up to `ENOUGH_PHOTONS` or a few more. */
  const counts: Ints;
}
