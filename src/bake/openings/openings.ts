import type { Arena } from '../../compute/arena.js';
import { type Data, jobs, KEY_LIGHTS, MAX_OPENINGS, MOST_AMBIENT, MOST_SKY, VIEWS } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { vectorAt } from '../../model/geometry/vector.js';
import { totalOf } from '../../model/total.js';
import type { SampledScene } from '../atlas/texels.js';
import type { Layer } from '../lights/layers.js';
import { type Aim, allocateHits, allocateViews, evenAim, type Hits, readHits, shoot } from '../matrix/hemisphere.js';
import { fitOpenings, type Opening, type Pinch } from './boxes.js';

/** The small openings that the sky comes through, and the tiles' views of them. */
export interface Openings extends Pick<Aim, 'openings' | 'views'> {
  /** The tiles' rays anew, with some toward those. They measure the sky far better, but are no whole counts. */
  hits: Hits;
}

type SolvedLayer = Layer & Omit<Data['daylight'], 'sky'>;

/** About the most rays that are probed for a pinch. */
const MAX_PINCHES = 4000;

async function measureGloom(
  kernel: Kernel,
  { patches, rows }: Hits,
  layers: readonly SolvedLayer[],
): Promise<Data['gloom']> {
  const [ambient, skyShares] = [0, 1].map(() => kernel.arena.array(Float32Array, patches.count));
  const gloom = { ambient: ambient.fill(1), skyShares };
  for (const { shown, hidden, ...light } of layers) {
    const sky = (3 * (totalOf(shown.sky) + totalOf(hidden.sky))) / shown.sky.length;
    if (sky > 0) await jobs.measureGloom(kernel, patches.count, { patches, rows, daylight: { ...light, sky }, gloom });
  }
  return gloom;
}

async function findPinches(
  kernel: Kernel,
  sampled: SampledScene,
  hits: Hits,
  gloom: Data['gloom'],
  seed: number,
): Promise<Pinch[]> {
  const { count, weights } = hits.patches;
  const { ambient, skyShares } = gloom;
  let asked = 0;
  for (let tile = 0; tile < count; tile++)
    if (ambient[tile] < MOST_AMBIENT && skyShares[tile] > 0 && skyShares[tile] < MOST_SKY) asked++;
  if (asked === 0) return [];
  const stride = Math.ceil(asked / MAX_PINCHES);
  const items = Math.ceil(count / stride);
  const points = kernel.arena.vectors(items);
  const data = { ...sampled, ...hits, ...evenAim(kernel.arena, hits), gloom, random: { seed } };
  await jobs.pinchRay(kernel, items, { ...data, pinches: { stride, points } });
  const pinches: Pinch[] = [];
  for (let item = 0, tile = 0; item < items; item++, tile += stride) {
    const distance = points[4 * item + 3];
    if (distance > 0)
      pinches.push({ point: vectorAt(points, item, 4), distance, area: stride * weights[tile] * skyShares[tile] });
  }
  return pinches;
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

/** Gives nothing unless some tiles are so dim that the sky, through a small opening, matters to them. `seed` is that of `hits`. */
export async function findOpenings(
  kernel: Kernel,
  sampled: SampledScene,
  hits: Hits,
  layers: readonly SolvedLayer[],
  seed: number,
): Promise<Openings | undefined> {
  const { arena } = kernel;
  const { patches, rows } = hits;
  const gloom = await measureGloom(kernel, hits, layers);
  const list = fitOpenings(await findPinches(kernel, sampled, hits, gloom, seed)).slice(0, MAX_OPENINGS);
  if (list.length === 0) return undefined;
  const found = { openings: tabulateOpenings(arena, list), views: allocateViews(arena, patches.count) };
  await jobs.scoutOpenings(kernel, patches.count, { ...sampled, ...hits, ...found, gloom, random: { seed: ~seed } });
  const rays = rows.ends.map(
    (_, tile) => (rows.starts[tile + 1] - rows.starts[tile]) * (found.views.shares[VIEWS * tile] > 0 ? 2 : 1),
  );
  const again = allocateHits(arena, sampled, hits, rays);
  await shoot(kernel, sampled, again, { ...evenAim(arena, hits), ...found }, ~(seed + 1));
  return { ...found, hits: await readHits(again) };
}
