// The data that this folder's jobs read and write. The host's types are generated from these.
import { Bytes, Doubles, Floats, Ints, Vectors } from '../../compute/arrays.kernel';

/** What photons start from: lamps and facets, then suns. */
export declare namespace sources {
  const count: i32;
  const firstSun: i32;
  /** The bits that `sources.kernel.ts` names. */
  const traits: Bytes;
  /** The distance at which its light ends, or infinity. */
  const ranges: Floats;
  /** Of a lamp. */
  const radii: Floats;
  /** The photometric webs, as `lights/profiles.kernel.ts` reads them, and each source's place among them or 0. */
  const profiles: Floats;
  const profile: Ints;
  /** Three each, just off a facet. A lamp has its position three times. */
  const corners: Vectors;
  /** The way it shines, and 1 minus the cosine of the angle from that at which its light ends. */
  const axes: Vectors;
  /** In lumens, or lux for a sun; and the range of cosines over which a spot's edge fades. */
  const fluxes: Vectors;
  /** The weight of all sources before each, and of them all: their flux, summed over the channels, unless it is boosted. */
  const cumulative: Doubles;
}

/** Runs of sources that each send out a run of rays. */
export declare namespace beams {
  /** Both have one more element for the end. */
  const firstSource: Ints;
  const firstRay: Ints;
  const rays: i32;
  /** For each ray: its beam, the face that it lands on or -1, its tile or else its `texelOfHit`, and its colour by then. */
  const ofRay: Ints;
  const faces: Ints;
  const tiles: Ints;
  const tints: Vectors;
}

/** The tiles whose reflected light photons carry. */
export declare namespace bright {
  /** For every tile: where the paths that start on it begin, and one more for the end. An ordinary tile starts none. */
  const firstPath: Ints;
  /** For every tile: how near a cell must be to gather from it with its own rays, or 0 if it is ordinary. */
  const nearRadii: Floats;
}

/**
 * Each follows light from where it first meets a bright tile until it leaves them. What it brings is
 * `direct + gains * radiosity[from]`, in lumens, so it serves any solution.
 */
export declare namespace paths {
  /** Those that start on tiles come first. Those from here on start at sources. */
  const firstEmitted: i32;
  const count: i32;
  const direct: Vectors;
  const gains: Vectors;
  /** The irradiance that mirrors and lenses cast on each texel, if `caustic`. */
  const caustic: i32;
  const caustics: Vectors;
  /** A target of the tiles' rays. */
  const from: Ints;
  /** One of its bounces, chosen by its light to stand for them all: the point, with its near radius, and the normal. */
  const points: Vectors;
  const normals: Vectors;
  const tiles: Ints;
  /** What is reflected there, as a multiple of what the path brings. */
  const reflected: Vectors;
  /** The target at which it ends, and what it carries there, likewise. */
  const to: Ints;
  const carried: Vectors;
}

/** One layer's light on each tile, summed over the channels. */
export declare namespace brightness {
  const irradiance: Floats;
  const radiosity: Floats;
  /** The mean of its radiosity, weighted by itself. It is far above the plain mean if the light lies in a small spot. */
  const peak: Floats;
}
