import type { Data } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { buildBvh, loadGeometry, type World } from '../../compute/rays/bvh.js';
import { InputError } from '../../model/errors.js';
import type { Blends } from '../../model/geometry/blends.js';
import type { Scene } from '../../model/scene.js';
import { findLandmarks, type Landmarks } from './landmarks.js';
import { maxEdgeTexels } from './limits.js';
import { findVisibleBacks } from './sides.js';
import { subdivide } from './subdivide.js';
import { type Components, findComponents } from './topology.js';
import { findUnits, type Units } from './units.js';

/** What is known of a scene's triangles before they have charts. */
export type Survey = World & {
  /** For each surface, the vertices that it has gained. */
  blends: (Blends | undefined)[];
  units: Units;
  components: Components;
  landmarks: Landmarks;
  sides: Data['sides'];
};

/** A survey, and the size of each triangle's texels. */
export type SizedSurvey = Survey & { density: Data['density'] };

/** Makes the meshes ready for rays, and finds their components and the backs that can be seen. */
export async function surveyScene(kernel: Kernel, scene: Scene): Promise<Survey> {
  const { arena } = kernel;
  const parts = scene.surfaces.map((surface) =>
    subdivide(surface, (maxEdgeTexels(scene) * scene.settings.texelSize) / surface.texelScale),
  );
  const geometry = loadGeometry(arena, parts, scene.materials);
  if (geometry.triangles.count === 0) {
    const message = 'every triangle is too small or thin for the size of the scene; look for a stray vertex';
    throw new InputError({ place: scene.surfaces[0].place, message });
  }
  const world = await buildBvh(kernel, geometry);
  const units = findUnits(arena, scene);
  const components = await findComponents(kernel, { ...world, units });
  const landmarks = findLandmarks(arena, scene, { ...world, components });
  const backs = arena.copy(Uint8Array, await findVisibleBacks(kernel, scene, { ...world, components }, landmarks));
  return { ...world, blends: parts.map(({ blends }) => blends), units, components, landmarks, sides: { backs } };
}
