// The data that this folder's jobs read and write. The host's types are generated from these.
import { Bytes, Floats, Ints, Vectors } from '../../compute/arrays.kernel';

/** The light probes of all grids. */
export declare namespace probes {
  /** Each one's point of its grid, and that grid's number. */
  const points: Vectors;
  /** Three a grid: its least and greatest corners; and its steps, with the longest of them, its spacing. */
  const grids: Vectors;
  /** Where each stands, and the radius of the free space around it: below 0 if it is left out. */
  const places: Vectors;
  /** As in the model's `Probes`. */
  const walls: Bytes;
}

/** One layer's finished light, as a ray finds it. */
export declare namespace scenery {
  /** The irradiance at each texel; and what an engine adds to it, which is empty or else as long. */
  const texels: Vectors;
  const hasHidden: i32;
  const hiddenTexels: Vectors;
  /** For each tile. */
  const hiddenSky: Vectors;
  const nearRadii: Floats;
  const tileOfTexel: Ints;
  /** π times the radiance of each bin of the sky, as RGB triples. */
  const sky: Floats;
  /** For each surface: whether rays see its emission. */
  const glows: Bytes;
  /** 1, or 0 if nothing is to bounce. */
  const reflects: f32;
}

/** Ten vectors a probe, and the work that goes into them. */
export declare namespace harmonics {
  const coefficients: Vectors;
  /** One vector: toward the sun that has the tenth to itself. */
  const sun: Vectors;
  const rays: i32;
  const samples: i32;
}
