// Finds the shadows that bright tiles and openings cast across a rectangle of texels, so that cells can be cut along them.
import { Floats, reserve, Vectors } from '../../compute/arrays.kernel';
import { hitU, hitV } from '../../compute/rays/hit.kernel';
import { transmittanceBetween } from '../../compute/rays/traverse.kernel';
import { hash } from '../../compute/sampling.kernel';
import { normalize, scale, splat, sub, upper, vector, withW, wOf, xOf, yOf, zOf } from '../../compute/vector.kernel';
import { charts, texels } from '../atlas/tables.kernel';
import { Block, columnOf, isLit, rowOf, texelAt } from '../atlas/texel.kernel';
import { send, targetOf } from '../matrix/hemisphere.kernel';
import { isCrack, VIEWS } from '../matrix/openings.kernel';
import { openings, views } from '../matrix/tables.kernel';
import { BEYOND } from '../openings/scouts.kernel';
import { virtualLights } from './light-tree.kernel';
import { SIGHTINGS, scouts } from './scouts.kernel';
import { guidance, plan } from './tables.kernel';

export declare namespace keyLights {
  /**
   * Each tile has two keys, of `KEY_LIGHTS` points each: virtual lights or points of an opening; and then points of a
   * crack, whose depth shapes its beam more than anything before it does. A point has the share of the tile's light that its whole key gives.
   */
  const points: Vectors;
}

/** @shared */
export const KEY_LIGHTS = 4;
/** Texels are tested on a lattice of this many a side. */
const SIDE = 6;
/** One key light more or less is only the grain of a wide penumbra, which cells follow well. */
const GRAIN: f32 = 1;
/**
 * Behind slats or leaves, lights come and go each on its own, and so by chance at once. At a shadow's edge, the squares
 * of their joint steps add up to at least this many times those of their own.
 */
const TOGETHER: f32 = 1.5;

/** The texel at each point of the lattice, or -1 where there is none; how many of the key lights it sees; and how well it sees the last. */
const lattice = reserve<i32>(SIDE * SIDE);
const seen = reserve<f32>(SIDE * SIDE);
const seesOne = reserve<f32>(SIDE * SIDE);
/** The lattice's columns, and from `SIDE` on its rows. */
const lines = reserve<i32>(2 * SIDE);

// The lattices of rectangles near each other overlap, so the last rays are remembered.
const MEMORY = 8192;
const asked = reserve<u64>(MEMORY);
const answers = reserve<f32>(MEMORY);
let remembers: bool = false;

export function keyShareOf(key: i32): f32 {
  return wOf(keyLights.points[KEY_LIGHTS * key]);
}

/** @job For each tile: takes a few of its sightings, if they give more of its light than those of earlier layers did. */
export function chooseKeyLights(tile: i32): void {
  const share = xOf(scouts.shares[tile]);
  // A light that stood twice would seem to be two that agree.
  if (scouts.counts[tile] < KEY_LIGHTS || !(share > keyShareOf(2 * tile))) return;
  for (let i = 0; i < KEY_LIGHTS; i++) {
    const light = scouts.sightings[SIGHTINGS * tile + ((2 * i + 1) * scouts.counts[tile]) / (2 * KEY_LIGHTS)];
    keyLights.points[KEY_LIGHTS * 2 * tile + i] = withW(virtualLights.points[light], share);
  }
}

/** @job For each tile: takes points of its best opening, if that is a crack or gives more of its light. */
export function chooseKeyOpening(tile: i32): void {
  const share = views.shares[VIEWS * tile];
  const opening = views.openings[VIEWS * tile];
  const key = 2 * tile + (isCrack(opening) as i32);
  for (let i = 0, stronger = share > keyShareOf(key); stronger && i < KEY_LIGHTS; i++)
    keyLights.points[KEY_LIGHTS * key + i] = withW(openings.points[KEY_LIGHTS * opening + i], share);
}

