// A light probe is a receiver with no normal. It takes the same three kinds of light as a cell: from the tree of lamps
// and facets, from the tree of virtual lights, and along its own rays. It keeps their directions, as harmonics.
import { reserve } from '../../compute/arrays.kernel';
import { boxAt } from '../../compute/rays/box.kernel';
import { passedHue } from '../../compute/rays/hit.kernel';
import { RAY_LENGTH } from '../../compute/rays/shaft.kernel';
import { forgetBlocker, transmittanceAlong } from '../../compute/rays/traverse.kernel';
import { golden, hash, onDisc, seedOf, toUnit } from '../../compute/sampling.kernel';
import {
  addScaled,
  blend,
  dot,
  length,
  mix,
  mul,
  normalize,
  PI,
  scale,
  splat,
  sub,
  withW,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { MAX_PICKS, pickedFluxes, pickedNormals, pickedPoints, pickVirtualLights } from '../gather/picks.kernel';
import { FACETS, has, isBall, isLeaf, RODS, SHADOWLESS, SUNS, shapeOf, strengthAt } from '../lights/clusters.kernel';
import { factors, setPoint, shineCenter } from '../lights/irradiance.kernel';
import { clusters } from '../lights/tables.kernel';
import { nearShare } from '../matrix/hemisphere.kernel';
import { beginViews, spiralRays, towardOpening } from '../matrix/openings.kernel';
import { sphereDirection } from './place.kernel';
import { seenAlong } from './scenery.kernel';
import { harmonics, probes } from './tables.kernel';
import { balanceOnSphere, listGuides } from './views.kernel';

/** For `strengthAt`: a normal that may point any way. */
const ANY_NORMAL = f32x4(0, 0, 0, 1);
/** A probe speaks for the space around it, so no lamp counts as nearer than this many spacings. */
const NEAREST_LAMP: f32 = 0.4;
/** For the same reason, the sun's shadows are sampled over a disc. */
const SUN_SAMPLES = 8;
/** A piece of a facet shines from its centre once its longest edge is below this share of its distance. */
const SMALL_PIECE: f32 = 0.35;
const MAX_HALVINGS = 14;
/** Of a probe: nine harmonics, and the sun. */
const TERMS = 10;

// The probe that is being lit.
let first: i32 = 0;
let place: v128 = splat(0);
let spacing: f32 = 0;
let offset: f32 = 0;
const point = boxAt(reserve<v128>(4), 0);

function begin(probe: i32): bool {
  first = TERMS * probe;
  place = probes.places[probe];
  spacing = wOf(probes.grids[3 * (wOf(probes.points[probe]) as i32) + 2]);
  offset = toUnit(seedOf(probe));
  forgetBlocker();
  return wOf(place) >= 0;
}

function addTerm(term: i32, irradiance: v128, factor: f32): void {
  harmonics.coefficients[first + term] = addScaled(harmonics.coefficients[first + term], irradiance, factor);
}

/** Adds light from one direction, by what it gives a surface that faces it. The factors are those of a clamped cosine. */
function addLight(toward: v128, irradiance: v128): void {
  const x = xOf(toward);
  const y = yOf(toward);
  const z = zOf(toward);
  addTerm(0, irradiance, 0.25);
  addTerm(1, irradiance, 0.5 * y);
  addTerm(2, irradiance, 0.5 * z);
  addTerm(3, irradiance, 0.5 * x);
  addTerm(4, irradiance, (15.0 / 16) * x * y);
  addTerm(5, irradiance, (15.0 / 16) * y * z);
  addTerm(6, irradiance, (5.0 / 64) * (3 * z * z - 1));
  addTerm(7, irradiance, (15.0 / 16) * x * z);
  addTerm(8, irradiance, (15.0 / 64) * (x * x - y * y));
}

function shadowed(origin: v128, span: v128, irradiance: v128): v128 {
  const passed = transmittanceAlong(origin, span);
  return passed > 0 ? scale(mul(irradiance, passedHue), passed) : splat(0);
}

function addShadowed(span: v128, irradiance: v128): void {
  addLight(normalize(span), shadowed(place, span, irradiance));
}

function shineLamp(leaf: i32, weight: f32): void {
  const center = clusters.centers[leaf];
  const span = has(leaf, SUNS) ? center : sub(center, place);
  const toward = normalize(span);
  const from = addScaled(place, toward, min<f32>(0, length(span) - NEAREST_LAMP * spacing));
  for (let lane = 0; lane < 4; lane++) setPoint(lane, from, toward);
  shineCenter(leaf, 0, 0, 4);
  const irradiance = scale(clusters.powers[leaf], weight * factors[0]);
  if (!(factors[0] > 0)) return;
  const rays = has(leaf, SHADOWLESS) ? 0 : has(leaf, SUNS) ? SUN_SAMPLES : 1;
  let arriving = rays > 0 ? splat(0) : irradiance;
  const reach = RAY_LENGTH - (isBall(leaf) ? min(RAY_LENGTH, xOf(shapeOf(leaf, 0)) / length(span)) : 0);
  for (let i = 0; i < rays; i++) {
    const aside = onDisc(toward, ((i as f32) + 0.5) / (rays as f32), golden(i, 1 << 30));
    const origin = rays > 1 ? addScaled(place, aside, wOf(place) / 2) : place;
    arriving = addScaled(arriving, shadowed(origin, scale(span, reach), irradiance), 1 / (rays as f32));
  }
  if (has(leaf, SUNS) && dot(toward, harmonics.sun[0]) > 0.9999) addTerm(9, arriving, 1);
  else addLight(toward, arriving);
}

/** Halves a triangle across its longest edge, until its pieces are small and have about one sample each. */
function shinePiece(leaf: i32, a: v128, b: v128, c: v128, weight: f32, samples: f32, depth: i32): void {
  const longest = length(sub(b, a));
  if (max(length(sub(c, b)), length(sub(a, c))) > 1.001 * longest) {
    shinePiece(leaf, b, c, a, weight, samples, depth);
    return;
  }
  const span = sub(blend(a, b, c, 1.0 / 3, 1.0 / 3), place);
  const distance = length(span);
  if (depth < MAX_HALVINGS && longest > SMALL_PIECE * distance * (samples > 2 ? 0.25 : 1)) {
    shinePiece(leaf, c, a, mix(a, b, 0.5), weight / 2, samples / 2, depth + 1);
    shinePiece(leaf, b, c, mix(a, b, 0.5), weight / 2, samples / 2, depth + 1);
    return;
  }
  const height = -dot(span, clusters.axes[leaf]);
  const reach = max(distance, longest);
  if (height > 0) addShadowed(span, scale(clusters.powers[leaf], (weight * height) / (reach * reach * reach)));
}

/** Halves a rod in the same way. A piece shines from the line of its skin that is nearest the probe. */
function shineRod(leaf: i32, from: v128, to: v128, weight: f32, depth: i32): void {
  const middle = mix(from, to, 0.5);
  const span = sub(middle, place);
  const distance = length(span);
  if (depth < MAX_HALVINGS && length(sub(to, from)) > SMALL_PIECE * distance) {
    shineRod(leaf, from, middle, weight / 2, depth + 1);
    shineRod(leaf, middle, to, weight / 2, depth + 1);
    return;
  }
  const radius = wOf(shapeOf(leaf, 0));
  const across = addScaled(span, shapeOf(leaf, 1), -dot(span, shapeOf(leaf, 1)));
  const aside = length(across);
  if (!(aside > radius)) return;
  const factor = (weight * aside) / (distance * distance * distance);
  addShadowed(addScaled(span, across, -radius / aside), scale(clusters.powers[leaf], factor));
}

/** Samples lie at `offset` plus each whole number, on a line that clusters share out. One with less than 1 is a chance. */
function shine(cluster: i32, low: f32, high: f32): void {
  if (!(ceil(low - offset) + offset < high)) return;
  if (isLeaf(cluster)) {
    const weight: f32 = 1 / min<f32>(1, high - low);
    const a = shapeOf(cluster, 0);
    const b = shapeOf(cluster, 1);
    if (has(cluster, RODS)) shineRod(cluster, a, addScaled(a, b, wOf(b)), weight, 0);
    else if (!has(cluster, FACETS)) shineLamp(cluster, weight);
    else shinePiece(cluster, a, b, shapeOf(cluster, 2), weight, high - low, 0);
    return;
  }
  const child = clusters.children[cluster];
  // Roots, because the strongest light is often behind a wall. A sun takes nothing from the lamps.
  const left = sqrt(strengthAt(child, point, ANY_NORMAL));
  const right = sqrt(strengthAt(child + 1, point, ANY_NORMAL));
  if (!(left + right > 0)) return;
  const apart = has(child, SUNS) !== has(child + 1, SUNS);
  const middle = low + ((high - low) * left) / (left + right);
  shine(child, low, apart ? high : middle);
  shine(child + 1, apart ? low : middle, high);
}

/** @job For each probe. */
export function addProbeLamps(probe: i32): void {
  if (!begin(probe)) return;
  point.center = place;
  point.xs = point.ys = point.zs = splat(0);
  shine(0, 0, harmonics.samples as f32);
}

/** @job For each probe. */
export function addProbeVirtualLights(probe: i32): void {
  if (!begin(probe)) return;
  const count = pickVirtualLights(
    withW(place, 0),
    f32x4(0, 0, 0, 1),
    min(harmonics.samples, MAX_PICKS) as f32,
    offset,
    listGuides(probe),
  );
  for (let i = 0; i < count; i++) {
    const light = pickedPoints[i];
    const span = sub(light, place);
    const squared = dot(span, span);
    const leaving = -dot(span, pickedNormals[i]) / sqrt(squared);
    if (!(leaving > 0)) continue;
    const factor = (leaving * (1 - nearShare(squared, wOf(light)))) / (PI * squared);
    addShadowed(span, scale(pickedFluxes[i], factor));
  }
}

function addRay(direction: v128, chance: u32): void {
  const weight: f32 = (4 * balanceOnSphere(place, direction, harmonics.rays)) / (harmonics.rays as f32);
  addLight(direction, scale(seenAlong(place, direction, chance), weight));
}

/** @job For each probe: the rays that go evenly over the sphere. */
export function addProbeRays(probe: i32): void {
  if (!begin(probe)) return;
  const seed = seedOf(probe);
  beginViews(probe, harmonics.rays);
  for (let i = 0; i < harmonics.rays; i++) addRay(sphereDirection(i, harmonics.rays, seed), hash(seed + i));
}

/** @job For each probe: some more, toward its views. */
export function addProbeOpenings(probe: i32): void {
  if (!begin(probe)) return;
  const seed = seedOf(probe);
  beginViews(probe, harmonics.rays);
  for (let i = spiralRays; i < harmonics.rays; i++) addRay(towardOpening(place, i, seed), hash(~seed + i));
}
