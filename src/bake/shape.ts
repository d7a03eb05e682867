import { type Data, jobs } from '../compute/boundary.js';
import type { Kernel } from '../compute/kernel.js';
import { sharedCopy, triples } from '../compute/shared.js';
import type { BakeShape, Tiles } from '../model/bake.js';
import type { SizedScene } from '../model/scene.js';
import type { Layout } from './layout.js';

function describeTiles({ sampled, tiles }: Layout, { centers, u, v }: Data['frames']): Tiles {
  const center = sharedCopy(Float64Array, triples(centers));
  for (let i = 0; i < center.length; i++) center[i] += sampled.triangles.origin[i % 3];
  return {
    count: tiles.count,
    center,
    normal: triples(tiles.normals),
    u: triples(u),
    v: triples(v),
    area: sharedCopy(Float32Array, tiles.areas),
    color: triples(tiles.colors),
    emission: triples(tiles.emissions),
  };
}

function shapeOf(scene: SizedScene, layout: Layout, frames: Data['frames']): BakeShape {
  const { sampled, tiles } = layout;
  return {
    name: scene.name,
    settings: scene.settings,
    origin: sampled.triangles.origin,
    materials: scene.materials,
    surfaces: scene.surfaces.map(({ id, names, material, lightmap, source }, index) => {
      const [firstTile, end] = tiles.firstOfSurface.subarray(index, index + 2);
      const meshes = scene.materials[material].visible === false ? [] : layout.meshes[index];
      return { id, names, material, lightmap, source, meshes, firstTile, tileCount: end - firstTile };
    }),
    dynamic: scene.dynamic,
    document: scene.document,
    tiles: describeTiles(layout, frames),
    lights: scene.lights,
    cameras: scene.cameras,
    sensors: scene.sensors,
  };
}

/** The shape is copied into memory of its own when it is first asked for. The tiles must have been painted. */
export async function describeShape(kernel: Kernel, scene: SizedScene, layout: Layout): Promise<() => BakeShape> {
  const { sampled, tiles } = layout;
  const [centers, u, v] = [0, 1, 2].map(() => kernel.arena.vectors(tiles.count));
  const frames = { centers, u, v };
  await jobs.frameTile(kernel, tiles.count, { ...sampled, patches: tiles, frames });
  let shape: BakeShape | undefined;
  return () => {
    shape ??= shapeOf(scene, layout, frames);
    return shape;
  };
}