/**
 * Lists the lattice's lines along one axis, each once, and returns their number. A cell's light is blended as far again
 * as it is wide, so they run on that far to either side.
 */
function listLines(at: i32, start: i32, size: i32, limit: i32): i32 {
  let count = 0;
  for (let i = 0; i < SIDE; i++) {
    const line = max(0, min(limit - 1, start - size + (i * (3 * size - 1)) / (SIDE - 1)));
    if (count === 0 || line !== lines[at + count - 1]) lines[at + count++] = line;
  }
  return count;
}

/** Whether a ray through a point of a crack finds something far brighter than the rays of a tile do on average. */
function isDazzled(texel: i32, point: v128, tile: i32): bool {
  const direction = normalize(withW(sub(point, texels.origins[texel]), 0));
  const met = send(texel, direction, Infinity, hash(tile));
  return guidance.radiosity[targetOf(texel, met, hitU, hitV)] > BEYOND * xOf(plan.survey[tile]);
}

/** How well a texel sees a key light. */
function sightOf(texel: i32, light: i32): f32 {
  if (!remembers) memory.fill(asked.slot(0), 255, 8 * MEMORY);
  remembers = true;
  const question = ((texel as u64) << 32) | (light as u64);
  const at = hash(hash(texel) + light) & (MEMORY - 1);
  if (asked[at] === question) return answers[at];
  const key = light / KEY_LIGHTS;
  answers[at] =
    key & 1
      ? (isDazzled(texel, keyLights.points[light], key >> 1) as f32)
      : transmittanceBetween(texels.origins[texel], keyLights.points[light]);
  asked[at] = question;
  return answers[at];
}

function jumpBetween(sights: Floats, a: i32, b: i32): f32 {
  return min(lattice[a], lattice[b]) < 0 ? 0 : abs(sights[a] - sights[b]);
}

/** Of the steps between neighbours in the lattice: the sum of their squares, the greatest across it and the greatest down. */
function measureJumps(sights: Floats, width: i32, height: i32): v128 {
  let jumps = splat(0);
  for (let y = 0, i = 0; y < height; y++) {
    for (let x = 0; x < width; x++, i++) {
      const across = x ? jumpBetween(sights, i, i - 1) : 0;
      const down = y ? jumpBetween(sights, i, i - width) : 0;
      jumps = upper(jumps, vector(xOf(jumps) + across * across + down * down, across, down));
    }
  }
  return jumps;
}

/**
 * The greatest relative step that a key's lights make in or near the rectangle, as a multiple of `allowed`: across
 * (second lane) and down it (third). It is 0 once neither can pass 1.
 */
export function shadowStepsIn(block: Block, key: i32, allowed: f32): v128 {
  const chart = block.chart;
  const width = listLines(0, columnOf(chart, block.first), block.width, charts.width[chart]);
  const height = listLines(SIDE, rowOf(chart, block.first), block.height, charts.height[chart]);
  for (let i = 0; i < width * height; i++) {
    const texel = texelAt(chart, lines[i % width], lines[SIDE + i / width]);
    lattice[i] = isLit(texel) ? texel : -1;
    seen[i] = 0;
  }
  const each = keyShareOf(key) / ((KEY_LIGHTS as f32) * allowed);
  let jumps = splat(0);
  let apart: f32 = 0;
  for (let light = 0; light < KEY_LIGHTS; light++) {
    if ((max(yOf(jumps), zOf(jumps)) - GRAIN + ((KEY_LIGHTS - light) as f32)) * each <= 1) return splat(0);
    for (let i = 0; i < width * height; i++) {
      seesOne[i] = lattice[i] < 0 ? 0 : sightOf(lattice[i], KEY_LIGHTS * key + light);
      seen[i] += seesOne[i];
    }
    apart += xOf(measureJumps(seesOne, width, height));
    jumps = measureJumps(seen, width, height);
  }
  return xOf(jumps) > TOGETHER * apart ? scale(vector(0, yOf(jumps) - GRAIN, zOf(jumps) - GRAIN), each) : splat(0);
}
