export const QUALITIES = ['draft', 'medium', 'high'] as const;
export type Quality = (typeof QUALITIES)[number];

export const SOLVERS = ['cg', 'jacobi', 'gauss-seidel', 'direct'] as const;
export type SolverName = (typeof SOLVERS)[number];

/** Everything but the scene that decides a bake's result. */
export interface Settings {
  /** The width of a texel, in metres. By default it is fitted to the scene's area and detail, and varies over it. */
  texelSize: number;
  /** The width of a tile, in metres, rounded to whole texels. By default it is fitted to the scene and quality. */
  tileSize?: number;
  quality: Quality;
  solver: SolverName;
  /** The relative residual at which the solve stops. */
  tolerance: number;
  maxIterations: number;
  /** A whole number from 0 to 2³² - 1. */
  seed: number;
  /** The greatest width and height of an atlas, in texels: from 16 to 16,384. */
  atlasSize: number;
  /** If false, the bake holds direct light alone. */
  indirect: boolean;
  /** Whether to bake where the light comes from, so that it answers normal maps. */
  directional: boolean;
  /** How far ambient occlusion looks, in metres. At 0 there is no map of it. */
  occlusion: number;
  /** Whether to bake the shadows of lights with `direct="false"`. */
  shadowMask: boolean;
}

export const SETTINGS_DEFAULTS: Readonly<Omit<Settings, 'texelSize'>> = {
  quality: 'medium',
  solver: 'cg',
  tolerance: 1e-6,
  maxIterations: 2000,
  seed: 0,
  atlasSize: 4096,
  indirect: true,
  directional: false,
  occlusion: 0,
  shadowMask: false,
};

/** Detail earns texels: 16,000 for one quad, 80,000 for a box, 400,000 for 2,000 triangles, and never more than 2 million. */
export function fitTexelCount(triangles: number): number {
  return Math.min(2e6, 40_000 * triangles ** 0.3, 8000 * triangles);
}

/** A texel size, in metres and to two digits, for a scene of this area (m², weighted by texel scale squared). */
export function fitTexelSize(area: number, triangles: number): number {
  return Number(Math.sqrt(area / fitTexelCount(triangles)).toPrecision(2));
}
