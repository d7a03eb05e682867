// The data that this folder's jobs read and write. The host's types are generated from these.
import { Doubles, Floats, Ints, Vectors } from '../../compute/arrays.kernel';

/** A x = b, with A = I - S G S. Its vectors have four doubles a tile: red, green, blue and a zero. */
export declare namespace system {
  const size: i32;
  /** The diagonal of S. */
  const scale: Doubles;
  const b: Doubles;
  /** The part of the matrix that each tile is in. Parts exchange no light, and part 0 is the black tiles. */
  const partOf: Ints;
}

/** The last multiplication by A: of `input`, by way of `scaled`, which is S times that, and `cast`, which is G S times it. */
export declare namespace product {
  const input: Doubles;
  const scaled: Doubles;
  const cast: Doubles;
  const output: Doubles;
  /** For each batch of tiles: its share of the dot product that a job gives. */
  const sums: Doubles;
}

export declare namespace estimate {
  const x: Doubles;
  /** b - A x */
  const residual: Doubles;
}

/** One layer's light that does not come through the matrix, as `FirstLight` and `PhotonLight` have it. */
export declare namespace incoming {
  const direct: Vectors;
  const reflected: Vectors;
  const gathered: Vectors;
  /** Whether there are paths. If not, their arrays are empty. */
  const hasPaths: i32;
  const delivered: Vectors;
  const reflectedByPaths: Vectors;
}

/** One layer's solved light, for each tile. */
export declare namespace solved {
  /** The irradiance from the sky, broad emitters and every bounce. It is noisy, and may be negative. */
  const gathered: Vectors;
  /** All its irradiance, and the part of that which paths bring, summed over the channels. */
  const irradiance: Floats;
  const carried: Floats;
  /** What it reflects through the matrix: nothing, if it is bright. */
  const radiosity: Vectors;
  /** The radiosity that a ray finds on it, by what it has gathered. */
  const seen: Vectors;
}
