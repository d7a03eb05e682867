// The data that this folder's jobs read and write. The host's types are generated from these.
import { Bytes, Doubles, Floats, Ints, Vectors } from '../../compute/arrays.kernel';

/** The bins that escaping rays are sorted into. */
export declare namespace sky {
  const rows: i32;
  const columns: i32;
  const directions: Vectors;
}

/** The sparse rows that a job makes or multiplies by. Row i runs from `starts[i]` up to `ends[i]`. */
export declare namespace rows {
  const size: i32;
  const starts: Ints;
  const ends: Ints;
  const columns: Ints;
  const values: Floats;
  const diagonal: Doubles;
  /** Whether entries have colours, as `tints.kernel.ts` packs them. If so, a column may repeat; if not, `tints` is empty. */
  const tinted: i32;
  const tints: Ints;
}

/** The rows of the tiles' own rays. */
export declare namespace hits {
  const starts: Ints;
  const ends: Ints;
  const columns: Ints;
  const values: Floats;
  const tints: Ints;
}

/** Each tile's area, and the shares of its rays that met a front and a back. */
export declare namespace assembly {
  const size: i32;
  const areas: Floats;
  const frontShares: Floats;
  const backShares: Floats;
  /** Runs of tiles. For each of those and each tile: the hits of the one on the other, and later where they go. */
  const bands: i32;
  const places: Ints;
  /** For each thread and tile: the place in `rows` where it was last put. */
  const hints: Ints;
}

/** How the patches shoot. */
export declare namespace shooting {
  /** For each patch: about how far its rays' mean direction is to move. Their weights undo that. */
  const leans: Vectors;
  /** For each patch: whether its rays start at its centre, and not all over it. */
  const centered: Bytes;
  /** Whether every other ray counts as negative: see `collectRow`. */
  const signed: i32;
  /** For each patch: the weight of its heaviest texel. Only the GPU needs it. */
  const heaviest: Floats;
  /** For each target: 0, or the distance at which rays stop counting it, because virtual lights stand for it there. */
  const radii: Floats;
}

/** Boxes around the small openings that dim surfaces get their light through. */
export declare namespace openings {
  const count: i32;
  /** Four each: the centre, with the open area; then each axis over half its length, with that half. */
  const boxes: Vectors;
  /** Of what lies beyond each, as in `gloom`. */
  const glares: Floats;
  /** `KEY_LIGHTS` each, which lie in the open. */
  const points: Vectors;
}

/** `VIEWS` for each patch, unless there is no opening: those that it aims at, and the share of its light that each gives. */
export declare namespace views {
  const openings: Ints;
  const shares: Floats;
}
