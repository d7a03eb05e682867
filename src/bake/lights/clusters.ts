import { APART, type Data, FACETS, LINEAR, RODS, SHADOWLESS, SUNS, UNBROKEN } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { add, dot, length, ORIGIN, scale, subtract, type Vector, vectorAt } from '../../model/geometry/vector.js';
import { type Member, WORLD_FRAME } from './members.js';

type Clusters = Data['clusters'];

/** Members in a cluster that takes long enough for events to be let in first. */
const LONG = 500;
/** Lights that differ in these are never taken as one. */
const WAYS = SUNS | LINEAR | SHADOWLESS;
/** The share of three sides of its box that an emitter must shine from, to cast a single shadow. */
const FILLED = 0.4;
/** Nor may one of its emitters have over this many times the power of another. */
const UNLIKE = 4;

/** So few lamps with no radius are quicker to draw one by one than to sample as one. */
const FEW = 16;

interface Box {
  frame: readonly Vector[];
  middles: number[];
  halves: number[];
}

function boxAround(members: Member[], frame: readonly Vector[]): Box {
  const box: Box = { frame, middles: [], halves: [] };
  for (const axis of frame) {
    let [low, high] = [Infinity, -Infinity];
    for (const { hull } of members) {
      for (const point of hull) {
        const along = dot(point, axis);
        low = Math.min(low, along);
        high = Math.max(high, along);
      }
    }
    box.middles.push((low + high) / 2);
    box.halves.push((high - low) / 2);
  }
  return box;
}

function halfAreaOf({ halves: [a, b, c] }: Box): number {
  return 4 * (a * b + b * c + c * a);
}

/** Along the world's axes or those of the largest member, whichever is tighter. */
function fitBox(members: Member[]): Box {
  const { frame } = members.reduce((a, b) => (b.area > a.area ? b : a));
  const own = boxAround(members, frame);
  if (frame === WORLD_FRAME || members.length === 1) return own;
  const aligned = boxAround(members, WORLD_FRAME);
  return halfAreaOf(aligned) < halfAreaOf(own) ? aligned : own;
}

function sumOf(members: Member[], of: 'center' | 'axis' | 'power', weighted: boolean): Vector {
  const sum: [number, number, number] = [0, 0, 0];
  for (const member of members) for (let k = 0; k < 3; k++) sum[k] += member[of][k] * (weighted ? member.weight : 1);
  return sum;
}

/** As `clusters.deviations` holds them, by Cholesky's method with pivoting. */
function deviationsOf(members: Member[], center: Vector, weight: number): number[] {
  const covariance = new Float64Array(9);
  const addSquare = (offset: Vector, share: number): void => {
    for (let i = 0; i < 3; i++) for (let k = 0; k < 3; k++) covariance[3 * i + k] += share * offset[i] * offset[k];
  };
  let height = 0;
  for (const member of members) {
    const [offset, share] = [subtract(member.center, center), member.weight / weight];
    addSquare(offset, share);
    if (member.area === 0) continue;
    for (const corner of member.hull) addSquare(subtract(corner, member.center), share / 12);
    height += share * dot(member.axis, offset);
  }
  return [height, 0, 0].flatMap((last) => {
    const pivot = [0, 1, 2].reduce((a, b) => (covariance[4 * b] > covariance[4 * a] ? b : a));
    const most = covariance[4 * pivot];
    const deviation = scale(vectorAt(covariance, pivot), most > 0 ? 1 / Math.sqrt(most) : 0);
    addSquare(deviation, -1);
    return [...deviation, last];
  });
}

/** A faint emitter would get none of the samples that it shared with a strong one, though it may be all that a room has. */
function areAlike(members: Member[]): boolean {
  const powers = new Map<Vector, number>();
  for (const { anchor, weight } of members) powers.set(anchor, (powers.get(anchor) ?? 0) + weight);
  const [least, most] = [Math.min, Math.max].map((pick) => [...powers.values()].reduce((a, b) => pick(a, b)));
  return most <= UNLIKE * least;
}

