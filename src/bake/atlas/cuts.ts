// Cuts a survey's triangles into pieces: jobs plan the cuts, make convex polygons by them, and triangulate those.
import { CHORDS, type Data, jobs, POLYGON_ROOM } from '../../compute/boundary.js';
import { together } from '../../compute/job.js';
import type { Kernel } from '../../compute/kernel.js';
import { allocateTriangles, allocateVertices } from '../../compute/rays/triangles.js';
import { sharedCopy } from '../../compute/shared.js';
import { type Blends, joinBlends } from '../../model/geometry/blends.js';
import type { Barriers } from './barriers.js';
import { allocateDictionary, collect } from './collect.js';
import type { Zoning } from './density.js';
import { groupBy, sumUp } from './groups.js';
import type { Survey } from './survey.js';
import { weld } from './topology.js';

type Plans = Data['plans'];
type Polygons = Pick<Data, 'plans' | 'welding' | 'cuts' | 'dictionary'>;

/** A guess at the splits along the borders of zones. */
const ZONE_SPLITS = 20_000;

function planCuts(
  kernel: Kernel,
  { triangles: { count: triangleCount } }: Survey,
  { expected, tolerance }: { expected: number; tolerance: number },
  plan: (plans: Plans) => Promise<void>,
): Promise<Plans> {
  const { arena } = kernel;
  return collect(kernel, expected, async (list) => {
    const splits = arena.array(Int32Array, triangleCount + 2 * list.capacity);
    const plans = { ...list, triangleCount, tolerance, splits, planes: arena.vectors(list.capacity) };
    await plan(plans);
    return plans;
  });
}

async function cutPolygons(kernel: Kernel, survey: Survey, plans: Plans): Promise<Polygons> {
  const { arena } = kernel;
  const welding = await weld(kernel, survey, false);
  return collect(kernel, 4 * plans.count[0] + 100, async ({ capacity, count }) => {
    const cuts = {
      positions: arena.vectors(capacity + 1),
      weights: arena.vectors(capacity + 1),
      hosts: arena.array(Int32Array, capacity + 1),
      touched: arena.array(Uint8Array, welding.points.length),
      polygons: arena.array(Int32Array, POLYGON_ROOM * capacity),
      ofPlace: arena.array(Int32Array, plans.splits.length),
    };
    const polygons = { plans, welding, cuts, dictionary: allocateDictionary(kernel, capacity, count) };
    await jobs.cutTriangles(kernel, 1, { ...survey, ...polygons });
    return polygons;
  });
}

/** Room for the survey's tables, with the pieces and vertices that were counted. */
function widen({ arena }: Kernel, old: Survey, { pieces, blends }: Data['tally']): Survey {
  const { firstTriangle, firstVertex } = old.triangles;
  const count = sumUp(pieces);
  const nodes = old.pieces.count + count - old.triangles.count;
  return {
    ...old,
    vertices: allocateVertices(arena, old.vertices.positions.length / 4 + sumUp(blends), old.vertices),
    triangles: {
      ...old.triangles,
      ...allocateTriangles(arena, count),
      count,
      firstTriangle: firstTriangle.map((first) => pieces[first]),
      firstVertex: firstVertex.map((first, surface) => first + blends[firstTriangle[surface]]),
    },
    pieces: {
      count: nodes,
      roots: arena.array(Int32Array, count),
      planes: arena.vectors(nodes),
      children: arena.array(Int32Array, 2 * nodes),
    },
    components: { ...old.components, ofTriangle: arena.array(Int32Array, count) },
    sides: { backs: arena.array(Uint8Array, count) },
  };
}

