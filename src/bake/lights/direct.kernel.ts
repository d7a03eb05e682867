// Direct light at every texel: the exact unshadowed irradiance of each light, times the share of it that gets through.

import { triangles } from '../../compute/rays/tables.kernel';
import { add, largest, length, mul, splat, sub, upper, wOf } from '../../compute/vector.kernel';
import { listLabelled } from '../atlas/regions.kernel';
import { charts, texels } from '../atlas/tables.kernel';
import { blockAt, isSensor } from '../atlas/texel.kernel';
import { shineEmitter } from './emitters.kernel';
import {
  fill,
  gridHeight,
  gridLow,
  gridVectors,
  gridWidth,
  ints,
  loadGrid,
  members,
  TEXEL,
  TOTAL,
  tripleAt,
  UNSHADOWED,
  VISIBLE,
  vectors,
} from './grid.kernel';
import { EMITTER, SUN, shinePoint, shineSun } from './lamps.kernel';
import { smoothEdges, traceShadows } from './shadows.kernel';
import { clusters, direct, lights } from './tables.kernel';
import { chooseLight, MAX_SAMPLES, visibilityAt } from './visibility.kernel';

/** A lamp's angular radius below which its penumbras are narrow, and need fewer samples. */
const SMALL: f32 = 0.03;
/** What bounces back is taken to be this share of the strongest light, and this share of all light unshadowed. */
const BOUNCE_OF_STRONGEST: f32 = 0.2;
const BOUNCE_OF_ALL: f32 = 0.03;

/** Fills the unshadowed planes, and returns their greatest sum over the channels. */
function shine(light: i32, texelSize: f32): f32 {
  for (let channel = 0; channel < 3; channel++) fill(UNSHADOWED + channel, splat(0));
  const nearest = max<f32>(0.3 * texelSize, 1e-6 * triangles.radius);
  if (lights.kinds[light] === SUN) shineSun(light);
  else if (lights.kinds[light] === EMITTER) shineEmitter(lights.roots[light], nearest);
  else shinePoint(light, nearest);
  let most = splat(0);
  for (let i = 0; i < gridVectors; i++) {
    most = upper(most, add(vectors(UNSHADOWED)[i], add(vectors(UNSHADOWED + 1)[i], vectors(UNSHADOWED + 2)[i])));
  }
  return max(largest(most), wOf(most));
}

/** Roughly, in radians, as the grid sees it. */
function angularRadius(light: i32): f32 {
  if (lights.kinds[light] === SUN) return sqrt<f32>(2 - 2 * wOf(lights.directions[light]));
  const sphere = lights.kinds[light] === EMITTER ? clusters.centers[lights.roots[light]] : lights.positions[light];
  return wOf(sphere) > 0 ? wOf(sphere) / length(sub(sphere, gridLow)) : 0;
}

/** The light that is likely to remain, at the one texel in the grid, in the shadow of any one light. */
function estimateBackdrop(texelSize: f32): f32 {
  let all: f32 = 0;
  let visible: f32 = 0;
  let strongest: f32 = 0;
  for (let light = 0; light < lights.count; light++) {
    let arriving = shine(light, texelSize);
    all += arriving;
    chooseLight(light, angularRadius(light) > 0 ? 4 : 1, 4);
    if (arriving > 0 && lights.shadows[light]) arriving *= visibilityAt(ints(TEXEL)[0]);
    visible += arriving;
    strongest = max(strongest, arriving);
  }
  return visible - (1 - BOUNCE_OF_STRONGEST) * strongest + BOUNCE_OF_ALL * all;
}

function addLight(light: i32, backdrop: f32, texelSize: f32, sensor: bool): void {
  const brightest = shine(light, texelSize);
  if (brightest === 0) return;
  if (lights.shadows[light]) {
    const contrast = brightest / (backdrop + BOUNCE_OF_ALL * brightest);
    const importance = direct.fineness * contrast;
    const radius = angularRadius(light);
    let samples = radius > SMALL || lights.kinds[light] === EMITTER ? direct.samples : direct.samples >> 2;
    while (samples > 4 && (samples as f32) > 2 * importance * (direct.samples as f32)) samples >>= 1;
    if (radius === 0) chooseLight(light, 1, 1);
    else if (sensor) chooseLight(light, MAX_SAMPLES, MAX_SAMPLES);
    else chooseLight(light, samples, max(4, min(samples, direct.samples >> 2)));
    if (!traceShadows(importance, radius > 0)) return;
    if (contrast > 1.2) smoothEdges(texelSize, contrast);
  } else fill(VISIBLE, splat(1));
  for (let channel = 0; channel < 3; channel++) {
    const total = vectors(TOTAL + channel);
    for (let i = 0; i < gridVectors; i++)
      total[i] = add(total[i], mul(vectors(UNSHADOWED + channel)[i], vectors(VISIBLE)[i]));
  }
}

/** @job For each block. */
export function lightBlock(index: i32): void {
  const block = blockAt(index);
  const texelSize = charts.texelSize[block.chart];
  for (let place = 0; place < block.size; place++) {
    const root = block.texel(place);
    if (texels.regions[root] !== root) continue;
    const count = listLabelled(block, texels.regions, root, members);
    loadGrid((count * 15) >> 5, 1, block.first, block.stride);
    const backdrop = estimateBackdrop(texelSize);
    loadGrid(0, count, block.first, block.stride);
    for (let light = 0; light < lights.count; light++) addLight(light, backdrop, texelSize, isSensor(root));
    for (let i = 0; i < gridWidth * gridHeight; i++) {
      if (ints(TEXEL)[i] >= 0) direct.irradiance[ints(TEXEL)[i]] = tripleAt(TOTAL, i);
    }
  }
}
