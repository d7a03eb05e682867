import { BARRIER, type Data, HARMLESS, jobs, UNJUDGED } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { add, scale, type Vector } from '../../model/geometry/vector.js';
import { collect } from './collect.js';
import { type Groups, groupBy } from './groups.js';

import type { SizedSurvey, Survey } from './survey.js';
import { GRID_SHIFT, keyOfCell } from './zones.js';

/** A line on a surface, along which something stands between two spaces. It is measured from the scene's origin. */
export interface Barrier {
  from: Vector;
  to: Vector;
  /** The triangle that it lies on, until that is cut, and its normal. */
  host: number;
  normal: Vector;
  unit: number;
  /** In metres. */
  texelSize: number;
}

/** For each triangle, the sides of barriers that it lies near: twice the barrier's number, plus 1 for its left. */
export type Flanks = Groups & { barriers: number };

/** In texels. */
const GAP = 2;

/**
 * The barriers, and the harmless contacts that end near one on the same surface. A chart could otherwise slip through
 * where a line of barriers is broken, as it is wherever something else covers it.
 */
function closeGaps({ triangles, density }: SizedSurvey, { faces, ends, verdicts }: Data['contacts']): number[] {
  const cellOf = (contact: number, end: number): number => {
    const [host, at] = [faces[contact] >> 1, 8 * contact + 4 * end];
    const indexOf = (axis: number): number =>
      Math.floor(ends[at + axis] / (GAP * density.texelSizes[host]) + GRID_SHIFT);
    return keyOfCell(indexOf(0) + 7919 * triangles.surface[host], indexOf(1), indexOf(2));
  };
  const cells = new Set<number>();
  verdicts.forEach((verdict, contact) => {
    if (verdict === BARRIER) cells.add(cellOf(contact, 0)).add(cellOf(contact, 1));
  });
  const chosen: number[] = [];
  verdicts.forEach((verdict, contact) => {
    const near = verdict === HARMLESS && (cells.has(cellOf(contact, 0)) || cells.has(cellOf(contact, 1)));
    if (near || verdict === BARRIER) chosen.push(contact);
  });
  return chosen;
}

/** Past these many contacts or barriers, those of components under `SMALL` texels across are given up, the smallest first. */
const MANY_CONTACTS = 80_000;
const MANY_BARRIERS = 20_000;
const SMALL = 48;

/**
 * Clears the verdicts of the smallest things, if more than `most` contacts have this one. A heap of small things that
 * pass through each other would be cut to shreds, though none of them shuts in a room.
 */
function spareClutter(
  { components, density }: SizedSurvey,
  { faces, blockers, verdicts }: Data['contacts'],
  verdict: number,
  most: number,
): void {
  const { boxes, ofTriangle } = components;
  const widthOf = (triangle: number): number => {
    const at = 8 * ofTriangle[triangle];
    return Math.max(boxes[at + 4] - boxes[at], boxes[at + 5] - boxes[at + 1], boxes[at + 6] - boxes[at + 2]);
  };
  const sizeOf = (contact: number): number =>
    Math.min(widthOf(blockers[contact]), widthOf(faces[contact] >> 1)) / density.texelSizes[faces[contact] >> 1];
  const count = verdicts.reduce((sum, one) => sum + Number(one === verdict), 0);
  if (count <= most) return;
  const sizes = new Float64Array(verdicts.length).map((_, contact) =>
    verdicts[contact] === verdict ? sizeOf(contact) : 0,
  );
  // Things of about one size go together, or copies of one would differ.
  const least = Math.min(SMALL, 1.5 * sizes.sort()[sizes.length - most]);
  for (let contact = 0; contact < verdicts.length; contact++) if (sizeOf(contact) < least) verdicts[contact] = 0;
}

/** In an order that does not depend on the threads. */
export function findBarriers(kernel: Kernel, survey: SizedSurvey): Promise<Barrier[]> {
  const { arena } = kernel;
  const { count, planes, surface } = survey.triangles;
  return arena.scope(async () => {
    const contacts = await collect(kernel, 2 * count + 1000, async (list) => {
      const { capacity } = list;
      const [faces, blockers] = [arena.array(Int32Array, capacity), arena.array(Int32Array, capacity)];
      const room = { ...list, faces, blockers, ends: arena.vectors(2 * capacity) };
      await jobs.findContacts(kernel, count, { ...survey, contacts: room });
      return room;
    });
    const verdicts = arena.array(Uint8Array, contacts.count[0]).fill(UNJUDGED);
    spareClutter(survey, { ...contacts, verdicts }, UNJUDGED, MANY_CONTACTS);
    await jobs.judgeContact(kernel, verdicts.length, { ...survey, contacts: { ...contacts, verdicts } });
    const { faces, blockers, ends } = contacts;
    spareClutter(survey, { ...contacts, verdicts }, BARRIER, MANY_BARRIERS);
    const chosen = closeGaps(survey, { ...contacts, verdicts });
    // One thread finds all of a host's contacts, so their own order is fixed.
    chosen.sort((a, b) => faces[a] - faces[b] || blockers[a] - blockers[b] || a - b);
    return chosen.map((contact) => {
      const host = faces[contact] >> 1;
      const normal: Vector = [planes[4 * host], planes[4 * host + 1], planes[4 * host + 2]];
      const lowered = (at: number): Vector =>
        add([ends[at], ends[at + 1], ends[at + 2]], scale(normal, faces[contact] & 1 ? ends[at + 3] : -ends[at + 3]));
      const [unit, texelSize] = [survey.units.ofSurface[surface[host]], survey.density.texelSizes[host]];
      return { from: lowered(8 * contact), to: lowered(8 * contact + 4), host, normal, unit, texelSize };
    });
  });
}

/** `survey` is of the scene as it is after the cuts. */
export async function findFlanks(kernel: Kernel, survey: Survey, list: readonly Barrier[]): Promise<Flanks> {
  const { arena } = kernel;
  const barriers = {
    ends: arena.vectors(2 * list.length),
    planes: arena.vectors(list.length),
    units: arena.array(Int32Array, list.length),
  };
  list.forEach(({ from, to, normal, texelSize, unit }, i) => {
    for (let axis = 0; axis < 3; axis++) {
      barriers.ends[8 * i + axis] = from[axis];
      barriers.ends[8 * i + 4 + axis] = to[axis];
      barriers.planes[4 * i + axis] = normal[axis];
    }
    barriers.planes[4 * i + 3] = texelSize;
    barriers.units[i] = unit;
  });
  const flanks = await collect(kernel, 48 * list.length + 8 * survey.triangles.count, async (room) => {
    const [triangles, sides] = [arena.array(Int32Array, room.capacity), arena.array(Int32Array, room.capacity)];
    await jobs.flankBarrier(kernel, list.length, { ...survey, barriers, flanks: { ...room, triangles, sides } });
    return { triangles: triangles.subarray(0, room.count[0]), sides };
  });
  const { first, members } = groupBy(arena, flanks.triangles, survey.triangles.count);
  for (let at = 0; at < members.length; at++) members[at] = flanks.sides[members[at]];
  return { first, members, barriers: list.length };
}
