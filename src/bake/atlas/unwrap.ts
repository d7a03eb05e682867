import type { Kernel } from '../../compute/kernel.js';
import type { Geometry } from '../../compute/rays/bvh.js';
import type { Scene, Surface } from '../../model/scene.js';
import { UNWRAP_UNITS, type Unit, type Unwrapping } from './unwrap-task.js';

/** Texels around each chart in an atlas, which repeat its edge. */
export const GUTTER = 1;
/** Triangles in one worker's task. Fewer would spend more time on messages than on charts. */
const BATCH_TRIANGLES = 20_000;

export interface Unwrapped {
  unwrapping: Unwrapping;
  /** Five numbers a chart: see `UnwrapOutput`. */
  rows: Float64Array;
  warnings: string[];
}

export function texelSizeOf({ settings }: Scene, { texelScale }: Surface): number {
  return settings.texelSize / texelScale;
}

export function maxChartSize({ settings }: Scene): number {
  return settings.atlasSize - 2 * GUTTER;
}

function sharesLayout(a: Surface, b: Surface): boolean {
  const same = a.instance === b.instance && a.lightmap === b.lightmap && a.texelScale === b.texelScale;
  return same && a.instance !== undefined && !!a.mesh.lightmapUvs && !!b.mesh.lightmapUvs;
}

function findUnits(scene: Scene): Unit[] {
  const units: Unit[] = [];
  scene.surfaces.forEach((surface, index) => {
    if (index > 0 && sharesLayout(scene.surfaces[index - 1], surface)) units[units.length - 1].endSurface++;
    else {
      const supplied = !!surface.mesh.lightmapUvs;
      units.push({ firstSurface: index, endSurface: index + 1, texelSize: texelSizeOf(scene, surface), supplied });
    }
  });
  return units;
}

function copySuppliedUvs({ surfaces }: Scene, { triangles }: Geometry, uvs: Float32Array): void {
  surfaces.forEach(({ mesh: { lightmapUvs } }, surface) => {
    if (!lightmapUvs) return;
    for (
      let corner = 3 * triangles.firstTriangle[surface];
      corner < 3 * triangles.firstTriangle[surface + 1];
      corner++
    ) {
      const vertex = triangles.indices[corner] - triangles.firstVertex[surface];
      uvs[2 * corner] = lightmapUvs[2 * vertex];
      uvs[2 * corner + 1] = lightmapUvs[2 * vertex + 1];
    }
  });
}

/** Cuts every surface into charts, on the workers. */
export async function unwrap(kernel: Kernel, scene: Scene, geometry: Geometry): Promise<Unwrapped> {
  const { count, firstTriangle } = geometry.triangles;
  const unwrapping: Unwrapping = {
    uvs: kernel.arena.array(Float32Array, 6 * count),
    order: kernel.arena.array(Int32Array, count),
    borders: kernel.arena.array(Uint8Array, count),
    components: kernel.arena.array(Int32Array, count),
  };
  copySuppliedUvs(scene, geometry, unwrapping.uvs);
  const batches: Unit[][] = [];
  for (const unit of findUnits(scene)) {
    const open = batches.at(-1);
    if (open && firstTriangle[unit.endSurface] - firstTriangle[open[0].firstSurface] < BATCH_TRIANGLES) open.push(unit);
    else batches.push([unit]);
  }
  const maxSize = maxChartSize(scene);
  const outputs = await Promise.all(
    batches.map((units) => kernel.workers.run(UNWRAP_UNITS, { geometry, unwrapping, units, maxSize })),
  );
  const rejected = outputs.flatMap((output) => output.rejected);
  const warnings = [...new Set(rejected.map(({ reason }) => reason))].map((reason) => {
    const ids = rejected.filter((one) => one.reason === reason).map(({ surface }) => `"${scene.surfaces[surface].id}"`);
    const others = ids.length > 3 ? ` and ${ids.length - 3} more` : '';
    return `The lightmap UVs of ${ids.slice(0, 3).join(', ')}${others} ${reason}, so they were unwrapped anew.`;
  });
  return { unwrapping, rows: Float64Array.from(outputs.flatMap(({ rows }) => [...rows])), warnings };
}
