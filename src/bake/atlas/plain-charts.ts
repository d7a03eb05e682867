import { EXPOSED_CHART, jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { Geometry } from '../../compute/rays/bvh.js';
import { dot, subtract, type Vector } from '../../model/geometry/vector.js';
import type { Scene } from '../../model/scene.js';
import type { SizedSurvey } from './survey.js';
import { scaleUvs, type Unwrapping } from './unwrap.js';

/** How many times wider a plain chart's texels are made. */
const COARSENING = 8;
/** A chart of fewer texels is not worth the test. */
const LEAST_TEXELS = 100;
/** Across a buried chart, so that filtering keeps its opposite rims apart: one may be indoors, and one in the sun. */
const BURIED_STEPS = 3;

/** Whether any lamp or sensor lies before the plane of a face. */
export function facesLamp({ lights, sensors }: Scene, { vertices, triangles }: Geometry, face: number): boolean {
  const vectorOf = (values: Float32Array, i: number): Vector => [values[4 * i], values[4 * i + 1], values[4 * i + 2]];
  const [normal, corner] = [
    vectorOf(triangles.planes, face >> 1),
    vectorOf(vertices.positions, triangles.indices[3 * (face >> 1)]),
  ];
  const heightOf = (position: Vector): number => dot(normal, subtract(subtract(position, triangles.origin), corner));
  return [...lights, ...sensors].some((one) => 'position' in one && heightOf(one.position) * (face & 1 ? -1 : 1) > 0);
}

/**
 * Where the texel size is fitted, takes most texels from the charts that are buried, and from the flat ones with
 * nothing before them, such as the outside of a room. Returns a face of each of the latter.
 */
export async function coarsenPlainCharts(
  kernel: Kernel,
  scene: Scene,
  survey: SizedSurvey,
  unwrapping: Unwrapping,
): Promise<number[]> {
  const { count, start, end, width, height, back, texelSize } = unwrapping;
  const chosen = [...back.subarray(0, count).keys()].filter(
    (chart) => !back[chart] && width[chart] * height[chart] >= LEAST_TEXELS,
  );
  const verdicts = await kernel.arena.scope(async () => {
    const ranges = chosen.flatMap((chart) => [start[chart], end[chart]]);
    const candidates = {
      ranges: kernel.arena.copy(Int32Array, ranges),
      verdicts: kernel.arena.array(Uint8Array, ranges.length),
    };
    await jobs.judgeChart(kernel, chosen.length, { ...survey, charts: unwrapping, candidates });
    return candidates.verdicts.slice();
  });
  return chosen.flatMap((chart, candidate) => {
    const triangles = unwrapping.order.subarray(start[chart], end[chart]);
    const exposed = [0, 1].flatMap((side) =>
      verdicts[2 * candidate + side] === EXPOSED_CHART ? 2 * triangles[0] + side : [],
    );
    if (!verdicts[2 * candidate + 1] || exposed.some((face) => facesLamp(scene, survey, face))) return [];
    const least = exposed.length > 0 ? 0 : BURIED_STEPS;
    // The chart's bounds still run through the centres of its outer texels.
    const [across, down] = [width[chart], height[chart]].map((side) =>
      Math.max(side > 1 ? least : 0, Math.ceil((side - 1) / COARSENING)),
    );
    const [scaleU, scaleV] = [across / (width[chart] - 1) || 1, down / (height[chart] - 1) || 1];
    scaleUvs(unwrapping.uvs, triangles, [scaleU, scaleV]);
    const factor = 1 / Math.min(scaleU, scaleV);
    const next = chart + (back[chart + 1] ? 2 : 1);
    width.fill(across + 1, chart, next);
    height.fill(down + 1, chart, next);
    texelSize.fill(texelSize[chart] * factor, chart, next);
    for (const triangle of triangles) survey.density.texelSizes[triangle] *= factor;
    return exposed;
  });
}
