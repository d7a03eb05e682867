// Where a patch's rays start, and the random numbers that go with them.
import { Ints } from '../../compute/arrays.kernel';
import { lookOut } from '../../compute/rays/outlook.kernel';
import { marginOf } from '../../compute/rays/surface.kernel';
import { hash, seedOf, toUnit } from '../../compute/sampling.kernel';
import { dot, lower, splat, upper, withW } from '../../compute/vector.kernel';
import { patches, texels } from '../atlas/tables.kernel';
import { isSensor, planeOf } from '../atlas/texel.kernel';

/** Fewer rays than this would not pay for an outlook. */
const OUTLOOK_RAYS = 12;

let patch: i32 = 0;
let heaviest: f32 = 0;
let random: u32 = 0;
let turn: u32 = 0;

export function seedRandom(item: i32): void {
  random = seedOf(item);
}

export function nextRandom(): u32 {
  random += 0x9e3779b9;
  return hash(random);
}

/** In [0, 1). */
export function nextUnit(): f32 {
  return toUnit(nextRandom());
}

export function beginPatch(index: i32): void {
  patch = index;
  seedRandom(index);
  turn = nextRandom();
  heaviest = heaviestOf(index);
}

function lookOutOver(face: i32, low: v128, high: v128, height: f32): void {
  lookOut(low, high, withW(planeOf(face), height - marginOf(face >> 1) / 3));
}

/** Speeds up the rays from a run of a list of texels, until `dropOutlook`. */
export function lookOutFrom(list: Ints, start: i32, end: i32): void {
  const face = texels.faces[list[(start + end) >> 1]];
  const normal = planeOf(face);
  let low = splat(Infinity);
  let high = splat(-Infinity);
  let lowest: f32 = Infinity;
  for (let at = start; at < end; at++) {
    const origin = texels.origins[list[at]];
    low = lower(low, origin);
    high = upper(high, origin);
    lowest = min(lowest, dot(origin, normal));
  }
  lookOutOver(face, low, high, lowest);
}

/** The same for rays from a patch's centre. */
export function lookOutFromCenter(index: i32): void {
  const face = texels.faces[patches.anchors[index]];
  const center = patches.centers[index];
  lookOutOver(face, center, center, dot(center, planeOf(face)));
}

/** The same for so many rays from the patch in hand. */
export function lookOutFor(rays: i32): void {
  if (rays >= OUTLOOK_RAYS && !isSensor(patches.anchors[patch]))
    lookOutFrom(patches.members, patches.first[patch], patches.first[patch + 1]);
}

export function heaviestOf(index: i32): f32 {
  let most: f32 = 0;
  for (let at = patches.first[index]; at < patches.first[index + 1]; at++) {
    most = max(most, texels.weights[patches.members[at]]);
  }
  return most;
}

/** Whether a ray starts from a texel, by the share of the heaviest one's weight that it has. @inline */
function takes(texel: i32, most: f32): bool {
  return !(texels.weights[texel] < 0.999 * most && nextUnit() * most > texels.weights[texel]);
}

/** Walks the patch's texels in an even sequence, and takes each as often as its weight deserves. @inline */
export function nextOrigin(): i32 {
  const first = patches.first[patch];
  const count = (patches.first[patch + 1] - first) as u64;
  let texel: i32;
  do {
    turn += 0x9e3779b9;
    texel = patches.members[first + ((((turn as u64) * count) >> 32) as i32)];
  } while (!takes(texel, heaviest));
  return texel;
}