function describe(clusters: Clusters, cluster: number, members: Member[]): void {
  const power = sumOf(members, 'power', false);
  const weight = power[0] + power[1] + power[2];
  const center = members.length === 1 ? members[0].center : scale(sumOf(members, 'center', true), 1 / weight);
  const mean = scale(sumOf(members, 'axis', true), 1 / weight);
  const axis = length(mean) > 1e-6 ? scale(mean, 1 / length(mean)) : members[0].axis;
  let [any, all, radius, spread, concentration] = [0, WAYS, 0, 0, 0];
  for (const member of members) {
    any |= member.kinds;
    all &= member.kinds;
    for (const point of member.hull) radius = Math.max(radius, length(subtract(point, center)));
    spread = Math.max(spread, member.spread + Math.acos(Math.max(-1, Math.min(1, dot(member.axis, axis)))));
    concentration += (member.weight / weight) ** 2 / member.area;
  }
  const box = fitBox(members);
  const unbroken =
    members.length === 1 || radius === 0 || (1 / concentration > FILLED * halfAreaOf(box) && areAlike(members));
  const unlike = any & SUNS || (any & WAYS) !== all || members.some(({ range }) => range);
  const few = radius > 0 && members.length <= FEW && members.every(({ hull }) => hull.length === 1);
  const apart = members.length > 1 && (unlike || few);
  clusters.ranges[cluster] = members.reduce((most, { range = Infinity }) => Math.max(most, range), 0);
  clusters.kinds[cluster] = any | (unbroken ? UNBROKEN : 0) | (apart ? APART : 0);
  const { body } = members[0];
  if (body && members.every((member) => member.body?.[0] === body[0])) clusters.bodies.set(body, 2 * cluster);
  clusters.centers.set([...center, radius], 4 * cluster);
  clusters.deviations.set(deviationsOf(members, center, weight), 12 * cluster);
  // A cone keeps a little room, which the kernel's cosines need.
  clusters.axes.set([...axis, Math.cos(Math.min(Math.PI, spread)) - (any & FACETS ? 0 : 1e-6)], 4 * cluster);
  clusters.powers.set([...power, length(mean)], 4 * cluster);
  const middle = box.frame.reduce((sum, one, k) => add(sum, scale(one, box.middles[k])), ORIGIN);
  clusters.boxes.set(middle, 16 * cluster);
  for (let i = 0; i < 9; i++) {
    const [k, component] = [i % 3, Math.floor(i / 3)];
    clusters.boxes[16 * cluster + 4 * (1 + component) + k] = box.frame[k][component] * box.halves[k];
  }
}

/** The middle and the width of the range of a key. */
function rangeOf(members: Member[], key: (member: Member) => number): [number, number] {
  let [low, high] = [Infinity, -Infinity];
  for (const member of members) {
    const value = key(member);
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return [(low + high) / 2, high - low];
}

/**
 * Two parts, across the middle of what varies most: first how lights behave, then which lamp or emitter they belong
 * to, and then where they are and how they face.
 */
function halve(members: Member[], radius: number): [Member[], Member[]] {
  const axes = [0, 1, 2];
  const tiers: ((member: Member) => number)[][] = [
    [({ kinds }) => kinds & WAYS, ({ range }) => (range ? 1 : 0)],
    axes.map((k) => (member) => member.anchor[k]),
    [({ kinds }) => kinds & RODS],
    axes.flatMap((k) => [(member: Member) => member.center[k], (member: Member) => 2 * radius * member.axis[k]]),
  ];
  for (const keys of tiers) {
    const ranges = keys.map((key) => rangeOf(members, key));
    const widest = ranges.reduce((best, [, width], i) => (width > ranges[best][1] ? i : best), 0);
    const halves: [Member[], Member[]] = [[], []];
    if (ranges[widest][1] > 0)
      for (const one of members) halves[Number(keys[widest](one) > ranges[widest][0])].push(one);
    if (halves[1].length > 0) return halves;
  }
  return [members.slice(0, members.length >> 1), members.slice(members.length >> 1)];
}

/** Builds the tree of lights over at least one member. */
export async function buildClusters({ arena, workers }: Kernel, all: Member[]): Promise<Clusters> {
  const count = 2 * all.length - 1;
  const clusters: Clusters = {
    kinds: arena.array(Int32Array, count),
    bodies: arena.array(Int32Array, 2 * count),
    children: arena.array(Int32Array, count),
    centers: arena.vectors(count),
    deviations: arena.vectors(3 * count),
    peaks: arena.array(Float32Array, count).fill(1),
    ranges: arena.array(Float32Array, count),
    boxes: arena.vectors(4 * count),
    axes: arena.vectors(count),
    powers: arena.vectors(count),
    shapes: arena.vectors(3 * all.length),
  };
  let [nextCluster, nextLeaf] = [1, 0];
  const pending = [{ cluster: 0, members: all }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { cluster, members } = next;
    if (members.length > LONG) await workers.breathe();
    describe(clusters, cluster, members);
    if (members.length === 1) {
      clusters.shapes.set(members[0].shape, 12 * nextLeaf);
      clusters.children[cluster] = ~nextLeaf++;
      continue;
    }
    const [first, second] = halve(members, clusters.centers[4 * cluster + 3]);
    clusters.children[cluster] = nextCluster;
    pending.push({ cluster: nextCluster + 1, members: second }, { cluster: nextCluster, members: first });
    nextCluster += 2;
  }
  const powerOf = (cluster: number): number => dot(vectorAt(clusters.powers, cluster, 4), [1, 1, 1]);
  for (let cluster = count - 1; cluster >= 0; cluster--) {
    if (clusters.kinds[cluster] & UNBROKEN) continue;
    const peaks = [0, 1]
      .map((i) => clusters.children[cluster] + i)
      .map((child) => clusters.peaks[child] * powerOf(child));
    clusters.peaks[cluster] = Math.max(...peaks) / powerOf(cluster);
  }
  return clusters;
}
