import type { Surfaces } from '../atlas/texels.js';
import type { Kernel } from '../parallel/kernel.js';
import { allocateTree, buildTree } from '../trace/bvh.js';
import { Smoother } from './denoise.js';
import type { Effort } from './effort.js';
import type { FormFactors } from './form-factors.js';
import type { Guidance } from './guidance.js';
import { createCollector, type Hits, shoot } from './hemisphere.js';
import { average, collectPatches, type Patches } from './patches.js';
import { binDirections } from './sky.js';

/** For each cell, the cells that it shares rays with. It is the first of them itself. */
export interface Neighbours {
  /** Two cells are near when their distance is below this times the sum of their sizes. */
  reach: number;
  /** Room for each cell. */
  capacity: number;
  counts: Int32Array;
  cells: Int32Array;
  /** How much the two lie on one smooth surface, and that times their closeness. */
  affinities: Float32Array;
  weights: Float32Array;
}

/** Each cell's two axes, as vectors: a direction over a length, and that length. */
export interface Shapes {
  across: Float32Array;
  down: Float32Array;
}

/** The cells of the gather, with their rays already traced. They serve any lighting like that they were cut for. */
export interface Cells {
  hits: Hits;
  neighbours: Neighbours;
  shapes: Shapes;
  /** The guidance's radiosity at the time. */
  cutFor: Float32Array;
}

const T = JSON.parse(process.env.TUNE ?? '{}');
/** Light below this share of the scene's mean is too dim for its noise to matter. */
const DARKNESS = 0.005;
const MIN_RAYS = T.minRays ?? 16;
/** The least and greatest deviation of a ray, relative to its cell's light, that the ray count follows. */
const DEVIATIONS = [0.15, T.maxDev ?? 4];
const SENSOR_RAYS = { each: 2 ** 18, least: 256, all: 2 ** 23 };

/** Surface that mostly faces backs is probably inside something, and gets less work. */
function careFor(backShare: number): number {
  return Math.max(T.care ?? 0.4, Math.min(1, 2 - 3 * backShare));
}

async function findNeighbours(
  kernel: Kernel,
  surfaces: Surfaces,
  patches: Patches,
): Promise<Pick<Cells, 'neighbours' | 'shapes'>> {
  const { arena } = kernel;
  const capacity = 32;
  const neighbours = {
    reach: T.reach ?? 1.15,
    capacity,
    counts: arena.array(Int32Array, patches.count),
    cells: arena.array(Int32Array, capacity * patches.count),
    affinities: arena.array(Float32Array, capacity * patches.count),
    weights: arena.array(Float32Array, capacity * patches.count),
  };
  const shapes = { across: arena.vectors(patches.count), down: arena.vectors(patches.count) };
  const free = arena.mark();
  const data = { ...surfaces, patches, neighbours, shapes, tree: allocateTree(arena, patches.count) };
  await kernel.run('shapeCell', patches.count, data);
  await buildTree(kernel, data.tree);
  await kernel.run('findNeighbours', patches.count, data);
  free();
  return { neighbours, shapes };
}

/** Cuts the texels into cells, and traces as many rays from each as its noise and its size deserve. */
export async function traceCells(
  kernel: Kernel,
  surfaces: Surfaces,
  { hits: tiles, matrix }: FormFactors,
  guidance: Guidance,
  { effort, seed }: { effort: Effort; seed: number },
): Promise<Cells> {
  const { texels, squares, charts } = surfaces;
  // What each tile's own rays say of one ray: the mean and the mean square of what it finds, and the share of backs.
  const table = new Float64Array(4 * tiles.targets);
  guidance.radiosity.forEach((value, target) => table.set([value, value * value], 4 * target));
  table[4 * tiles.patches.count + 2] = 1;
  const moments = await createCollector(kernel, tiles)(table);
  const plan = {
    ...guidance,
    darkness: DARKNESS,
    tolerance: effort.cellTolerance,
    care: kernel.arena.copy(Float32Array, moments.filter((_, i) => i % 4 === 2).map(careFor)),
    labels: kernel.arena.array(Int32Array, texels.count),
    gathered: kernel.arena.copy(
      Float32Array,
      moments.filter((_, i) => i % 4 === 0),
    ),
  };
  await kernel.run(
    'planSquare',
    squares.count,
    { ...surfaces, patches: tiles.patches, sky: tiles.sky, plan },
    { seed: seed + 1 },
  );
  const patches = await collectPatches(kernel, surfaces, plan.labels);
  const sharing = await findNeighbours(kernel, surfaces, patches);

  const tileMoments = await average(
    kernel,
    surfaces,
    patches,
    kernel.arena.copy(Float32Array, moments),
    tiles.patches.ofTexel,
  );
  const cellMoments = await new Smoother(kernel, patches, sharing).blur(tileMoments);
  const sensors = charts.total - charts.count;
  const raysOf = (cell: number): number => {
    if (cell >= patches.count - sensors)
      return Math.max(SENSOR_RAYS.least, Math.min(SENSOR_RAYS.each, SENSOR_RAYS.all / sensors));
    const [mean, square] = [cellMoments[4 * cell], cellMoments[4 * cell + 1]];
    let direct = Infinity;
    for (let at = patches.first[cell]; at < patches.first[cell + 1]; at++)
      direct = Math.min(direct, guidance.direct[patches.members[at]]);
    const deviation = Math.min(
      DEVIATIONS[1],
      Math.sqrt(Math.max(0, square - mean * mean) + (T.prior ?? 0.1) * mean * mean) / (mean + direct + DARKNESS),
    );
    const size = patches.areas[cell] / charts.texelSize[charts.ofFace[texels.faces[patches.anchors[cell]]]] ** 2;
    return (
      ((globalThis as any).BOOST?.(patches.centers, cell, surfaces.triangles.origin) ?? 1) *
      Math.max(
        MIN_RAYS,
        effort.cellRays *
          Math.max(1, deviation / (T.knee ?? 1.5)) *
          careFor(cellMoments[4 * cell + 2]) *
          deviation ** (T.devPower ?? 0.6) *
          (size / 16) ** (T.sizePower ?? 0.6),
      )
    );
  };
  const hits = await shoot(kernel, surfaces, { patches, sky: tiles.sky }, raysOf, seed + 2, {
    ...sharing,
    guide: { ...tiles.patches, ...matrix, ...plan },
    hits: tiles.rows,
    sky: { ...tiles.sky, directions: kernel.arena.copy(Float32Array, binDirections(tiles.sky)) },
  });
  if (process.env.TUNE)
    console.error(
      `tiles ${tiles.patches.count} rays ${tiles.rows.starts.at(-1)}; cells ${patches.count} rays ${hits.rows.starts.at(-1)}; texels ${patches.members.length}/${texels.count} charts ${charts.count}`,
    );
  return { hits, ...sharing, cutFor: guidance.radiosity };
}
