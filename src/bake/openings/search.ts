// Few of the tiles' rays have passed an opening, so more are sent around those until its whole shape is known.
import type { Arena } from '../../compute/arena.js';
import { BEYOND, type Data, jobs, KEY_LIGHTS, MAX_OPENINGS } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { vectorAt } from '../../model/geometry/vector.js';
import { totalOf } from '../../model/total.js';
import type { SampledScene } from '../atlas/texels.js';
import { allocateViews, evenAim, type Hits, type Toward } from '../matrix/hemisphere.js';
import { fitOpenings, isSure, type Opening, type Pinch, widen } from './boxes.js';

/** The tiles' rays, with their seed; and the layers in which any of them was dazzled. */
export type Search = SampledScene & Hits & Pick<Data, 'random'> & { glooms: Data['gloom'][] };

/** The most tiles that take part in a round, in each layer. */
const MAX_SEEKERS = 5000;
/** The search goes on while the openings' lengths grow by this factor in a round. */
const GROWTH = 1.25;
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

/** Room for a ray from each of these tiles, or from an even spread of the `most` of them. */
function allocateGlimpses(arena: Arena, from: Int32Array, most: number): Data['glimpses'] {
  const count = Math.min(most, from.length);
  const [tiles, texels] = [0, 1].map(() => arena.array(Int32Array, count));
  const [shares, glares] = [0, 1].map(() => arena.array(Float32Array, count));
  for (let i = 0; i < count; i++) tiles[i] = from[Math.floor((i * from.length) / count)];
  return { tiles, shares, glares, texels, directions: arena.vectors(count) };
}

function tilesWhere(count: number, holds: (tile: number) => unknown): Int32Array {
  const tiles = new Int32Array(count);
  let found = 0;
  for (let tile = 0; tile < count; tile++) if (holds(tile)) tiles[found++] = tile;
  return tiles.subarray(0, found);
}

/** Those that the brightest of some openings may matter to. */
function dimTiles({ ambient }: Data['gloom'], list: Opening[]): Int32Array {
  const most = Math.max(...list.map(({ glare }) => glare)) / BEYOND;
  return tilesWhere(ambient.length, (tile) => ambient[tile] < most);
}

/** Has `send` find the glimpses of some tiles in each layer, and fits boxes to where those are pinched. */
async function seek(
  kernel: Kernel,
  search: Search,
  tilesOf: (gloom: Data['gloom']) => Int32Array,
  send: (count: number, data: Search & Pick<Data, 'gloom' | 'glimpses'>) => Promise<void>,
): Promise<Opening[]> {
  const pinches: Pinch[] = [];
  for (const gloom of search.glooms) {
    await kernel.arena.scope(async () => {
      const tiles = tilesOf(gloom);
      const glimpses = allocateGlimpses(kernel.arena, tiles, MAX_SEEKERS);
      const count = glimpses.tiles.length;
      const points = kernel.arena.vectors(count);
      await send(count, { ...search, gloom, glimpses });
      await jobs.pinchRay(kernel, count, { ...search, glimpses, pinches: { points } });
      for (let i = 0; i < count; i++) {
        const [distance, glare] = [points[4 * i + 3], glimpses.glares[i]];
        const area = (search.patches.weights[glimpses.tiles[i]] * glimpses.shares[i] * tiles.length) / count;
        if (distance > 0) pinches.push({ point: vectorAt(points, i, 4), distance, area, glare });
      }
    });
  }
  return fitOpenings(pinches).slice(0, MAX_OPENINGS);
}

function allocateToward({ arena }: Kernel, { patches }: Search, list: Opening[]): Toward {
  return { openings: tabulateOpenings(arena, list), views: allocateViews(arena, patches.count) };
}

export async function searchOpenings(kernel: Kernel, search: Search): Promise<Opening[]> {
  let list = await seek(
    kernel,
    search,
    ({ dazzled }) => tilesWhere(dazzled.length, (tile) => dazzled[tile]),
    (count, data) => jobs.recallGlimpse(kernel, count, { ...data, ...evenAim(kernel.arena, search) }),
  );
  for (let round = 1, before = 0; list.length > 0 && round <= MAX_ROUNDS; round++) {
    const [wide, random] = [list.map(widen), { seed: ~(search.random.seed + round) }];
    list = await seek(
      kernel,
      search,
      (gloom) => dimTiles(gloom, wide),
      (count, data) => jobs.scoutOpenings(kernel, count, { ...data, ...allocateToward(kernel, search, wide), random }),
    );
    const length = totalOf(list.filter(isSure).map(({ axes }) => axes[0].half));
    if (length <= GROWTH * before) break;
    before = length;
  }
  return list.filter(isSure);
}

/** Every tile's views of some openings. */
export async function findViews(kernel: Kernel, search: Search, list: Opening[]): Promise<Toward> {
  const toward = allocateToward(kernel, search, list);
  for (const gloom of search.glooms) {
    await kernel.arena.scope(() => {
      const glimpses = allocateGlimpses(kernel.arena, dimTiles(gloom, list), Infinity);
      return jobs.scoutOpenings(kernel, glimpses.tiles.length, { ...search, ...toward, gloom, glimpses });
    });
  }
  return toward;
}
