// The mean radiance of a part of an emissive triangle, from every pixel of its image that lies in it.

import { Bytes, Floats, Ints, Vectors } from '../../compute/arrays.kernel';
import { hitDistance, hitTriangle, SOLID } from '../../compute/rays/hit.kernel';
import {
  emissionBy,
  hasAlpha,
  hasTrait,
  isSeeThrough,
  marginOf,
  opacityAt,
  pixelAt,
  pointAt,
  TRANSLUCENT,
  uvsAt,
} from '../../compute/rays/surface.kernel';
import { materials, textures, triangles } from '../../compute/rays/tables.kernel';
import { nearestHit } from '../../compute/rays/traverse.kernel';
import { cosineDirection, hash, sobolU, sobolV } from '../../compute/sampling.kernel';
import {
  addScaled,
  blend,
  dot,
  largest,
  mix,
  mul,
  scale,
  splat,
  sub,
  sum,
  withW,
  wOf,
  xOf,
  yOf,
  zOf,
} from '../../compute/vector.kernel';
import { components, sides } from '../atlas/tables.kernel';

declare namespace facets {
  /** The triangle that each is part of. */
  const owners: Ints;
  /** Three vectors each: the weights of the triangle's second and third corners. */
  const corners: Vectors;
  /** The most pixels to read. Past that, they are sampled. */
  const budgets: Floats;
  /** The result: the mean radiance, and the share of its mean square that is variance. */
  const radiances: Vectors;
  /** And whether the back of its triangle could light anything. */
  const openBacks: Bytes;
}

/** The fewest rows in which a part is read, however few pixels it covers. */
const MIN_ROWS: f32 = 16;
/** A hollow is narrow, as in a tube, if so many rays cross under this share of its component's width on average. */
const BACK_RAYS = 16;
const NARROW: f32 = 0.02;

// The sums so far, of radiance and its square; the fourth lane of the first is their weight.
let total: v128 = splat(0);
let squares: v128 = splat(0);
// The same for one row, since floats would lose a pixel beside millions.
let rowTotal: v128 = splat(0);
let rowSquares: v128 = splat(0);

/** Twice the area between three points, in their first two lanes. */
function areaBetween(a: v128, b: v128, c: v128): f32 {
  return abs(xOf(sub(b, a)) * yOf(sub(c, a)) - yOf(sub(b, a)) * xOf(sub(c, a)));
}

/** The share of its emission that a point gives. A plain surface that all light passes is there only to give it. */
function glowAt(triangle: i32, u: f32, v: f32): f32 {
  const opacity = opacityAt(triangle, u, v);
  return opacity === 0 && !hasAlpha(triangle) ? 1 : opacity;
}

/** A corner's place in the pixels of the colour image (0) or the emission image (1), and then its weights. */
function inPixels(triangle: i32, corner: v128, image: i32): v128 {
  const material = triangles.material[triangle];
  const texture = image ? materials.emissionTexture[material] : hasAlpha(triangle) ? materials.texture[material] : -1;
  if (texture < 0) return splat(0);
  const uvs = uvsAt(triangle, xOf(corner), yOf(corner));
  const x = (image ? zOf(uvs) : xOf(uvs)) * (textures.width[texture] as f32);
  return f32x4(x, (image ? wOf(uvs) : yOf(uvs)) * (textures.height[texture] as f32), xOf(corner), yOf(corner));
}

/** @inline */
function addRun(radiance: v128, length: f32): void {
  rowTotal = addScaled(rowTotal, withW(radiance, 1), length);
  rowSquares = addScaled(rowSquares, mul(radiance, radiance), length);
}

/** Runs of one colour, which most of an emission image is, are read once. */
function readRow(triangle: i32, start: v128, end: v128, step: f32, height: f32): void {
  const length = (xOf(end) - xOf(start)) / step;
  if (!(length > 0)) return;
  const texture = materials.emissionTexture[triangles.material[triangle]];
  const varies = hasAlpha(triangle);
  const firstUvs = texture < 0 ? splat(0) : uvsAt(triangle, zOf(start), wOf(start));
  const uvStep = texture < 0 ? splat(0) : scale(sub(uvsAt(triangle, zOf(end), wOf(end)), firstUvs), 1 / length);
  // In steps from the row's start: to the first edge between steps, and to where the run in hand began.
  const place = (xOf(start) as f64) / (step as f64);
  const edge = (floor(place) + 1 - place) as f32;
  let began: f32 = 0;
  let bytes: u32 = 0;
  let radiance = splat(0);
  rowTotal = rowSquares = splat(0);
  for (let i = 0, from: f32 = 0; from < length; from = edge + (i++ as f32)) {
    const middle = (from + min(edge + (i as f32), length)) / 2;
    const uvs = addScaled(firstUvs, uvStep, middle);
    const next = texture < 0 ? 0 : load<u32>(textures.pixels.address(pixelAt(texture, zOf(uvs), wOf(uvs))));
    if (next === bytes && from > 0 && !varies) continue;
    addRun(radiance, from - began);
    const at = mix(start, end, middle / length);
    radiance = scale(emissionBy(triangle, uvs), glowAt(triangle, zOf(at), wOf(at)));
    bytes = next;
    began = from;
  }
  addRun(radiance, length - began);
  total = addScaled(total, rowTotal, height * step);
  squares = addScaled(squares, rowSquares, height * step);
}

