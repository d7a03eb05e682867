import { type Data, jobs, SEEN_TILES } from '../../compute/boundary.js';
import type { Device } from '../../compute/device.js';
import type { Kernel } from '../../compute/kernel.js';
import { sharedArray, sharedCopy, triples } from '../../compute/shared.js';
import { EFFORTS } from '../../model/effort.js';
import { eachAxis, ORIGIN, subtract, type Vector } from '../../model/geometry/vector.js';
import {
  COEFFICIENTS,
  DISTANCE_UNIT,
  isLeftOut,
  type ProbeGrid,
  type Probes,
  placeInGrid,
  probeCount,
  spacingOf,
  stepOf,
  WALL_BYTES,
} from '../../model/probes.js';
import type { Settings } from '../../model/settings.js';
import type { SampledScene } from '../atlas/texels.js';
import { surfacesOf } from '../lights/emitters.js';
import { allocateViews, noOpenings, type Toward } from '../matrix/hemisphere.js';
import { type Finished, sceneryOf } from './scenery.js';

/** In multiples of a cell's rays: for each probe, at least and at most, and for all of them. */
const RAYS = { least: 0.75, most: 12, all: 6000 };
/** Even a draft's probes get these, since nothing smooths them. */
const LEAST_RAYS = 128;

/** Places the probes of some grids, and finds each layer's light at them. */
export async function bakeLightProbes(
  kernel: Kernel,
  finished: Finished,
  grids: ProbeGrid[],
  settings: Settings,
): Promise<{ probes: Probes; layers: Float32Array[] }> {
  const placed = await placeProbes(kernel, finished.sampled, grids);
  const moves = sharedArray(Int8Array, 3 * probeCount(...grids));
  for (let i = 0; i < moves.length; i++) {
    const at = 4 * Math.floor(i / 3);
    const spacing = placed.grids[12 * placed.points[at + 3] + 11];
    moves[i] = Math.round((DISTANCE_UNIT * (placed.places[at + (i % 3)] - placed.points[at + (i % 3)])) / spacing);
  }
  const suns = finished.layers.flatMap(({ shown }) => shown.lamps.filter((lamp) => lamp.kind === 'sun'));
  const [strongest] = suns.sort((a, b) => Math.max(...b.irradiance) - Math.max(...a.irradiance));
  const sun = strongest ? subtract(ORIGIN, strongest.direction) : ORIGIN;
  const probes = { grids, sun, moves, walls: sharedCopy(Int8Array, placed.walls) };
  const standing = { probes: placed, ...(await surveyProbes(kernel, finished, placed)) };
  const layers: Float32Array[] = [];
  for (const index of finished.layers.keys()) {
    const light = await kernel.arena.scope(() => lightProbes(kernel, finished, index, standing, sun, settings));
    layers.push(fillLeftOut(probes, light));
  }
  return { probes, layers };
}

async function placeProbes(kernel: Kernel, sampled: SampledScene, grids: ProbeGrid[]): Promise<Data['probes']> {
  const { arena } = kernel;
  const count = probeCount(...grids);
  const probes = {
    points: arena.vectors(count),
    grids: arena.vectors(3 * grids.length),
    places: arena.vectors(count),
    walls: arena.array(Uint8Array, WALL_BYTES * count),
  };
  let probe = 0;
  for (const [index, grid] of grids.entries()) {
    const [min, max] = [grid.min, grid.max].map((corner) => subtract(corner, sampled.triangles.origin));
    const step = stepOf(grid);
    probes.grids.set([...min, 0, ...max, 0, ...step, spacingOf(grid)], 12 * index);
    for (let i = 0, end = probeCount(grid); i < end; i++) {
      const place = placeInGrid(grid, i);
      probes.points.set([...eachAxis((k) => min[k] + place[k] * step[k]), index], 4 * probe++);
    }
  }
  await jobs.placeProbe(kernel, count, { ...sampled, probes });
  return probes;
}

