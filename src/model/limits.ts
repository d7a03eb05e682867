/** Input past one of these is refused with a `LimitError`. Each is far above what real scenes need. */
export const LIMITS = {
  /** Bytes in one XML file. */
  xmlBytes: 32 * 2 ** 20,
  /** Bytes in one mesh or image file. */
  fileBytes: 2 ** 30,
  /** Bytes in one photometric file. */
  iesBytes: 8 * 2 ** 20,
  /** Elements inside elements, across includes. */
  nesting: 100,
  /** Includes that one scene reads, counting repeats. */
  includes: 10_000,
  /** Shapes, groups, lights and the like in one scene, counting repeats. */
  elements: 500_000,
  triangles: 10_000_000,
  /** Corners of one polygon. */
  corners: 100_000,
  /** Texels in all atlases; and those times the light groups, which each have atlases of their own. */
  texels: 250_000_000,
  groupTexels: 500_000_000,
  tiles: 4_000_000,
  /** Tiles for the dense `direct` solver, whose time is cubic. */
  directSolverTiles: 2000,
  lights: 100_000,
  lightGroups: 32,
  sensors: 100_000,
  /** Light probes in all grids, and the grids. */
  probes: 200_000,
  probeGrids: 16,
  reflectionProbes: 32,
  /** Pixels in one texture, sky image or preview. */
  imagePixels: 16_384 * 8192,
  /** Pixels along one side of a texture or sky image. */
  imageSide: 65_536,
} as const;

/** The largest half float. */
export const MAX_HALF = 65_504;
