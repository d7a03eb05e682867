// How much of a light a texel can see. Every texel aims at the same points of a light, so penumbras have no grain.

import { reserve } from '../../compute/arrays.kernel';
import { marginOf } from '../../compute/rays/surface.kernel';
import { transmittance, transmittanceBetween } from '../../compute/rays/traverse.kernel';
import { coneDirection, sobolU, sobolV } from '../../compute/sampling.kernel';
import {
  add,
  addScaled,
  blend,
  cross,
  dot,
  normalize,
  scale,
  splat,
  sub,
  vector,
  withW,
  wOf,
} from '../../compute/vector.kernel';
import { texels } from '../atlas/tables.kernel';
import { departure } from '../atlas/texel.kernel';
import { EMITTER, SUN } from './lamps.kernel';
import { clusters, emitters, lights } from './tables.kernel';

/** A sensor takes this many. */
export const MAX_SAMPLES = 16384;

const table = reserve<v128>(2 * MAX_SAMPLES);

let light: i32 = 0;
/** Samples to take at a texel, and of them, how many must agree to stop early. */
let wanted: i32 = 1;
let unanimous: i32 = 1;
/** Samples that are in the table so far. Each is two vectors: a point or a sun's direction, and a normal. */
let ready: i32 = 0;
/** The weight of the last `sampleLight`. */
export let sampleWeight: f32 = 0;

/** Both counts are powers of two. */
export function chooseLight(index: i32, samples: i32, early: i32): void {
  light = index;
  wanted = samples;
  unanimous = early;
  ready = 0;
}

/** Picks a facet of the emitter by its power, and a point just before it. */
function prepareEmitterSample(u: f32, v: f32): void {
  const root = lights.roots[light];
  let low = clusters.starts[root];
  let high = clusters.ends[root];
  const target = emitters.cumulative[low] + (u as f64) * (emitters.cumulative[high] - emitters.cumulative[low]);
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (emitters.cumulative[middle] <= target) low = middle;
    else high = middle;
  }
  const along = sqrt(
    ((target - emitters.cumulative[low]) / (emitters.cumulative[high] - emitters.cumulative[low])) as f32,
  );
  const a = emitters.corners[3 * low];
  const b = emitters.corners[3 * low + 1];
  const c = emitters.corners[3 * low + 2];
  const normal = normalize(cross(sub(b, a), sub(c, a)));
  table[2 * ready] = addScaled(
    blend(a, b, c, along - along * v, along * v),
    normal,
    2 * marginOf(emitters.triangles[low]),
  );
  table[2 * ready + 1] = withW(normal, wOf(clusters.intensities[root]) / (wanted as f32));
}

function prepareSample(): void {
  const u = sobolU(ready, 0x6a09e667);
  const v = sobolV(ready, 0x3c6ef372);
  const position = lights.positions[light];
  const direction = lights.directions[light];
  if (lights.kinds[light] === EMITTER) prepareEmitterSample(u, v);
  else if (lights.kinds[light] === SUN) table[2 * ready] = coneDirection(scale(direction, -1), wOf(direction), u, v);
  else {
    const normal = coneDirection(vector(0, 1, 0), -1, u, v);
    table[2 * ready] = addScaled(position, normal, wOf(position));
    table[2 * ready + 1] = withW(normal, 0);
  }
  ready++;
}

/** The share of light that gets from one of the light's samples to a texel, moved by `offset`. */
export function sampleLight(texel: i32, offset: v128, index: i32): f32 {
  const sample = index & (wanted - 1);
  while (ready <= sample) prepareSample();
  const target = table[2 * sample];
  const normal = texels.normals[texel];
  if (lights.kinds[light] === SUN) {
    sampleWeight = max<f32>(0, dot(normal, target));
    return sampleWeight > 0 ? transmittance(add(departure(texel, target), offset), target, Infinity) : 0;
  }
  const span = sub(target, add(departure(texel, normalize(sub(target, texels.origins[texel]))), offset));
  const squared = dot(span, span);
  const source = table[2 * sample + 1];
  // A point has no side that faces away.
  const there: f32 = wanted === 1 ? sqrt(squared) : max<f32>(0, -dot(source, span));
  sampleWeight = (max<f32>(0, dot(normal, span)) * there) / squared / (squared + wOf(source));
  if (!(sampleWeight > 0)) {
    sampleWeight = 0;
    return 0;
  }
  const distance = sqrt(squared);
  return transmittance(sub(target, span), scale(span, 1 / distance), distance);
}

/** The share of the light that reaches a texel: a weighted mean over the samples. */
export function visibilityAt(texel: i32): f32 {
  let passed: f32 = 0;
  let weight: f32 = 0;
  for (let sample = 0; sample < wanted; sample++) {
    if (sample === unanimous && weight > 0 && (passed === 0 || passed === weight)) break;
    const share = sampleLight(texel, splat(0), sample);
    passed += share * sampleWeight;
    weight += sampleWeight;
  }
  if (weight > 0) return passed / weight;
  // The texel is inside a light's radius, or sees only a sliver of it.
  if (lights.kinds[light] === SUN || lights.kinds[light] === EMITTER) return 0;
  const span = sub(lights.positions[light], texels.origins[texel]);
  return dot(span, texels.normals[texel]) > 0
    ? transmittanceBetween(texels.origins[texel], lights.positions[light])
    : 0;
}
