import { type Data, jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { boundTriangles, buildBvh, loadGeometry, type World } from '../../compute/rays/bvh.js';
import { InputError } from '../../model/errors.js';
import type { Scene } from '../../model/scene.js';
import { applyCuts, type MeshPart } from './apply-cuts.js';
import type { Cutter } from './cutter.js';
import { groupBy } from './groups.js';
import { findLandmarks, type Landmarks } from './landmarks.js';
import { findVisibleBacks } from './sides.js';
import { FIND_COMPONENTS } from './topology.js';
import { batchUnits, findUnits, spanOf, type Unit } from './units.js';

export type Components = Data['components'] & {
  count: number;
  /** For each triangle, the first triangle of its component. */
  roots: Int32Array;
};

/** What is known of a scene's triangles before they have charts. */
export type Survey = World & {
  /** For each surface, the mesh that its triangles were loaded from. */
  parts: MeshPart[];
  units: Data['units'] & { list: Unit[] };
  components: Components;
  landmarks: Landmarks;
  sides: Data['sides'];
};

/** A survey, and the size of each triangle's texels. */
export type SizedSurvey = Survey & { density: Data['density'] };

async function describeComponents(kernel: Kernel, world: World, roots: Int32Array): Promise<Components> {
  const ofTriangle = kernel.arena.array(Int32Array, roots.length);
  let count = 0;
  for (let triangle = 0; triangle < roots.length; triangle++) {
    ofTriangle[triangle] = roots[triangle] === triangle ? count++ : ofTriangle[roots[triangle]];
  }
  const boxes = kernel.arena.vectors(2 * count);
  const components = { ...groupBy(kernel.arena, ofTriangle, count), count, roots, ofTriangle, boxes };
  await jobs.boundComponent(kernel, count, { ...world, components });
  return components;
}

/** Makes the meshes ready for rays, and finds their components and the backs that can be seen. */
export async function surveyScene(kernel: Kernel, scene: Scene, parts: MeshPart[]): Promise<Survey> {
  const { arena, workers } = kernel;
  const geometry = loadGeometry(arena, parts, scene.materials);
  if (geometry.triangles.count === 0) {
    const message = 'every triangle is too small or thin for the size of the scene; look for a stray vertex';
    throw new InputError({ place: scene.surfaces[0].place, message });
  }
  const list = findUnits(scene);
  const units = { list, ofSurface: arena.array(Int32Array, scene.surfaces.length) };
  for (const [unit, { firstSurface, endSurface }] of list.entries())
    units.ofSurface.fill(unit, firstSurface, endSurface);
  const roots = arena.array(Int32Array, geometry.triangles.count);
  const boxes = await boundTriangles(kernel, geometry);
  const [world] = await Promise.all([
    buildBvh(kernel, geometry, boxes),
    ...batchUnits(list, geometry).map((batch) =>
      workers.run(FIND_COMPONENTS, { geometry, roots, spans: batch.map((unit) => spanOf(unit, geometry)) }),
    ),
  ]);
  const components = await describeComponents(kernel, world, roots);
  const landmarks = findLandmarks(arena, scene, world, roots);
  const backs = arena.copy(Uint8Array, await findVisibleBacks(kernel, scene, { ...world, components }, landmarks));
  return { ...world, parts, units, components, landmarks, sides: { backs } };
}

/** The survey once the cutter's cuts are made. The one that it had is then spoiled. */
export async function cutSurvey(kernel: Kernel, scene: Scene, survey: Survey, cutter: Cutter): Promise<Survey> {
  if (!cutter.changed) return survey;
  const { arena } = kernel;
  const before = { parts: survey.parts, world: survey };
  const { parts, world, parents, firstPieces } = await applyCuts(kernel, cutter, before, scene.materials);
  const [roots, backs] = [arena.array(Int32Array, parents.length), arena.array(Uint8Array, parents.length)];
  for (let triangle = 0; triangle < parents.length; triangle++) {
    roots[triangle] = firstPieces[survey.components.roots[parents[triangle]]];
    backs[triangle] = survey.sides.backs[parents[triangle]];
  }
  const components = await describeComponents(kernel, world, roots);
  const landmarks = findLandmarks(arena, scene, world, roots);
  return { ...survey, ...world, parts, components, landmarks, sides: { backs } };
}
