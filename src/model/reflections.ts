import { isBlack } from './color.js';
import type { Place } from './errors.js';
import type { Bounds, Vector } from './geometry/vector.js';
import type { Material } from './material.js';

/** A reflection probe that a scene asks for. With neither a position nor a box, it stands for one in each room. */
export interface ReflectionRequest extends Partial<Bounds> {
  id?: string;
  position?: Vector;
  /** In pixels across a quarter turn, as the face of a cube map is measured. */
  size?: number;
  place?: Place;
}

/** What can be seen from one point. Its box is what reflections are projected on; one in the open has none. */
export interface ReflectionProbe extends Partial<Bounds> {
  id?: string;
  position: Vector;
  /**
   * Its levels are octahedral maps, side by side from this pixel of the atlas. The first is `side` pixels square, and
   * each next one half that, down to `LEAST_SIDE`. The middles of a map's outer pixels lie on the octahedron's edges.
   */
  x: number;
  y: number;
  side: number;
}

/** A bake's reflection probes, the smallest box first, and the size of the atlas that holds them. */
export interface Reflections {
  width: number;
  height: number;
  probes: ReflectionProbe[];
}

export const LEAST_SIDE = 8;
/** Each level but the first is blurred for the roughness whose square is this over its side. */
export const LOBE_PIXELS = 4;

/** The roughness, in glTF's terms, that a material's own `mirror`, `ior` or `specular` gives it: 1 if it has none. */
export function roughnessOf({
  mirror,
  ior,
  specular,
  shininess,
}: Pick<Material, 'mirror' | 'ior' | 'specular' | 'shininess'>): number {
  if (mirror || ior) return 0;
  // A Phong lobe about the mirrored direction is as wide as one of four times the exponent about the half vector.
  return isBlack(specular) ? 1 : (2 / (4 * shininess + 2)) ** 0.25;
}
