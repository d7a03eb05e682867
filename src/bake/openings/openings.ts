import type { Arena } from '../../compute/arena.js';
import { type Data, jobs, KEY_LIGHTS, MAX_OPENINGS, VIEWS } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { vectorAt } from '../../model/geometry/vector.js';
import { totalOf } from '../../model/total.js';
import type { SampledScene } from '../atlas/texels.js';
import type { Layer } from '../lights/layers.js';
import type { FormFactors } from '../matrix/form-factors.js';
import {
  allocateHits,
  allocateRowIndex,
  allocateViews,
  evenAim,
  type Hits,
  type Toward,
} from '../matrix/hemisphere.js';
import { fitOpenings, isSure, type Opening, widen } from './boxes.js';

/** The small openings that the sky comes through, and the tiles' views of them. */
export interface Openings extends Toward {
  /** The tiles' rays anew, with some toward those. They measure the sky far better, but are no whole counts. */
  hits: Hits;
}

type SolvedLayer = Layer & Omit<Data['daylight'], 'sky'>;

/** The most tiles that look for openings. */
const MAX_SEEKERS = 3000;
/** Openings are not worth solving again for unless they give as much as all the light of this many tiles. */
const LEAST_TILES = 8;
/** The search goes on while the openings' lengths grow by this factor in a round. */
const SEARCH = { growth: 1.25, rounds: 5 };

async function measureGloom(
  kernel: Kernel,
  assembly: FormFactors,
  layers: readonly SolvedLayer[],
): Promise<Data['gloom']> {
  const [ambient, glare] = [0, 1].map(() => kernel.arena.array(Float32Array, assembly.matrix.size));
  const gloom = { ambient: ambient.fill(1), glare };
  for (const { shown, hidden, ...light } of layers) {
    const daylight = { ...light, sky: (3 * (totalOf(shown.sky) + totalOf(hidden.sky))) / shown.sky.length };
    if (daylight.sky > 0) await jobs.measureGloom(kernel, ambient.length, { assembly, daylight, gloom });
  }
  return gloom;
}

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
    points: arena.copy(Float32Array, points.flat()),
  };
}

/** Room for a ray from each of these tiles, or from an even spread of the `most` of them. */
function allocateEscapes(arena: Arena, tiles: number[], most = tiles.length): Data['escapes'] {
  const count = Math.min(most, tiles.length);
  return {
    tiles: arena.copy(
      Int32Array,
      Array.from({ length: count }, (_, i) => tiles[Math.floor((i * tiles.length) / count)]),
    ),
    shares: arena.array(Float32Array, count),
    texels: arena.array(Int32Array, count),
    directions: arena.vectors(count),
  };
}

/** Sends rays from some tiles by a job of `scouts.kernel.ts`, and fits boxes to where they are pinched. */
function seek(
  kernel: Kernel,
  scene: SampledScene & Hits & Pick<Data, 'random'>,
  tiles: number[],
  send: (escapes: Data['escapes']) => Promise<unknown>,
): Promise<Opening[]> {
  return kernel.arena.scope(async () => {
    const escapes = allocateEscapes(kernel.arena, tiles, MAX_SEEKERS);
    const points = kernel.arena.vectors(escapes.tiles.length);
    await send(escapes);
    await jobs.pinchRay(kernel, escapes.tiles.length, { ...scene, escapes, pinches: { points } });
    const pinches = [...escapes.tiles].flatMap((tile, i) => {
      const area = (scene.patches.weights[tile] * escapes.shares[i] * tiles.length) / escapes.tiles.length;
      return points[4 * i + 3] > 0 ? { point: vectorAt(points, i, 4), distance: points[4 * i + 3], area } : [];
    });
    return fitOpenings(pinches).slice(0, MAX_OPENINGS);
  });
}

/** The tiles' rays, with twice as many anew for those that have a view. */
async function reshoot(kernel: Kernel, sampled: SampledScene, hits: Hits, toward: Toward, seed: number): Promise<Hits> {
  const { starts, ends } = hits.rows;
  const rays = ends.map(
    (_, tile) => (starts[tile + 1] - starts[tile]) * (toward.views.shares[VIEWS * tile] > 0 ? 2 : 1),
  );
  const again = allocateHits(kernel.arena, sampled, hits, rays);
  await kernel.arena.scope(() => {
    const aim = { ...evenAim(kernel.arena, hits), ...toward, rowIndex: allocateRowIndex(kernel, hits.targets) };
    return jobs.reshootTile(kernel, rays.length, { ...sampled, ...again, ...aim, hits: hits.rows, random: { seed } });
  });
  return again;
}

/**
 * Gives nothing unless some tiles are so dim that the sky, through a small opening, matters to them. Few of their rays
 * have passed one, so more are sent around those until its whole shape is known. `seed` is that of the tiles' rays.
 */
export async function findOpenings(
  kernel: Kernel,
  sampled: SampledScene,
  formFactors: FormFactors,
  layers: readonly SolvedLayer[],
  seed: number,
): Promise<Openings | undefined> {
  const { arena } = kernel;
  const { hits } = formFactors;
  const { patches } = hits;
  const gloom = await measureGloom(kernel, formFactors, layers);
  const gloomy: number[] = [];
  for (let tile = 0; tile < patches.count; tile++) if (gloom.ambient[tile] < 1) gloomy.push(tile);
  const scene = { ...sampled, ...hits, assembly: formFactors, gloom, random: { seed } };
  const scout = async (list: Opening[], escapes: Data['escapes'], round: number): Promise<Toward> => {
    const found = { openings: tabulateOpenings(arena, list), views: allocateViews(arena, patches.count) };
    await jobs.scoutOpenings(kernel, escapes.tiles.length, {
      ...scene,
      ...found,
      escapes,
      random: { seed: ~(seed + round) },
    });
    return found;
  };
  const lucky = gloomy.filter((tile) => formFactors.frontShares[tile] + formFactors.backShares[tile] < 1);
  let list = await seek(kernel, scene, lucky, (escapes) =>
    jobs.recallEscape(kernel, escapes.tiles.length, { ...scene, ...evenAim(arena, hits), escapes }),
  );
  const lengthOf = (): number => totalOf(list.filter(isSure).map(({ axes }) => axes[0].half));
  for (let round = 1, before = 0; list.length > 0 && round <= SEARCH.rounds; round++) {
    list = await seek(kernel, scene, gloomy, (escapes) => scout(list.map(widen), escapes, round));
    if (lengthOf() <= SEARCH.growth * before) break;
    before = lengthOf();
  }
  if (!list.some(isSure)) return undefined;
  const found = await scout(list.filter(isSure), allocateEscapes(arena, gloomy), 0);
  if (totalOf(found.views.shares) < LEAST_TILES) return undefined;
  return { ...found, hits: await reshoot(kernel, sampled, hits, found, ~seed) };
}
