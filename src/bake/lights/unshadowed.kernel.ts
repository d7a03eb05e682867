// A cluster's irradiance over the grid, were nothing in its way. Each place gets the mean over its footprint.

import { reserve } from '../../compute/arrays.kernel';
import { boxAt } from '../../compute/rays/box.kernel';
import { marginOf } from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import {
  add,
  addScaled,
  clamp,
  dot,
  dotFour,
  length,
  mul,
  scale,
  splat,
  sub,
  sumLanes,
  vector,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { texels } from '../atlas/tables.kernel';
import { planeOf } from '../atlas/texel.kernel';
import {
  FACETS,
  FITTINGS,
  gap,
  has,
  isBall,
  isLeaf,
  POINTS,
  RODS,
  radiusOf,
  SPOTS,
  SUNS,
  shapeOf,
  strengthAt,
} from './clusters.kernel';
import { isMeasured } from './fittings.kernel';
import {
  gridBox,
  gridHeight,
  gridMiddle,
  gridNormal,
  gridTexels,
  gridWidth,
  MAX_PLACES,
  pointOf,
  texelSize,
} from './grid.kernel';
import { addFitting, factors, MAX_POINTS, setPoint, shineCenter, shineFacet, shineRod } from './irradiance.kernel';
import { grainOfProfile } from './profiles.kernel';
import { clusters, direct } from './tables.kernel';

/** A cluster shines from a few points once its radius is below this share of its distance. The error goes as its cube. */
const FAR: f32 = 0.25;
/** For the `ways` of `shineCenter`: a facet or a rod, by its own formula. */
const EXACT = -1;
/** However faint a light, its lobes may be no further off: copies of one fitting all err alike. */
const MAX_MISFIT: f32 = 0.04;
/** Light is as good as linear over a length that its grain is this many times, and as good as cubic over the grain. */
const SMOOTH: f32 = 5;

// After the places come a lattice of four by four points over a flat grid, and four points for a mean.
const LATTICE = MAX_PLACES;
const GAUSS = LATTICE + 16;
/** Where the lattice's rows and columns lie, from -1 to 1: Chebyshev's points. */
const NODES = f32x4(-0.9239, -0.3827, 0.3827, 0.9239);
/** Places whose heights on that scale differ by less than this are in one row. */
const LEVEL: f32 = 1e-3;

/** The result at each place, and what is bound for all of them from the lattice. */
export const unshadowed = reserve<v128>(MAX_POINTS);
/** Each place's weights for the lattice's columns, then for its rows. */
const weights = reserve<v128>(2 * MAX_PLACES);
/** Where the run of places ends that share each one's weights for the rows. */
const runEnds = reserve<i32>(MAX_PLACES);
let places: i32 = 0;
let hasLattice: bool = false;
let weighed: bool = false;
let latticeLit: bool = false;
/** The relative error that the lobe of a cluster may have. */
let tolerance: f32 = 0;

/** Call this once for each grid. */
export function placePoints(): void {
  const size = gridWidth * gridHeight;
  places = (size + 3) & ~3;
  for (let place = 0; place < places; place++) {
    const present = place < size && gridTexels[place] >= 0 ? place : gridMiddle;
    setPoint(place, pointOf(present, 0.5, 0.5), texels.normals[gridTexels[present]]);
  }
  const flat = wOf(gridNormal) < 1e-3 && gridBox.reach(gridNormal) < 1e-2 * texelSize;
  hasLattice = flat && min(gridWidth, gridHeight) > 4;
  weighed = false;
}

/** Lagrange's weights, for the cubic through the lattice's points. */
function weightsAt(x: f32): v128 {
  const a = f32x4.shuffle(NODES, NODES, 1, 2, 3, 0);
  const b = f32x4.shuffle(NODES, NODES, 2, 3, 0, 1);
  const c = f32x4.shuffle(NODES, NODES, 3, 0, 1, 2);
  const at = splat(x);
  return f32x4.div(mul(mul(sub(at, a), sub(at, b)), sub(at, c)), mul(mul(sub(NODES, a), sub(NODES, b)), sub(NODES, c)));
}

function weighLattice(): void {
  weighed = true;
  v128.store(factors.slot(GAUSS), NODES);
  for (let i = 0; i < 16; i++) {
    const shares = vector(factors[GAUSS + (i & 3)], factors[GAUSS + (i >> 2)], 0);
    setPoint(LATTICE + i, add(gridBox.center, gridBox.offset(shares)), gridNormal);
  }
  const squares = add(mul(gridBox.xs, gridBox.xs), add(mul(gridBox.ys, gridBox.ys), mul(gridBox.zs, gridBox.zs)));
  const inverse = f32x4.div(splat(1), add(squares, splat(1e-30)));
  let height: f32 = Infinity;
  for (let place = gridWidth * gridHeight - 1; place >= 0; place--) {
    const middle = pointOf(gridTexels[place] < 0 ? gridMiddle : place, 0.5, 0.5);
    const shares = mul(gridBox.project(sub(middle, gridBox.center)), inverse);
    const level = abs(yOf(shares) - height) < LEVEL;
    if (!level) height = yOf(shares);
    runEnds[place] = level ? runEnds[place + 1] : place + 1;
    weights[2 * place] = weightsAt(xOf(shares));
    weights[2 * place + 1] = weightsAt(height);
  }
}

/** @inline */
function blendFour(shares: v128, a: v128, b: v128, c: v128, d: v128): v128 {
  return add(dotFour(shares, a, b, c), scale(d, wOf(shares)));
}

/** @inline */
function downColumn(shares: v128, column: i32): v128 {
  const at = LATTICE + column;
  return blendFour(shares, unshadowed[at], unshadowed[at + 4], unshadowed[at + 8], unshadowed[at + 12]);
}

function spreadLattice(): void {
  const size = gridWidth * gridHeight;
  for (let place = 0; place < size; ) {
    const down = weights[2 * place + 1];
    const a = downColumn(down, 0);
    const b = downColumn(down, 1);
    const c = downColumn(down, 2);
    const d = downColumn(down, 3);
    const end = runEnds[place];
    do {
      unshadowed[place] = add(unshadowed[place], f32x4.max(blendFour(weights[2 * place], a, b, c, d), splat(0)));
    } while (++place < end);
  }
}

function distanceToSegment(point: v128, a: v128, b: v128): f32 {
  const edge = sub(b, a);
  const offset = sub(point, a);
  return length(addScaled(offset, edge, -clamp(dot(offset, edge) / dot(edge, edge), 0, 1)));
}

function distanceToRod(leaf: i32, point: v128): f32 {
  const along = shapeOf(leaf, 1);
  return distanceToSegment(point, shapeOf(leaf, 0), addScaled(shapeOf(leaf, 0), along, wOf(along)));
}

/** The grain of a light within a ball: about the shortest length over which it changes much, and never nothing. */
function grainWithin(cluster: i32, ways: i32, center: v128, radius: f32): f32 {
  if (has(cluster, RODS))
    return max(distanceToRod(cluster, center) - radius, max(wOf(shapeOf(cluster, 0)), texelSize / 64));
  if (ways === EXACT) {
    const a = shapeOf(cluster, 0);
    const b = shapeOf(cluster, 1);
    const c = shapeOf(cluster, 2);
    const edge = min(
      distanceToSegment(center, a, b),
      min(distanceToSegment(center, b, c), distanceToSegment(center, c, a)),
    );
    // At an edge there is only a step, which need not be followed far below the facet's own width.
    return max(edge - radius, clamp(wOf(a) / radiusOf(cluster), texelSize / 64, texelSize / 4));
  }
  const span = sub(center, clusters.centers[cluster]);
  const distance = length(span);
  if (isBall(cluster)) return max(distance - xOf(shapeOf(cluster, 0)) - radius, texelSize / 4);
  // Light has a kink where its range ends.
  const toEnd = max(abs(distance - clusters.ranges[cluster]) - radius, texelSize);
  let nearest = min(toEnd, max(distance - radius, max<f32>(1e-6 * triangles.radius, texelSize / 1024)));
  if (!has(cluster, SPOTS)) return nearest;
  const cone = shapeOf(cluster, 0);
  if (wOf(cone) > 0)
    nearest = min(nearest, max(nearest * grainOfProfile(direct.profiles, wOf(cone) as i32), texelSize / 8));
  const outer = sqrt(yOf(cone));
  const inner = sqrt(max<f32>(0, yOf(cone) - 1 / zOf(cone)));
  const chord = length(sub(scale(span, 1 / distance), clusters.axes[cluster]));
  if (abs(chord - (outer + inner) / 2) > (outer - inner) / 2 + radius / nearest) return nearest;
  return min(
    nearest,
    max((distance * (outer - inner)) / 2, clamp((distance * outer) / 12, texelSize / 256, texelSize / 4)),
  );
}

function shine(cluster: i32, ways: i32, from: i32, to: i32): void {
  if (has(cluster, RODS)) shineRod(cluster, from, to);
  else if (ways === EXACT) shineFacet(cluster, from, to);
  else shineCenter(cluster, ways, from, to);
}

/** The mean over a square part of a footprint, by Gauss's rule on as many quarters as the light's grain calls for. */
function meanOver(cluster: i32, ways: i32, place: i32, s: f32, t: f32, side: f32): f32 {
  const half = side / 2;
  const size = side * texelSize;
  let total: f32 = 0;
  if (size > grainWithin(cluster, ways, pointOf(place, s + half, t + half), size * 0.75)) {
    for (let i = 0; i < 4; i++)
      total += meanOver(cluster, ways, place, i & 1 ? s + half : s, i & 2 ? t + half : t, half);
    return total / 4;
  }
  const normal = texels.normals[gridTexels[place]];
  for (let i = 0; i < 4; i++) {
    setPoint(
      GAUSS + i,
      pointOf(place, s + side * (i & 1 ? 0.7887 : 0.2113), t + side * (i & 2 ? 0.7887 : 0.2113)),
      normal,
    );
  }
  shine(cluster, ways, GAUSS, GAUSS + 4);
  const four = v128.load(factors.address(GAUSS));
  return sumLanes(four) / 4;
}

/** Whether an emitter stands out of a texel's flat face. Most of an emitter does not, for its own texels. */
function risesOver(cluster: i32, texel: i32): bool {
  if (has(cluster, RODS)) return distanceToRod(cluster, texels.origins[texel]) > wOf(shapeOf(cluster, 0));
  if (isBall(cluster)) return length(sub(texels.origins[texel], clusters.centers[cluster])) > xOf(shapeOf(cluster, 0));
  if (!has(cluster, FACETS) || !isLeaf(cluster)) return true;
  const plane = planeOf(texels.faces[texel]);
  const height = max(
    dot(shapeOf(cluster, 0), plane),
    max(dot(shapeOf(cluster, 1), plane), dot(shapeOf(cluster, 2), plane)),
  );
  return height - dot(texels.origins[texel], plane) > 3 * marginOf(texels.faces[texel] >> 1);
}

/** Whether a light is one point or direction, whose light changes little within any texel of the grid. */
export function isHard(cluster: i32): bool {
  if (!isLeaf(cluster) || radiusOf(cluster) > 0) return false;
  return has(cluster, SUNS) || grainWithin(cluster, 0, gridBox.center, gridBox.radius) >= SMOOTH * texelSize;
}

/** Sets `factors` for a light that is hard. */
export function findFactors(leaf: i32): void {
  shineCenter(leaf, 0, 0, places);
}

/** Adds a facet or a rod exactly, or anything as from its centre. */
function addOne(cluster: i32, ways: i32, coarse: bool): void {
  const from = coarse ? LATTICE : 0;
  const to = coarse ? LATTICE + 16 : places;
  shine(cluster, ways, from, to);
  const fine = SMOOTH * texelSize;
  if (
    !coarse &&
    !has(cluster, SUNS) &&
    (ways === EXACT ? gap : grainWithin(cluster, ways, gridBox.center, gridBox.radius)) < fine
  ) {
    for (let place = 0; place < gridWidth * gridHeight; place++) {
      if (
        gridTexels[place] < 0 ||
        !risesOver(cluster, gridTexels[place]) ||
        grainWithin(cluster, ways, pointOf(place, 0.5, 0.5), texelSize * 0.75) >= fine
      )
        continue;
      factors[place] = meanOver(cluster, ways, place, 0, 0, 1);
    }
  }
  const power = clusters.powers[cluster];
  for (let i = from; i < to; i++) unshadowed[i] = add(unshadowed[i], mul(power, v128.load32_splat(factors.address(i))));
}

/** Whether all of the grid lies before all of a cluster's facets. */
function facesGrid(cluster: i32): bool {
  const box = boxAt(clusters.boxes, cluster);
  const axis = clusters.axes[cluster];
  const span = sub(gridBox.center, box.center);
  const height = dot(span, axis) - box.reach(axis) - gridBox.reach(axis);
  const furthest = length(span) + box.radius + gridBox.radius;
  return wOf(axis) > 0 && height > furthest * sqrt<f32>(1 - wOf(axis) * wOf(axis));
}

function isFar(cluster: i32): bool {
  const box = boxAt(clusters.boxes, cluster);
  const height = dot(gridNormal, sub(box.center, gridBox.center));
  const radius = radiusOf(cluster);
  if (radius > max(FAR * gap * (height < box.reach(gridNormal) ? 0.25 : 1), texelSize / 8)) return false;
  if (has(cluster, SPOTS | RODS | FITTINGS)) return false;
  if (!has(cluster, FACETS)) return true;
  // Where normals vary with place, as on a ball, the error is of the first order in the bulge.
  const bulge = abs(wOf(clusters.deviations[3 * cluster])) / max(gap, texelSize);
  return !has(cluster, POINTS) && wOf(clusters.tilts[3 * cluster]) + bulge <= tolerance;
}

/** How many of a cluster's deviations show from the grid. None do if it is a speck that is taken whole from close by. */
function countWays(cluster: i32): i32 {
  if (radiusOf(cluster) > FAR * gap) return 0;
  let ways = 0;
  while (ways < 3 && length(clusters.deviations[3 * cluster + ways]) > (FAR / 20) * gap) ways++;
  return ways;
}

function addCluster(cluster: i32, onLattice: bool, alone: bool): void {
  if (strengthAt(cluster, gridBox, gridNormal) === 0) return;
  let coarse = onLattice;
  // The lattice cannot follow the rim of a cone, nor the line where a flat emitter is seen edge-on.
  if (!coarse && hasLattice && !isLeaf(cluster) && gap > SMOOTH * 0.6 * gridBox.radius && !has(cluster, SPOTS)) {
    coarse = wOf(clusters.axes[cluster]) <= 0 || facesGrid(cluster);
    if (coarse && !weighed) weighLattice();
    latticeLit = latticeLit || coarse;
  }
  if (isMeasured(cluster)) addFitting(cluster, alone, unshadowed, coarse ? LATTICE : 0, coarse ? LATTICE + 16 : places);
  else if (isLeaf(cluster) && !has(cluster, FACETS)) addOne(cluster, 0, coarse);
  else if (isLeaf(cluster)) addOne(cluster, radiusOf(cluster) > (FAR / 4) * gap ? EXACT : countWays(cluster), coarse);
  else if (isFar(cluster)) addOne(cluster, countWays(cluster), coarse);
  else for (let i = 0; i < 2; i++) addCluster(clusters.children[cluster] + i, coarse, false);
}

/** Curved emitters may be off by the share `misfit`. */
export function findUnshadowed(cluster: i32, misfit: f32): void {
  tolerance = min(MAX_MISFIT, misfit);
  for (let i = 0; i < places; i++) unshadowed[i] = splat(0);
  for (let i = 0; i < 16; i++) unshadowed[LATTICE + i] = splat(0);
  latticeLit = false;
  addCluster(cluster, false, true);
  if (latticeLit) spreadLattice();
}
