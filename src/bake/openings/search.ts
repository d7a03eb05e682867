// Few of the tiles' rays have passed an opening, so more are sent around those until its whole shape is known.
import type { Arena } from '../../compute/arena.js';
import { BEYOND, type Data, jobs, KEY_LIGHTS, MAX_OPENINGS } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { totalOf } from '../../model/total.js';
import { placesBetween } from '../atlas/sums.js';
import { allocateViews, type Toward } from '../matrix/hemisphere.js';
import { fitOpenings, isSure, type Opening, remember, widen } from './boxes.js';
import { allocateGlimpses, prospect, type Search, seek } from './glimpses.js';
import type { Pinch } from './pinches.js';

/** The search goes on while the openings' lengths grow by this factor in a round, or it finds too few pinches to tell. */
const GROWTH = 1.05;
const TELLING = 100;
const MAX_ROUNDS = 5;

function tabulateOpenings(arena: Arena, list: Opening[]): Data['openings'] {
  const boxes = list.flatMap(({ center, area, axes }) => [
    ...center,
    area,
    ...axes.flatMap(({ direction, half }) => [...direction.map((part) => part / half), half]),
  ]);
  const points = list.flatMap(({ pinches }) =>
    Array.from({ length: KEY_LIGHTS }, (_, i) => [
      ...pinches[Math.floor(((i + 0.5) * pinches.length) / KEY_LIGHTS)].point,
      0,
    ]),
  );
  return {
    count: list.length,
    boxes: arena.copy(Float32Array, boxes),
    glares: arena.copy(
      Float32Array,
      list.map(({ glare }) => glare),
    ),
    points: arena.copy(Float32Array, points.flat()),
  };
}

/** Those that the brightest of some openings may matter to. */
function dimTiles({ ambient }: Data['gloom'], list: Opening[]): Int32Array {
  const most = Math.max(...list.map(({ glare }) => glare)) / BEYOND;
  return placesBetween(ambient, -Infinity, most);
}

function allocateToward({ arena }: Kernel, { patches }: Search, list: Opening[]): Toward {
  return { openings: tabulateOpenings(arena, list), views: allocateViews(arena, patches.count) };
}

/** The pinches of rays around some openings, in every layer. */
async function scoutAround(kernel: Kernel, search: Search, list: Opening[], round: number): Promise<Pinch[]> {
  const [wide, random] = [list.map(widen), { seed: ~(search.random.seed + round) }];
  const pinches: Pinch[][] = [];
  for (const gloom of search.glooms) {
    const send = (count: number, glimpses: Data['glimpses']): Promise<void> =>
      jobs.scoutOpenings(kernel, count, {
        ...search,
        ...allocateToward(kernel, search, wide),
        gloom,
        glimpses,
        random,
      });
    pinches.push(await seek(kernel, search, { tiles: dimTiles(gloom, wide), openings: wide.length }, send));
  }
  return pinches.flat();
}

export async function searchOpenings(kernel: Kernel, search: Search): Promise<Opening[]> {
  let pinches: Pinch[] = [];
  for (const gloom of search.glooms) pinches = pinches.concat(await prospect(kernel, search, gloom));
  let list = fitOpenings(pinches).slice(0, MAX_OPENINGS);
  for (let round = 1, before = 0; list.length > 0 && round <= MAX_ROUNDS; round++) {
    const found = await scoutAround(kernel, search, list, round);
    // A round may miss what an earlier one found.
    list = fitOpenings(found.concat(list.flatMap(remember))).slice(0, MAX_OPENINGS);
    const length = totalOf(list.filter(isSure).map(({ axes }) => axes[0].half));
    if (length <= GROWTH * before && (length === 0 || found.length >= TELLING)) break;
    before = length;
  }
  return list.filter(isSure);
}

/** Every tile's views of some openings. */
export async function findViews(kernel: Kernel, search: Search, list: Opening[]): Promise<Toward> {
  const toward = allocateToward(kernel, search, list);
  for (const gloom of search.glooms) {
    await kernel.arena.scope(() => {
      const glimpses = allocateGlimpses(kernel.arena, dimTiles(gloom, list), Infinity, list.length);
      return jobs.scoutOpenings(kernel, glimpses.tiles.length, { ...search, ...toward, gloom, glimpses });
    });
  }
  return toward;
}