/** The tiles that each probe sees, and its views of their openings. */
async function surveyProbes(
  kernel: Kernel,
  { sampled, tiles, bounces: { openings, bright } }: Finished,
  probes: Data['probes'],
): Promise<Pick<Data, 'surroundings'> & Toward> {
  const { arena } = kernel;
  const count = probes.points.length / 4;
  const surroundings = { tiles: arena.array(Int32Array, openings || bright ? SEEN_TILES * count : 0) };
  if (openings || bright)
    await jobs.surveyProbe(kernel, count, { ...sampled, patches: tiles, probes, surroundings, random: { seed: 0 } });
  if (!openings) return { surroundings, ...noOpenings(arena) };
  const views = allocateViews(arena, count);
  await jobs.inheritProbeViews(kernel, count, { surroundings, tileViews: openings.views, views });
  return { surroundings, openings: openings.openings, views };
}

async function lightProbes(
  kernel: Kernel,
  finished: Finished,
  index: number,
  { probes, ...surveyed }: Pick<Data, 'probes' | 'surroundings'> & Toward,
  sun: Vector,
  { quality, seed, indirect }: Settings,
): Promise<Float32Array> {
  const { arena } = kernel;
  const { sampled, sky, bounces } = finished;
  const [{ shown, lights }, scouted] = [finished.layers[index], finished.scouted[index]];
  const count = probes.points.length / 4;
  const standing = probes.places.filter((radius, i) => i % 4 === 3 && radius >= 0).length;
  const share = Math.max(RAYS.least, Math.min(RAYS.most, RAYS.all / standing));
  const rays = Math.max(LEAST_RAYS, Math.round(EFFORTS[quality].cellRays * share));
  const harmonics = {
    coefficients: arena.vectors(COEFFICIENTS * count),
    sun: arena.copy(Float32Array, [...sun, 0]),
    rays,
    samples: Math.max(LEAST_RAYS, rays >> 2),
  };
  const data = { ...sampled, probes, ...surveyed, harmonics, random: { seed } };

  // Rays bring what lamps and virtual lights do not, and nothing that an engine will add.
  const scenery = { ...sceneryOf(arena, finished, index), reflects: Number(indirect) };
  for (const surface of surfacesOf(sampled, shown.emitters)) scenery.glows[surface] = 0;
  scenery.sky.set(shown.sky);
  if (scouted && bounces.bright) scenery.nearRadii = bounces.bright.nearRadii;
  const tracing = { ...data, scenery, sky };
  const addLights = async (): Promise<void> => {
    if (lights) await jobs.addProbeLamps(kernel, count, { ...data, ...lights });
    if (scouted) await jobs.addProbeVirtualLights(kernel, count, { ...data, ...scouted });
    if (bounces.openings) await jobs.addProbeOpenings(kernel, count, tracing);
  };
  const [traced] = await Promise.all([kernel.device && traceProbes(kernel.device, tracing), addLights()]);
  if (traced) for (const [i, value] of traced.entries()) harmonics.coefficients[i] += value;
  else await jobs.addProbeRays(kernel, count, tracing);
  return triples(harmonics.coefficients);
}

/** The coefficients that `addProbeRays` would add. */
async function traceProbes(device: Device, data: Pick<Data, 'probes' | 'harmonics'>): Promise<Float32Array> {
  const { probes, harmonics } = data;
  const starts = new Int32Array(probes.places.length / 4 + 1);
  for (let i = 1; i < starts.length; i++)
    starts[i] = starts[i - 1] + (probes.places[4 * i - 1] < 0 ? 0 : harmonics.rays);
  const coefficients = new Float32Array(harmonics.coefficients.length);
  await (await device.trace('probe-rays', { ...data, harmonics: { coefficients } }, { starts })).read();
  return coefficients;
}

/** Gives the probes that are left out the light of the nearest others, so that nothing turns black within a solid. */
function fillLeftOut(probes: Probes, light: Float32Array): Float32Array {
  const size = 3 * COEFFICIENTS;
  let first = 0;
  for (const grid of probes.grids) {
    const { counts } = grid;
    const isLit = Array.from({ length: probeCount(grid) }, (_, i) => !isLeftOut(probes, first + i));
    const queue = [...isLit.keys()].filter((i) => isLit[i]);
    for (const from of queue) {
      for (const [k, stride] of [1, counts[0], counts[0] * counts[1]].entries()) {
        const along = Math.floor(from / stride) % counts[k];
        for (const to of [along > 0 ? from - stride : from, along < counts[k] - 1 ? from + stride : from]) {
          if (isLit[to]) continue;
          isLit[to] = true;
          light.copyWithin(size * (first + to), size * (first + from), size * (first + from + 1));
          queue.push(to);
        }
      }
    }
    first += isLit.length;
  }
  return light;
}
