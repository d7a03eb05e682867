import type { Arena } from '../../compute/arena.js';
import { type Data, jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { SampledScene } from '../atlas/texels.js';
import { chooseFittings, type Fitting, tabulateFittings } from './fittings.js';
import type { Member } from './members.js';

function put(table: Float32Array, index: number, [x, y, z]: readonly number[], w = 0): void {
  table[4 * index] = x;
  table[4 * index + 1] = y;
  table[4 * index + 2] = z;
  table[4 * index + 3] = w;
}

function tabulateMembers(arena: Arena, all: Member[], numbers: Map<Fitting, number>): Data['members'] {
  const count = all.length;
  const members = {
    count,
    kinds: arena.array(Int32Array, count),
    bodies: arena.array(Int32Array, 2 * count),
    fittings: arena.array(Int32Array, count),
    ranges: arena.array(Float32Array, count),
    centers: arena.vectors(count),
    anchors: arena.vectors(count),
    axes: arena.vectors(count),
    powers: arena.vectors(count),
    frames: arena.vectors(3 * count),
    shapes: arena.vectors(3 * count),
    firstPoints: arena.array(Int32Array, count + 1),
    hulls: arena.vectors(all.reduce((sum, { hull }) => sum + hull.length, 0)),
    order: arena.array(Int32Array, 2 * count),
  };
  let [emitter, points] = [0, 0];
  all.forEach((member, i) => {
    if (member.anchor !== all[i - 1]?.anchor) emitter++;
    if (member.fitting) members.fittings[i] = numbers.get(member.fitting) ?? 0;
    members.kinds[i] = member.kinds;
    if (member.body) members.bodies.set(member.body, 2 * i);
    members.ranges[i] = member.range || Infinity;
    put(members.centers, i, member.center);
    put(members.anchors, i, member.anchor, emitter);
    put(members.axes, i, member.axis, member.spread);
    put(members.powers, i, member.power, member.area);
    const [a, b, c] = member.frame;
    for (let k = 0; k < 3; k++) put(members.frames, 3 * i + k, [a[k], b[k], c[k]]);
    members.shapes.set(member.shape, 12 * i);
    for (const point of member.hull) put(members.hulls, points++, point);
    members.firstPoints[i + 1] = points;
  });
  return members;
}

/** Builds the tree of lights over at least one member. */
export async function buildClusters(
  kernel: Kernel,
  sampled: SampledScene,
  all: Member[],
): Promise<Pick<Data, 'clusters' | 'fittings'>> {
  const { arena } = kernel;
  const count = 2 * all.length - 1;
  const clusters: Data['clusters'] = {
    kinds: arena.array(Int32Array, count),
    bodies: arena.array(Int32Array, 2 * count),
    fittings: arena.array(Int32Array, count),
    children: arena.array(Int32Array, count),
    centers: arena.vectors(count),
    deviations: arena.vectors(3 * count),
    tilts: arena.vectors(3 * count),
    peaks: arena.array(Float32Array, count),
    ranges: arena.array(Float32Array, count),
    boxes: arena.vectors(4 * count),
    axes: arena.vectors(count),
    powers: arena.vectors(count),
    shapes: arena.vectors(3 * all.length),
  };
  const chosen = chooseFittings(sampled, [...new Set(all.flatMap(({ fitting }) => fitting ?? []))]);
  const fittings = tabulateFittings(arena, chosen);
  const numbers = new Map(chosen.map(({ fitting }, i) => [fitting, i + 1]));
  await arena.scope(() =>
    jobs.buildLightClusters(kernel, 1, { clusters, fittings, members: tabulateMembers(arena, all, numbers) }),
  );
  return { clusters, fittings };
}
