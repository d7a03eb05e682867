// The data that this folder's jobs read and write. The host's types are generated from these.
import { Floats, Ints, Vectors } from '../../compute/arrays.kernel';

/** The tiles and their matrix, from which cells learn where to aim. */
export declare namespace guide {
  const count: i32;
  const ofTexel: Ints;
  const centers: Vectors;
  const weights: Floats;
  const starts: Ints;
  const ends: Ints;
  const columns: Ints;
  const values: Floats;
  const radiosity: Floats;
  const gathered: Floats;
}

/** What decides how finely cells are cut, and the first texel of the cell that each texel joins. */
export declare namespace plan {
  const radiosity: Floats;
  const direct: Floats;
  const darkness: f32;
  const tolerance: f32;
  const probes: i32;
  const labels: Ints;
  const gathered: Floats;
  const importance: Floats;
}

/** For each cell, the cells that it shares rays with. It is the first of them itself. */
export declare namespace neighbours {
  /** Room for each cell. */
  const capacity: i32;
  const counts: Ints;
  const cells: Ints;
  /** How much the two lie on one smooth surface, and that times their closeness. */
  const affinities: Floats;
  const weights: Floats;
}

/** Each cell's two axes, as vectors: a direction over a length, and that length. */
export declare namespace shapes {
  const across: Vectors;
  const down: Vectors;
  /** Roughly the light that it will gather, above zero and in any unit. */
  const levels: Floats;
}

/** The cells' means, the planes fitted to them, and the texels that they are spread over. */
export declare namespace smoothing {
  const means: Vectors;
  const values: Vectors;
  const slopes: Vectors;
  const irradiance: Vectors;
}
