import type { Kernel } from '../compute/kernel.js';
import { boundTriangles, buildBvh, loadGeometry } from '../compute/rays/bvh.js';
import type { BakedMesh } from '../model/bake.js';
import { InputError } from '../model/errors.js';
import type { SizedScene } from '../model/scene.js';
import { listCharts } from './atlas/charts.js';
import { findLandmarks } from './atlas/landmarks.js';
import { findSeams, type Seams } from './atlas/mend.js';
import { buildMeshes } from './atlas/meshes.js';
import { type Packing, packCharts } from './atlas/pack.js';
import type { Patches } from './atlas/patches.js';
import { findVisibleBacks } from './atlas/sides.js';
import { subdivide } from './atlas/subdivide.js';
import { type SampledScene, sampleTexels } from './atlas/texels.js';
import { cutTiles } from './atlas/tiles.js';
import { maxChartSize, texelSizeOf, unwrap } from './atlas/unwrap.js';
import { checkTiles } from './estimate.js';
import type { Stages } from './stages.js';

/** All that follows from a scene's shape, whatever its lights and colours. */
export interface Layout {
  sampled: SampledScene;
  /** For each triangle, whether its back is lit too. */
  backs: Uint8Array;
  tiles: Patches;
  seams: Seams;
  packing: Packing;
  /** For each surface. */
  meshes: BakedMesh[][];
  warnings: string[];
}

export async function layOut(kernel: Kernel, scene: SizedScene, stages: Stages): Promise<Layout> {
  const { arena, workers } = kernel;
  const { tileSize } = scene.settings;
  const parts = scene.surfaces.map((surface) => ({
    material: surface.material,
    mesh: subdivide(surface, (maxChartSize(scene) - 2) * texelSizeOf(scene, surface)),
  }));
  const [world, unwrapped] = await stages.run('charts', async () => {
    const geometry = loadGeometry(arena, parts, scene.materials);
    if (geometry.triangles.count === 0) {
      const message = 'every triangle is too small or thin for the size of the scene; look for a stray vertex';
      throw new InputError({ place: scene.surfaces[0].place, message });
    }
    const boxes = await boundTriangles(kernel, geometry);
    return Promise.all([buildBvh(kernel, geometry, boxes), unwrap(kernel, scene, geometry)]);
  });
  return stages.run('texels', async () => {
    const { components } = unwrapped.unwrapping;
    const landmarks = findLandmarks(arena, scene, world, components);
    const backs = await findVisibleBacks(kernel, scene, world, components, landmarks);
    const charts = listCharts(arena, unwrapped, backs, scene.sensors.length);
    const sampled = await sampleTexels(kernel, world, charts, scene.sensors, landmarks);
    const tiles = await cutTiles(kernel, sampled, tileSize);
    checkTiles(scene, tiles.count, tileSize);
    const seams = await findSeams(kernel, sampled);
    const packing = packCharts(scene, charts, world.triangles);
    const meshes: BakedMesh[][] = [];
    for (const [surface, { mesh }] of parts.entries()) {
      meshes.push(buildMeshes(sampled, packing, surface, mesh));
      await workers.breathe();
    }
    return { sampled, backs, tiles, seams, packing, meshes, warnings: unwrapped.warnings };
  });
}