/** Reads the rows between the heights of `from` and `to`, from that edge across to the one from `top` to `bottom`. */
function readRows(triangle: i32, from: v128, to: v128, top: v128, bottom: v128, step: f32): void {
  for (let row = floor((yOf(from) as f64) / (step as f64)); row * (step as f64) < (yOf(to) as f64); row++) {
    const low = max(yOf(from), (row * (step as f64)) as f32);
    const high = min(yOf(to), ((row + 1) * (step as f64)) as f32);
    if (!(high > low)) continue;
    const a = mix(from, to, ((low + high) / 2 - yOf(from)) / (yOf(to) - yOf(from)));
    const b = mix(top, bottom, ((low + high) / 2 - yOf(top)) / (yOf(bottom) - yOf(top)));
    if (xOf(a) < xOf(b)) readRow(triangle, a, b, step, high - low);
    else readRow(triangle, b, a, step, high - low);
  }
}

function readTriangle(triangle: i32, a: v128, b: v128, c: v128, budget: f32): void {
  if (yOf(b) < yOf(a)) readTriangle(triangle, b, a, c, budget);
  else if (yOf(c) < yOf(b)) readTriangle(triangle, a, c, b, budget);
  else {
    const pixels = areaBetween(a, b, c) / 2;
    const width = max(xOf(a), max(xOf(b), xOf(c))) - min(xOf(a), min(xOf(b), xOf(c)));
    const longest = max(width, yOf(c) - yOf(a));
    // Steps of a pixel, or of a power of two less, meet its edges, and give each its exact weight.
    let step = max<f32>(1, max(sqrt(pixels / budget), longest / budget));
    while (step * MIN_ROWS > longest) step /= 2;
    readRows(triangle, a, b, a, c, step);
    readRows(triangle, b, c, a, c, step);
  }
}

/** Whether a later emissive face lies on this point of a triangle, and faces the same way. */
function hasTwin(triangle: i32, at: v128): bool {
  const plane = triangles.planes[triangle];
  const margin = marginOf(triangle);
  const above = addScaled(pointAt(triangle, xOf(at), yOf(at)), plane, margin);
  if (!nearestHit(above, scale(plane, -1), 2 * margin, SOLID) || hitTriangle <= triangle) return false;
  return (
    dot(triangles.planes[hitTriangle], plane) > 0.9999 && sum(materials.emission[triangles.material[hitTriangle]]) > 0
  );
}

/** Whether a point of a triangle's back looks out of its component, or across more than a narrow hollow in it. */
function isBackOpen(triangle: i32, at: v128): bool {
  const component = components.ofTriangle[triangle];
  const normal = scale(triangles.planes[triangle], -1);
  const origin = addScaled(pointAt(triangle, xOf(at), yOf(at)), normal, marginOf(triangle));
  let room =
    (BACK_RAYS as f32) * NARROW * largest(sub(components.boxes[2 * component + 1], components.boxes[2 * component]));
  for (let ray = 0; ray < BACK_RAYS; ray++) {
    const direction = cosineDirection(normal, sobolU(ray, hash(triangle)), sobolV(ray, hash(~triangle)));
    if (!nearestHit(origin, direction, room, SOLID) || isSeeThrough(hitTriangle) || hasTrait(hitTriangle, TRANSLUCENT))
      return true;
    if (components.ofTriangle[hitTriangle] !== component) return true;
    room -= hitDistance;
  }
  return false;
}

/** @job For each part. A face that is given twice shines once. */
export function measureFacet(index: i32): void {
  const triangle = facets.owners[index];
  const a = facets.corners[3 * index];
  const b = facets.corners[3 * index + 1];
  const c = facets.corners[3 * index + 2];
  const middle = blend(a, b, c, 1.0 / 3, 1.0 / 3);
  if (hasTwin(triangle, middle)) return;
  facets.openBacks[index] = (sides.backs[triangle] !== 0 && isBackOpen(triangle, middle)) as u8;
  total = splat(0);
  squares = splat(0);
  const byColor = areaBetween(inPixels(triangle, a, 0), inPixels(triangle, b, 0), inPixels(triangle, c, 0));
  const byEmission = areaBetween(inPixels(triangle, a, 1), inPixels(triangle, b, 1), inPixels(triangle, c, 1));
  const image = (byEmission >= byColor) as i32;
  const budget = facets.budgets[index];
  if (max(byColor, byEmission) > 0.1) {
    readTriangle(
      triangle,
      inPixels(triangle, a, image),
      inPixels(triangle, b, image),
      inPixels(triangle, c, image),
      budget,
    );
  }
  if (wOf(total) === 0) {
    // With no image, or next to none of it, the part is read on a small one of its own.
    const side: f32 = hasAlpha(triangle) || materials.emissionTexture[triangles.material[triangle]] >= 0 ? MIN_ROWS : 1;
    const first = f32x4(0, 0, xOf(a), yOf(a));
    readRows(triangle, first, f32x4(0, side, xOf(b), yOf(b)), first, f32x4(side, side, xOf(c), yOf(c)), 1);
  }
  const mean = scale(total, 1 / wOf(total));
  facets.radiances[index] = withW(mean, sum(squares) > 0 ? 1 - (dot(mean, mean) * wOf(total)) / sum(squares) : 0);
}
