import { type Data, jobs, LITTLE_AREA, NO_AREA, OVERLAPPING, TOO_LARGE } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { blendValues } from '../../model/geometry/blends.js';
import type { Scene } from '../../model/scene.js';
import { type Barriers, findFlanks } from './barriers.js';
import { sumUp } from './groups.js';
import { maxChartSize } from './limits.js';
import type { SizedSurvey } from './survey.js';
import { pairEdges } from './topology.js';

/** A chart for each island, and a second after each whose back can be seen. */
export type Unwrapping = Omit<Data['charts'], 'firstTexel' | 'budgets' | 'grades' | 'ofFace'> & {
  /** Of the surfaces' charts. */
  count: number;
  /** Of all charts, with the sensors. */
  total: number;
};

const REJECTIONS = new Map([
  [NO_AREA, 'have no area'],
  [LITTLE_AREA, 'have almost no area'],
  [OVERLAPPING, 'overlap'],
  [TOO_LARGE, 'need more than one atlas at this texel size'],
]);

/** Scales the places of some triangles' corners about the centre of their chart's first texel. */
export function scaleUvs(uvs: Float32Array, triangles: Int32Array, factors: number[]): void {
  for (const triangle of triangles) {
    for (let at = 6 * triangle; at < 6 * triangle + 6; at++) uvs[at] = 0.5 + (uvs[at] - 0.5) * factors[at & 1];
  }
}

function copySuppliedUvs({ surfaces }: Scene, { blends, triangles }: SizedSurvey, uvs: Float32Array): void {
  const { firstTriangle, firstVertex, indices } = triangles;
  surfaces.forEach(({ mesh: { lightmapUvs } }, surface) => {
    if (!lightmapUvs) return;
    const all = blendValues(lightmapUvs, 2, blends[surface]);
    for (let corner = 3 * firstTriangle[surface]; corner < 3 * firstTriangle[surface + 1]; corner++) {
      const vertex = indices[corner] - firstVertex[surface];
      uvs[2 * corner] = all[2 * vertex];
      uvs[2 * corner + 1] = all[2 * vertex + 1];
    }
  });
}

function describeRejections({ surfaces }: Scene, rejections: Uint8Array): string[] {
  return [...REJECTIONS].flatMap(([code, reason]) => {
    const ids = surfaces.filter((_, surface) => rejections[surface] === code).map(({ id }) => `"${id}"`);
    if (ids.length === 0) return [];
    const others = ids.length > 3 ? ` and ${ids.length - 3} more` : '';
    return `The lightmap UVs of ${ids.slice(0, 3).join(', ')}${others} ${reason}, so they were unwrapped anew.`;
  });
}

async function placeIslands(
  kernel: Kernel,
  { islands, charts: { order } }: { islands: Data['islands']; charts: Pick<Unwrapping, 'order'> },
  sensors: number,
): Promise<Omit<Unwrapping, 'uvs' | 'order' | 'borders' | 'flanked'>> {
  const { arena } = kernel;
  const { length } = islands.end;
  const placing = { firstChart: arena.array(Int32Array, length + 1) };
  await jobs.countSides(kernel, length, { islands, placing, charts: { order } });
  const count = sumUp(placing.firstChart);
  const total = count + sensors;
  const [start, end, width, height] = [0, 0, 1, 1].map((value) => arena.array(Int32Array, total).fill(value, count));
  const charts = {
    start,
    end,
    width,
    height,
    texelSize: arena.array(Float32Array, total),
    back: arena.array(Uint8Array, total),
  };
  await jobs.placeIsland(kernel, length, { islands, placing, charts });
  return { ...charts, count, total };
}

/** Cuts every surface into islands, none of which lies on both sides of a barrier. */
export async function unwrap(
  kernel: Kernel,
  scene: Scene,
  survey: SizedSurvey,
  barriers: Barriers,
): Promise<{ unwrapping: Unwrapping; warnings: string[] }> {
  const { arena } = kernel;
  const { count } = survey.triangles;
  const ints = (length = count): Int32Array => arena.array(Int32Array, length);
  const bytes = (length = count): Uint8Array => arena.array(Uint8Array, length);
  const charts = { uvs: arena.array(Float32Array, 6 * count), order: ints(), borders: bytes(), flanked: bytes() };
  copySuppliedUvs(scene, survey, charts.uvs);
  return arena.compact(async () => {
    const edges = await pairEdges(kernel, survey);
    const flanks = await findFlanks(kernel, survey, barriers, charts.flanked);
    const growth = {
      maxSize: maxChartSize(scene),
      states: bytes(),
      joins: bytes(),
      seeds: ints(),
      ends: ints(),
      holders: ints(2 * barriers.count * kernel.workers.limit),
      rejections: bytes(scene.surfaces.length),
    };
    const texelSize = arena.array(Float32Array, count);
    const islands = { end: ints(), width: ints(), height: ints(), texelSize, backed: bytes(), ofTriangle: ints() };
    const data = { ...survey, charts, edges, barriers, flanks, growth, islands, faceting: { small: ints(1) } };
    if (survey.materials.porous) await jobs.measureBend(kernel, count, data);
    await jobs.countFacets(kernel, survey.components.count, data);
    await jobs.joinEdges(kernel, count, data);
    await jobs.growCharts(kernel, survey.components.count, data);
    await jobs.flattenChart(kernel, count, data);
    await jobs.markBorders(kernel, count, data);
    return {
      unwrapping: { ...charts, ...(await placeIslands(kernel, data, scene.sensors.length)) },
      warnings: describeRejections(scene, growth.rejections),
    };
  });
}
