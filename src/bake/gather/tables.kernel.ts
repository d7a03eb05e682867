// The data that this folder's jobs read and write. The host's types are generated from these.
import { Floats, Ints, Vectors } from '../../compute/arrays.kernel';

/** The tile of each texel, for a job whose patches are the cells. */
export declare namespace guide {
  const ofTexel: Ints;
}

/**
 * The solved light as one number a place, for deciding where rays are worth spending. Each layer is scaled to the
 * same mean, since any of them may be turned up later. The whole scene's mean irradiance is 1.
 */
export declare namespace guidance {
  /** For each target of the tiles' rays. */
  const radiosity: Floats;
  /** The same, but for the bright tiles, whose light rays need not find. */
  const farRadiosity: Floats;
  /** For each texel: the irradiance that does not depend on its rays, in the layer that has least to hide their noise. */
  const direct: Floats;
  /** For each texel: the irradiance from lamps and compact emitters, hidden ones too. */
  const incident: Floats;
  /** For each tile: the irradiance from all but lamps and compact emitters; and the part of that which paths bring. */
  const gathered: Floats;
  const carried: Floats;
}

/** `plan.survey`, and which way each patch's rays lean. */
export declare namespace aim {
  const survey: Vectors;
  const leans: Vectors;
}

/** What decides how finely cells are cut, and the first texel of the cell that each texel joins. */
export declare namespace plan {
  /** For each target: two directions along its surface, each times how much that changes there, from 0 to 1. */
  const unevenness: Vectors;
  const tolerance: f32;
  const probes: i32;
  const labels: Ints;
  /** What each tile's own rays found: the mean and the mean square of `guidance.farRadiosity`, and the share of backs. */
  const survey: Vectors;
}

/** The most that a cell may have: no more than the 32 bits of `sight.hidden`. @shared */
export const NEIGHBOURS = 14;

/** For each cell, the cells that it shares rays with. It is the first of them itself. */
export declare namespace neighbours {
  const counts: Ints;
  const cells: Ints;
  /** How much the two lie on one smooth surface, and that times their closeness. A cell's weights add up to 1. */
  const affinities: Floats;
  const weights: Floats;
  /** The weights that give the plane of least squares through them, at the cell's centre. */
  const fits: Floats;
}

/** Each cell's two axes, as vectors: a direction over a length, and that length. */
export declare namespace shapes {
  const across: Vectors;
  const down: Vectors;
  /** Roughly the light that it will gather, above zero and in any unit. */
  const levels: Floats;
}

/** Each cell's light as a plane: its value at the centre, and its slope along each axis. */
export declare namespace planes {
  const values: Vectors;
  const across: Vectors;
  const down: Vectors;
  /** The least that it may fall to. */
  const floors: Vectors;
}