/** The tables of `cut`, as the jobs that fill them take them. */
function recutOf({ arena }: Kernel, old: Survey, cut: Survey): Data['recut'] {
  const { firstVertex } = old.triangles;
  const shifts = cut.triangles.firstVertex.map((first, surface) => first - firstVertex[surface]);
  const blends = shifts[shifts.length - 1];
  return {
    ...cut.vertices,
    ...cut.triangles,
    firstVertex: arena.copy(Int32Array, firstVertex),
    shifts: arena.copy(Int32Array, shifts),
    parents: arena.array(Int32Array, 3 * blends),
    weights: arena.array(Float32Array, 3 * blends),
    components: cut.components.ofTriangle,
    backs: cut.sides.backs,
    roots: cut.pieces.roots,
    splits: cut.pieces.planes,
    children: cut.pieces.children,
    references: arena.array(Int32Array, old.triangles.count),
  };
}

function addBlends({ blends }: Survey, recut: Data['recut']): (Blends | undefined)[] {
  const [parents, weights] = [sharedCopy(Int32Array, recut.parents), sharedCopy(Float32Array, recut.weights)];
  return blends.map((earlier, surface) => {
    const start = 3 * recut.shifts[surface];
    const end = 3 * recut.shifts[surface + 1];
    if (start === end) return earlier;
    return joinBlends(earlier, { parents: parents.subarray(start, end), weights: weights.subarray(start, end) });
  });
}

/** The new survey takes over the hierarchy, so the old one is spoiled. */
async function makeCuts(kernel: Kernel, old: Survey, plans: Plans): Promise<Survey> {
  if (plans.count[0] === 0) return old;
  const { arena } = kernel;
  const { count } = old.triangles;
  const data = { ...old, ...(await cutPolygons(kernel, old, plans)) };
  const pointCount = data.dictionary.count[0];
  const [pieces, blends] = [0, 1].map(() => arena.array(Int32Array, count + 1));
  const uses = arena.array(Int32Array, 2 * pointCount * kernel.workers.limit);
  const tally = { writing: 0, pieces, blends, uses, pointCount };
  await arena.scope(() => jobs.triangulate(kernel, count, { ...data, tally, recut: recutOf(kernel, old, old) }));
  const cut = widen(kernel, old, tally);
  await arena.scope(async () => {
    const recut = recutOf(kernel, old, cut);
    await together([
      jobs.moveVertices(kernel, old.blends.length, { ...old, recut }),
      jobs.triangulate(kernel, count, { ...data, tally: { ...tally, writing: 1 }, recut }),
      jobs.renumberLeaf(kernel, old.bvh.leafCount, { ...old, renumbering: { numbers: pieces } }),
    ]);
    cut.pieces.planes.set(old.pieces.planes);
    cut.pieces.children.set(old.pieces.children.map((child) => (child < 0 ? recut.references[~child] : child)));
    cut.blends = addBlends(old, recut);
  });
  return {
    ...cut,
    components: { ...cut.components, ...(await groupBy(kernel, cut.components.ofTriangle, cut.components.count)) },
  };
}

/** Cuts large triangles where the size of their texels changes. */
export async function cutAtZones(kernel: Kernel, survey: Survey, zoning: Zoning): Promise<Survey> {
  const { count, texelSizes } = zoning.zones;
  if (count === 0) return survey;
  const plans = await planCuts(
    kernel,
    survey,
    { expected: ZONE_SPLITS, tolerance: texelSizes[count - 1] / 2 },
    (plans) => jobs.planAtZones(kernel, survey.triangles.count, { ...survey, ...zoning, plans }),
  );
  return makeCuts(kernel, survey, plans);
}

export async function cutAtBarriers(kernel: Kernel, survey: Survey, barriers: Barriers): Promise<Survey> {
  const { arena } = kernel;
  const plans = await planCuts(kernel, survey, { expected: 4 * barriers.count, tolerance: 0 }, (plans) =>
    arena.scope(() => {
      const chords = { ends: arena.vectors(2 * CHORDS * barriers.count) };
      return jobs.planAtBarriers(kernel, barriers.count, { ...survey, barriers, plans, chords });
    }),
  );
  return makeCuts(kernel, survey, plans);
}
