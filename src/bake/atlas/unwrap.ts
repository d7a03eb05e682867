import type { Kernel } from '../../compute/kernel.js';
import type { Scene } from '../../model/scene.js';
import type { Flanks } from './barriers.js';
import { leastSmallCrease } from './creases.js';
import type { SizedSurvey } from './survey.js';
import { batchUnits } from './units.js';
import { UNWRAP_UNITS, type Unwrapping } from './unwrap-task.js';

/** Texels around each chart in an atlas, which repeat its edge. */
export const GUTTER = 1;

export interface Unwrapped {
  unwrapping: Unwrapping;
  /** Five numbers a chart: see `UnwrapOutput`. */
  rows: Float64Array;
  warnings: string[];
}

export function maxChartSize({ settings }: Scene): number {
  return settings.atlasSize - 2 * GUTTER;
}

function copySuppliedUvs({ parts, triangles }: SizedSurvey, uvs: Float32Array): void {
  parts.forEach(({ mesh: { lightmapUvs } }, surface) => {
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
export async function unwrap(kernel: Kernel, scene: Scene, survey: SizedSurvey, flanks: Flanks): Promise<Unwrapped> {
  const { vertices, triangles, materials, textures } = survey;
  const geometry = { vertices, triangles, materials, textures };
  const { count } = triangles;
  const unwrapping: Unwrapping = {
    uvs: kernel.arena.array(Float32Array, 6 * count),
    order: kernel.arena.array(Int32Array, count),
    borders: kernel.arena.array(Uint8Array, count),
    flanked: kernel.arena.array(Uint8Array, count),
  };
  for (let at = 0; at < count; at++) unwrapping.flanked[at] = Number(flanks.first[at + 1] > flanks.first[at]);
  copySuppliedUvs(survey, unwrapping.uvs);
  const shared = {
    geometry,
    unwrapping,
    flanks,
    ...survey.density,
    maxSize: maxChartSize(scene),
    smallCrease: leastSmallCrease(scene),
  };
  const outputs = await Promise.all(
    batchUnits(survey.units.list, geometry).map((units) => kernel.workers.run(UNWRAP_UNITS, { ...shared, units })),
  );
  const rejected = outputs.flatMap((output) => output.rejected);
  const warnings = [...new Set(rejected.map(({ reason }) => reason))].map((reason) => {
    const ids = rejected.filter((one) => one.reason === reason).map(({ surface }) => `"${scene.surfaces[surface].id}"`);
    const others = ids.length > 3 ? ` and ${ids.length - 3} more` : '';
    return `The lightmap UVs of ${ids.slice(0, 3).join(', ')}${others} ${reason}, so they were unwrapped anew.`;
  });
  const rows = new Float64Array(outputs.reduce((sum, output) => sum + output.rows.length, 0));
  outputs.reduce((at, output) => {
    rows.set(output.rows, at);
    return at + output.rows.length;
  }, 0);
  return { unwrapping, rows, warnings };
}
