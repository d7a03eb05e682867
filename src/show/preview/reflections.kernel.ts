// What a picture shows in mirrors, through refracting solids and through translucent sheets: the baked light of
// whatever its rays go on to meet. Every way that a ray could go is followed, so there is no noise.

import { Floats, Ints, Vectors } from '../../compute/arrays.kernel';
import { hitBack, hitDistance, hitTriangle, hitU, hitV, SOLID } from '../../compute/rays/hit.kernel';
import {
  advanceRay,
  beginRay,
  mirrorChance,
  rayDirection,
  rayGain,
  rayOrigin,
  rayTint,
  reflectedShare,
  turnChance,
  turnRay,
} from '../../compute/rays/optics.kernel';
import {
  colorAt,
  emissionAt,
  hasTrait,
  landingAt,
  MIRRORS,
  marginOf,
  opacityAt,
  pointAt,
  presenceAt,
  REFRACTS,
  TRANSLUCENT,
  tintAt,
  translucencyAt,
  vertexOf,
} from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { nearestHit } from '../../compute/rays/traverse.kernel';
import {
  add,
  addScaled,
  blend,
  clamp,
  dot,
  largest,
  length,
  mix,
  mul,
  PI,
  scale,
  splat,
  sub,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';

/** A finished bake. Each side of a surface is a part of its own. */
export declare namespace baked {
  /** For each vertex: its place in its atlas, in texels. */
  const places: Vectors;
  /** Four for each part: its atlas's first texel, width and height, and whether it emits. */
  const parts: Ints;
  /** Three for each texel, and one to spare. */
  const irradiance: Floats;
  /** The sky's radiance on a cube: for each axis, its positive and negative face, along the next two axes. */
  const skySize: i32;
  const sky: Vectors;
}

export declare namespace fragments {
  const count: i32;
  /** The eye, and `corner`, `stepX` and `stepY` of the view. */
  const view: Vectors;
  /** Three each: x and y in the picture, and the depth of the surface. They become its RGB, in cd/m². */
  const values: Floats;
}

/** @shared */
export const FRAGMENT_BATCH = 256;
const MAX_DEPTH = 12;
/** A way that carries less than this share of a pixel is not followed. */
const FAINT: f32 = 0.004;
/** Two opposite rays of a pixel that differ by no more than this share speak for all four. */
const ALIKE: f32 = 0.05;
/** A pixel's rays start this share of their way before the surface. */
const SHORT: f32 = 2e-4;

function skyToward(direction: v128): v128 {
  const size = f32x4.abs(direction);
  const axis = xOf(size) === largest(size) ? 0 : yOf(size) === largest(size) ? 1 : 2;
  let turned = direction;
  for (let i = 0; i < axis; i++) turned = f32x4.shuffle(turned, turned, 1, 2, 0, 3);
  const place = scale(addScaled(splat(1), turned, 1 / largest(size)), 0.4999 * (baked.skySize as f32));
  const face = 2 * axis + ((xOf(turned) < 0) as i32);
  return baked.sky[(face * baked.skySize + (zOf(place) as i32)) * baked.skySize + (yOf(place) as i32)];
}

/** At the last hit, as a bilinear filter reads it. */
function irradianceAtHit(): v128 {
  const part = 4 * triangles.surface[hitTriangle];
  const width = baked.parts[part + 1];
  const place = blend(
    baked.places[vertexOf(hitTriangle, 0)],
    baked.places[vertexOf(hitTriangle, 1)],
    baked.places[vertexOf(hitTriangle, 2)],
    hitU,
    hitV,
  );
  const x = clamp(xOf(place) - 0.5, 0, (width - 1) as f32);
  const y = clamp(yOf(place) - 0.5, 0, (baked.parts[part + 2] - 1) as f32);
  const at = baked.irradiance.address(3 * (baked.parts[part] + (y as i32) * width + (x as i32)));
  const right: usize = x > floor(x) ? 12 : 0;
  const below = at + (y > floor(y) ? 12 * width : 0);
  const upper = mix(v128.load(at), v128.load(at + right), x - floor(x));
  return mix(upper, mix(v128.load(below), v128.load(below + right), x - floor(x)), y - floor(y));
}

/** What comes through a translucent sheet at a point. */
function glowAt(triangle: i32, u: f32, v: f32): v128 {
  if (!hasTrait(triangle, TRANSLUCENT)) return splat(0);
  const plane = triangles.planes[triangle];
  const gap: f32 = 4 * marginOf(triangle);
  if (!nearestHit(addScaled(pointAt(triangle, u, v), plane, -gap), plane, 2 * gap, SOLID) || hitBack) return splat(0);
  return scale(mul(irradianceAtHit(), translucencyAt(triangle, u, v)), landingAt(triangle, u, v) / PI);
}

/**
 * The radiance along a ray, times its weight. At depth 0 it leaves out what the rasterizer draws: the surface's own
 * light, and what passes straight through.
 */
function radianceAlong(origin: v128, direction: v128, given: v128, depth: i32): v128 {
  if (depth > MAX_DEPTH || largest(given) < FAINT) return splat(0);
  beginRay(origin, direction);
  if (!advanceRay(Infinity, SOLID)) return mul(given, skyToward(direction));
  const weight = mul(given, rayTint);
  const triangle = hitTriangle;
  const u = hitU;
  const v = hitV;
  const front = !hitBack;
  const opacity = opacityAt(triangle, u, v);
  const mirrored = mirrorChance();
  const refracted = turnChance() - mirrored;
  const reflected: f32 = refracted > 0 ? refracted * reflectedShare() : 0;
  let own = splat(0);
  if (front && depth > 0) {
    own = scale(mul(irradianceAtHit(), colorAt(triangle, u, v)), landingAt(triangle, u, v) / PI);
    if (baked.parts[4 * triangles.surface[triangle] + 3])
      own = addScaled(own, emissionAt(triangle, u, v), presenceAt(triangle, u, v));
  }
  let total = mul(weight, front ? add(own, glowAt(triangle, u, v)) : own);
  if (depth > 0 && opacity < 1) {
    const beyond = addScaled(
      pointAt(triangle, u, v),
      triangles.planes[triangle],
      marginOf(triangle) * (front ? -1 : 1),
    );
    total = add(
      total,
      radianceAlong(beyond, direction, scale(mul(weight, tintAt(triangle, u, v)), 1 - opacity), depth + 1),
    );
  }
  // The three ways to turn lie side by side in the range of `turnRay`'s draw.
  for (let way = 0, start: f32 = 0; way < 3; way++) {
    const share = way === 0 ? mirrored : way === 1 ? reflected : refracted - reflected;
    start += share;
    if (share * opacity * largest(weight) < FAINT) continue;
    // Another way may have left its own hit since.
    if (hitTriangle !== triangle || hitU !== u || hitBack === front) nearestHit(origin, direction, Infinity, SOLID);
    beginRay(origin, direction);
    turnRay(start - share / 2);
    const onward = scale(mul(weight, rayTint), share * opacity * rayGain);
    total = add(total, radianceAlong(rayOrigin, rayDirection, onward, depth + 1));
  }
  return total;
}

function rayThrough(x: f32, y: f32): v128 {
  return addScaled(addScaled(fragments.view[1], fragments.view[2], x), fragments.view[3], y);
}

/** Four rays in four rows and columns, which all meet the plane of the fragment's surface, smooth the edges of what it reflects. */
function shadeFragment(x: f32, y: f32, depth: f32): v128 {
  const eye = fragments.view[0];
  const middle = scale(rayThrough(x, y), depth);
  const distance = length(middle);
  const short = max(SHORT * distance, 2e-5 * triangles.radius);
  const start = addScaled(eye, middle, 1 - short / distance);
  if (!nearestHit(start, scale(middle, 1 / distance), 4 * short, SOLID)) return splat(0);
  if (!hasTrait(hitTriangle, MIRRORS | REFRACTS)) return glowAt(hitTriangle, hitU, hitV);
  const plane = triangles.planes[hitTriangle];
  const material = triangles.material[hitTriangle];
  const height = dot(sub(addScaled(start, middle, hitDistance / distance), eye), plane);
  let total = splat(0);
  let count: f32 = 0;
  let agreed = false;
  for (let i = 0; i < 4 && !agreed; i++) {
    const ray = rayThrough(
      x + (((0x5371 >> (4 * i)) & 7) as f32) / 8 - 0.5,
      y + (((0x3571 >> (4 * i)) & 7) as f32) / 8 - 0.5,
    );
    const reach = (height / dot(ray, plane)) * length(ray);
    const direction = scale(ray, 1 / length(ray));
    // Off a curved surface, the plane lies before it or within it by far less than a pixel.
    const lead = short + 2 * depth * length(fragments.view[2]);
    const origin = addScaled(eye, direction, reach - lead);
    if (!nearestHit(origin, direction, 2 * lead, SOLID) || hitBack || triangles.material[hitTriangle] !== material)
      continue;
    const radiance = radianceAlong(origin, direction, splat(1), 0);
    agreed = i === 1 && count === 1 && largest(f32x4.abs(sub(radiance, total))) <= ALIKE * largest(total);
    total = add(total, radiance);
    count++;
  }
  return count > 0 ? scale(total, 1 / count) : radianceAlong(start, scale(middle, 1 / distance), splat(1), 0);
}

/** @job For each batch of fragments. */
export function shadeFragments(batch: i32): void {
  for (let i = batch * FRAGMENT_BATCH; i < min(fragments.count, (batch + 1) * FRAGMENT_BATCH); i++) {
    const radiance = shadeFragment(fragments.values[3 * i], fragments.values[3 * i + 1], fragments.values[3 * i + 2]);
    fragments.values[3 * i] = xOf(radiance);
    fragments.values[3 * i + 1] = yOf(radiance);
    fragments.values[3 * i + 2] = zOf(radiance);
  }
}
