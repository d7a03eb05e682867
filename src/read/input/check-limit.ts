import { LimitError, type Place } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';

/** What each limit counts, and what to do about it. */
const WORDING = {
  nesting: ['levels of nesting', 'flatten the groups and includes'],
  includes: ['includes, counting repeats', 'include fewer files, or merge repeated ones into a mesh'],
  elements: ['elements, counting repeats', 'merge small shapes into a mesh'],
  triangles: ['triangles', 'simplify the meshes, place fewer copies, or leave some out with <part skip="true">'],
  corners: ['corners in one face', 'export the mesh as triangles'],
  lights: ['lights', 'merge lights that are close together, or use an emissive surface'],
  lightGroups: ['light groups', 'give lights that change together the same light-group'],
  sensors: ['sensors', 'use fewer, or read the tiles in lightmap.json'],
  probeGrids: ['grids of probes', 'cover several rooms with one'],
  reflectionProbes: ['reflection probes', 'keep those of the rooms that have shiny things'],
  imagePixels: ['pixels in one image', 'use a smaller width and height'],
} as const;

/** Throws a `LimitError` if `count` is past the limit. `advice` replaces the limit's usual one. */
export function checkLimit(limit: keyof typeof WORDING, count: number, place?: Place, advice?: string): void {
  if (count <= LIMITS[limit]) return;
  const [what, usualAdvice] = WORDING[limit];
  const message = `there are more than ${LIMITS[limit].toLocaleString('en-US')} ${what}; ${advice ?? usualAdvice}`;
  throw new LimitError({ message, place });
}
