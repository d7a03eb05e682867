import type { Arena } from '../../compute/arena.js';
import { BARRIER, type Data, HOST_BATCH, jobs, UNJUDGED } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { allocateDictionary, collect } from './collect.js';
import { sumUp } from './groups.js';
import type { SizedSurvey, Survey } from './survey.js';

export type Barriers = Data['barriers'];

/** Past these many contacts or barriers, those of components under `SMALL` texels across are given up, the smallest first. */
const MANY_CONTACTS = 80_000;
const MANY_BARRIERS = 20_000;
const SMALL = 48;

/**
 * Clears the verdicts of the smallest things, if more than `most` contacts have this one. A heap of small things that
 * pass through each other would be cut to shreds, though none of them shuts in a room.
 */
function spareClutter({ sizes, verdicts }: Data['contacts'], verdict: number, most: number): void {
  if (verdicts.length <= most) return;
  const alike = new Float32Array(verdicts.length);
  let count = 0;
  for (let contact = 0; contact < verdicts.length; contact++)
    if (verdicts[contact] === verdict) alike[count++] = sizes[contact];
  if (count <= most) return;
  // Things of about one size go together, or copies of one would differ.
  const least = Math.min(SMALL, 1.5 * alike.subarray(0, count).sort()[count - most]);
  for (let contact = 0; contact < verdicts.length; contact++) if (sizes[contact] < least) verdicts[contact] = 0;
}

async function judgeContacts(kernel: Kernel, survey: SizedSurvey): Promise<Data['contacts']> {
  const { arena } = kernel;
  const { count } = survey.triangles;
  const found = await collect(kernel, 2 * count + 1000, async (list) => {
    const [faces, blockers, links] = [0, 1, 2].map(() => arena.uncleared(Int32Array, list.capacity));
    const [ends, sizes] = [8, 1].map((size) => arena.uncleared(Float32Array, size * list.capacity));
    const contacts = {
      ...list,
      hostCount: count,
      heads: arena.array(Int32Array, count),
      links,
      faces,
      blockers,
      ends,
      sizes,
    };
    await jobs.findContacts(kernel, Math.ceil(count / HOST_BATCH), { ...survey, contacts });
    return contacts;
  });
  const contacts = { ...found, verdicts: arena.array(Uint8Array, found.count[0]).fill(UNJUDGED) };
  spareClutter(contacts, UNJUDGED, MANY_CONTACTS);
  await jobs.judgeContact(kernel, contacts.count[0], { ...survey, contacts });
  spareClutter(contacts, BARRIER, MANY_BARRIERS);
  return contacts;
}

function allocateBarriers(arena: Arena, count: number): Barriers {
  const [hosts, bodies] = [0, 1].map(() => arena.array(Int32Array, count));
  return { count, hosts, bodies, ends: arena.vectors(2 * count), planes: arena.vectors(count) };
}

/** In the order of their hosts, whatever the threads. */
export function findBarriers(kernel: Kernel, survey: SizedSurvey): Promise<Barriers> {
  const { arena } = kernel;
  const { count } = survey.triangles;
  return arena.compact(async () => {
    const contacts = await judgeContacts(kernel, survey);
    const data = { ...survey, contacts, dictionary: allocateDictionary(kernel, 2 * contacts.count[0]) };
    await jobs.markBarrierEnds(kernel, contacts.count[0], data);
    const first = arena.array(Int32Array, count + 1);
    await jobs.listBarriers(kernel, count, {
      ...data,
      barriers: allocateBarriers(arena, 0),
      listing: { first, writing: 0 },
    });
    const barriers = allocateBarriers(arena, sumUp(first));
    await jobs.listBarriers(kernel, count, { ...data, barriers, listing: { first, writing: 1 } });
    return barriers;
  });
}

/** `survey` is of the scene as it is after the cuts. Each triangle that has a flank is marked in `flanked`. */
export function findFlanks(
  kernel: Kernel,
  survey: Survey,
  barriers: Barriers,
  flanked: Uint8Array,
): Promise<Data['flanks']> {
  const { arena } = kernel;
  const { count } = survey.triangles;
  return collect(kernel, barriers.count && 48 * barriers.count + 8 * count, async (list) => {
    const [sides, links] = [0, 1].map(() => arena.array(Int32Array, list.capacity));
    const flanks = { ...list, heads: arena.array(Int32Array, count), links, sides };
    await jobs.flankBarrier(kernel, barriers.count, { ...survey, barriers, flanks, charts: { flanked } });
    return flanks;
  });
}
