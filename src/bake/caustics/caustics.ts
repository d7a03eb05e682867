import { BIN_SUMS, type Data, jobs, LEVELS, RINGS } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { allocateTree, buildTree, type Tree } from '../../compute/rays/bvh.js';
import { addTo } from '../../compute/shared.js';
import type { Sampling } from '../../model/effort.js';
import { percentilesOf } from '../../model/percentiles.js';
import { average, type Patches } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import type { LitLayer } from '../lights/direct-light.js';
import { type SourceRuns, tabulateBounces, tabulateSources } from '../photons/sources.js';
import { findCasters, hasCasters } from './casters.js';
import { planVolleys } from './volleys.js';

/** Light that mirrors and lenses have turned on its way to the texels. */
export type Caustics = Data['caustics'];

/** The budget of rays is for a scene of this many texels, and goes by the square root of that count. */
const TEXELS = 100_000;
/** No scene counts as less than this share of that. */
const SMALLEST = 0.4;
/** The light of bright tiles has no sharp edges, so it gets no more than this share of the budget; and no less than this. */
const BOUNCED = { most: 0.4, least: 0.04 };

/** Within those bounds, it goes by how much of their light the tiles that see virtual lights have from them. */
function bouncedShare({ shares }: Data['scouts']): number {
  const typical = percentilesOf(shares.filter((_, i) => i % 4 === 0))(0.75);
  return Math.max(BOUNCED.least, Math.min(BOUNCED.most, typical));
}

async function placeDiscs(kernel: Kernel, sampled: SampledScene): Promise<{ discs: Data['discs']; tree: Tree }> {
  const { charts, texels, density } = sampled;
  const count = charts.total - charts.count;
  const texelSize = density.texelSizes.reduce((a, b) => Math.min(a, b));
  // Many sensors have smaller discs, so that no photon crosses more than a few.
  const mostRadius = Math.min(texelSize * 2 ** (RINGS - 3), texelSize * Math.sqrt(texels.count / count));
  const radii = kernel.arena.array(Float32Array, count);
  const discs = { count, firstTexel: charts.firstTexel[charts.count], leastRadius: texelSize / 4, mostRadius, radii };
  const tree = allocateTree(kernel.arena, count);
  if (count > 0) {
    await jobs.clearDisc(kernel, count, { ...sampled, discs, tree });
    await buildTree(kernel, tree);
  }
  return { discs, tree };
}

/** Makes the texels' photons into `caustics`. */
async function sift(kernel: Kernel, data: SampledScene & Pick<Data, 'catches' | 'caustics'>): Promise<void> {
  const { arena } = kernel;
  const { texels, blocks } = data;
  let [fine, between, coarse] = [0, 1, 2].map(() => arena.vectors(texels.count));
  const [reaches, roughness] = [arena.array(Uint8Array, 4 * texels.count), arena.vectors(blocks.count)];
  const run = (job: 'weighPhotons' | 'blurPhotons' | 'keepDetail', given: Partial<Data['sifting']>): Promise<void> =>
    jobs[job](kernel, blocks.count, {
      ...data,
      sifting: { fine, coarse, level: 0, axis: 0, reaches, roughness, ...given },
    });
  await run('weighPhotons', {});
  for (let level = 0; level < LEVELS; level++) {
    await run('blurPhotons', { level, coarse: between });
    await run('blurPhotons', { level, fine: between, axis: 1 });
    await run('keepDetail', { level });
    [fine, coarse] = [coarse, fine];
  }
  await jobs.finishCaustics(kernel, data.charts.count, { ...data, sifting: { fine } });
}

/** Follows photons from the sources through the casters, and adds what they bring to `texels`. */
async function castCaustics(
  kernel: Kernel,
  sampled: SampledScene,
  tabulate: () => SourceRuns,
  texels: Float32Array,
  { budget, seed }: { budget: number; seed: number },
): Promise<Caustics> {
  const { arena } = kernel;
  const { charts, blocks } = sampled;
  const caustics = { irradiance: arena.vectors(sampled.texels.count), counts: arena.array(Int32Array, charts.total) };
  await arena.scope(async () => {
    const aimed = { ...sampled, sources: tabulate(), casters: findCasters(arena, sampled), random: { seed } };
    if (aimed.sources.count * aimed.casters.count === 0) return;
    const { volleys, unit } = await planVolleys(
      kernel,
      aimed,
      budget * Math.sqrt(Math.max(SMALLEST, sampled.texels.count / TEXELS)),
    );
    if (unit === 0) return;
    const { discs, tree } = await placeDiscs(kernel, sampled);
    const sums = arena.array(Float64Array, BIN_SUMS * (discs.firstTexel + RINGS * discs.count));
    const data = { ...aimed, volleys, discs, tree, catches: { unit, sums }, caustics };
    await jobs.shootField(kernel, volleys.strata.length, data);
    await jobs.readDisc(kernel, discs.count, data);
    await sift(kernel, data);
    await jobs.addCaustics(kernel, blocks.count, { ...data, lighting: { texels } });
  });
  return caustics;
}

/**
 * Adds to each layer's direct light what mirrors and lenses make of it. No engine draws that, so a light with
 * `direct="false"` has it baked too. A light that ignores occluders meets neither.
 */
export async function addCaustics(
  kernel: Kernel,
  sampled: SampledScene,
  tiles: Patches,
  layers: LitLayer[],
  { effort, seed }: Sampling,
): Promise<LitLayer[]> {
  if (!hasCasters(sampled)) return layers;
  const lit: LitLayer[] = [];
  for (const layer of layers) {
    const { shown, hidden } = layer;
    const lamps = [...shown.lamps, ...hidden.lamps].filter(({ shadows }) => shadows);
    const tabulate = (): SourceRuns => tabulateSources(kernel.arena, sampled.triangles, [...lamps, ...shown.emitters]);
    const caustics = await castCaustics(kernel, sampled, tabulate, layer.texels, { budget: effort.photonRays, seed });
    const means = await average(kernel, sampled, tiles, caustics.irradiance);
    lit.push({ ...layer, caustics, tiles: addTo(means, layer.tiles) });
  }
  return lit;
}

/**
 * Adds to a layer's texels the caustics of its virtual lights. Then takes from them all caustics that have too few
 * photons to stand alone, and adds those to the cells' `virtual` light. Their first estimate, `gathered`, is of all the
 * light that their texels lack, so it changes the other way.
 */
export async function gatherCaustics(
  kernel: Kernel,
  sampled: SampledScene,
  cells: Patches,
  { texels, caustics }: LitLayer,
  scouted: Pick<Data, 'virtualLights' | 'scouts'> | undefined,
  { virtual, gathered }: { virtual: Float32Array; gathered: Float32Array },
  { effort, seed }: Sampling,
): Promise<void> {
  if (!caustics) return;
  await kernel.arena.scope(async () => {
    const before = await average(kernel, sampled, cells, texels);
    const all = [caustics];
    if (scouted) {
      const tabulate = (): SourceRuns => tabulateBounces(kernel.arena, scouted.virtualLights);
      const budget = bouncedShare(scouted.scouts) * effort.photonRays;
      all.push(await castCaustics(kernel, sampled, tabulate, texels, { budget, seed: seed + 1 }));
    }
    const lighting = { texels, cells: kernel.arena.copy(Float32Array, virtual) };
    for (const one of all)
      await jobs.softenCaustics(kernel, cells.count, { ...sampled, patches: cells, caustics: one, lighting });
    virtual.set(lighting.cells);
    const after = await average(kernel, sampled, cells, texels);
    for (let i = 0; i < after.length; i++) gathered[i] += before[i] - after[i];
  });
}
