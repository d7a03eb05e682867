// Sorts the points where rays were pinched by the opening, or the crack, that they belong to.
import { cross, length, subtract, type Vector } from '../../model/geometry/vector.js';
import { once } from '../../model/once.js';
import { rankOf } from '../../model/percentiles.js';

export interface Pinch {
  point: Vector;
  /** From the tile whose ray it was. */
  distance: number;
  /** The share of an opening's area that it stands for, in m². */
  area: number;
  /** Of what its ray met. */
  glare: number;
}

/** In radians, as their tiles see them: pinches this near each other are of one opening. */
const LINK = 0.12;
/** A crack runs within this share of its reach of a line, which is the best of so many tries, each on so many pinches. */
const CRACK = { width: 0.12, tries: 24, sample: 64 };
/** Pinches are sorted into a grid that wraps after so many cubes a side. */
const SIDE = 1024;
const LAST_KEY = SIDE ** 3 - 1;
/** What a cube's key changes by, to itself and to those around it. */
const AROUND = [-1, 0, 1].flatMap((x) => [-1, 0, 1].flatMap((y) => [-1, 0, 1].map((z) => keyOf([x, y, z]))));

function keyOf([x, y, z]: number[]): number {
  return (SIDE * (SIDE * x + y) + z) & LAST_KEY;
}

/** At most `count` of some items, evenly spaced. */
export function thin<Item>(items: ArrayLike<Item>, count: number): Item[] {
  const length = Math.min(count, items.length);
  return Array.from({ length }, (_, i) => items[Math.floor((i * items.length) / length)]);
}

export function reachOf(pinches: Pinch[]): number {
  return LINK * rankOf(pinches, 0.75, ({ distance }) => distance);
}

export function groupPinches(pinches: Pinch[]): Pinch[][] {
  const reach = reachOf(pinches);
  const cubeOf = ({ point }: Pinch): number => keyOf(point.map((value) => Math.floor(value / reach)));
  const waiting = new Map<number, Set<Pinch>>();
  for (const pinch of pinches) once(waiting, cubeOf(pinch), () => new Set()).add(pinch);
  const groups: Pinch[][] = [];
  for (const own of waiting.values()) {
    for (const first of own) {
      own.delete(first);
      const group = [first];
      for (const pinch of group) {
        const cube = cubeOf(pinch);
        for (const step of AROUND) {
          const near = waiting.get((cube + step) & LAST_KEY);
          if (!near?.size) continue;
          for (const other of near)
            if (length(subtract(other.point, pinch.point)) < reach && near.delete(other)) group.push(other);
        }
      }
      groups.push(group);
    }
  }
  return groups;
}

/** The most pinches that lie along one line. */
export function findCrack(group: Pinch[]): Pinch[] {
  const [sample, width] = [thin(group, CRACK.sample), CRACK.width * reachOf(group)];
  const lines = thin(sample, CRACK.tries).map((first, i) => {
    const start = first.point;
    const along = subtract(sample[(sample.indexOf(first) + 2 + (i % 7)) % sample.length].point, start);
    return ({ point }: Pinch): boolean => length(cross(subtract(point, start), along)) < width * length(along);
  });
  const counts = lines.map((holds) => sample.filter(holds).length);
  return group.filter(lines[counts.indexOf(Math.max(...counts))]);
}
