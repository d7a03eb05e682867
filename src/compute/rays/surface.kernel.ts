// What lies at a point of a triangle. The point is given by the weights u and v of the second and third corners.
import { Vectors } from '../arrays.kernel';
import { blend, cross, length, lower, mix, mul, normalize, splat, sub, wOf, xOf, yOf, zOf } from '../vector.kernel';
import { materials, textures, triangles, vertices } from './tables.kernel';

// `textures.wrapU` and `wrapV`
/** @shared */
export const WRAP_REPEAT = 0;
/** @shared */
export const WRAP_CLAMP = 1;
/** @shared */
export const WRAP_MIRROR = 2;

// Bits of `materials.traits`.
/** It colours the light that passes it. @shared */
export const TINTS = 1;
/** @shared */
export const MIRRORS = 2;
/** @shared */
export const REFRACTS = 4;
/** @shared */
export const TRANSLUCENT = 8;
/** @shared */
export const TWO_SIDED = 16;

/** A triangle thinner than this, for its length, is a line to 32-bit floats: it has no normal, and no ray can meet it. @shared */
export const THINNEST: f32 = 2e-7;

export function hasTrait(triangle: i32, traits: i32): bool {
  return (materials.traits[triangles.material[triangle]] & traits) !== 0;
}

export function vertexOf(triangle: i32, corner: i32): i32 {
  return triangles.indices[3 * triangle + corner];
}

export function cornerOf(triangle: i32, corner: i32): v128 {
  return vertices.positions[vertexOf(triangle, corner)];
}

export function interpolate(values: Vectors, triangle: i32, u: f32, v: f32): v128 {
  return blend(values[vertexOf(triangle, 0)], values[vertexOf(triangle, 1)], values[vertexOf(triangle, 2)], u, v);
}

export function pointAt(triangle: i32, u: f32, v: f32): v128 {
  return interpolate(vertices.positions, triangle, u, v);
}

/** The colour texture's coordinates, then the emission texture's. */
export function uvsAt(triangle: i32, u: f32, v: f32): v128 {
  return interpolate(vertices.uvs, triangle, u, v);
}

export function areaOf(triangle: i32): f32 {
  const a = cornerOf(triangle, 0);
  return length(cross(sub(cornerOf(triangle, 1), a), sub(cornerOf(triangle, 2), a))) / 2;
}

/** How far off the triangle a ray must start, so that rounding cannot make it hit that triangle. */
export function marginOf(triangle: i32): f32 {
  return wOf(triangles.planes[triangle]);
}

/** The shading normal of the front. */
export function normalAt(triangle: i32, u: f32, v: f32): v128 {
  const normal = interpolate(vertices.normals, triangle, u, v);
  const plane = triangles.planes[triangle];
  // A flat mesh has zero normals. So has, in effect, one whose normals disagree with its winding.
  const agreement = mul(normal, plane);
  return xOf(agreement) + yOf(agreement) + zOf(agreement) > 0.05 ? normalize(normal) : plane;
}

export function wrap(coordinate: f32, size: i32, mode: i32): i32 {
  let unit = coordinate;
  if (mode === WRAP_MIRROR) unit = 1 - abs(coordinate - 2 * floor(coordinate / 2) - 1);
  else if (mode === WRAP_REPEAT) unit = coordinate - floor(coordinate);
  return min(max((unit * (size as f32)) as i32, 0), size - 1);
}

/** Where the nearest pixel's bytes start. Callers average over many points, so no filter is needed. @inline */
export function pixelAt(texture: i32, u: f32, v: f32): i32 {
  const width = textures.width[texture];
  const row = wrap(v, textures.height[texture], textures.wrapV[texture]);
  return (textures.start[texture] + row * width + wrap(u, width, textures.wrapU[texture])) * 4;
}

/** Linear RGBA. */
function sample(texture: i32, u: f32, v: f32): v128 {
  const at = pixelAt(texture, u, v);
  const pixels = textures.pixels;
  const linear = textures.linear;
  return f32x4(linear[pixels[at]], linear[pixels[at + 1]], linear[pixels[at + 2]], (pixels[at + 3] as f32) / 255);
}

/** A colour times the vertex colours and the texture. @inline */
function painted(color: v128, triangle: i32, u: f32, v: f32): v128 {
  const material = triangles.material[triangle];
  if (vertices.colored) color = mul(color, interpolate(vertices.colors, triangle, u, v));
  if (materials.texture[material] >= 0) {
    const uv = uvsAt(triangle, u, v);
    color = mul(color, sample(materials.texture[material], xOf(uv), yOf(uv)));
  }
  return color;
}

/** Albedo, with alpha in the fourth lane. */
export function colorAt(triangle: i32, u: f32, v: f32): v128 {
  const color = painted(materials.color[triangles.material[triangle]], triangle, u, v);
  return lower(color, f32x4.replace_lane(splat(materials.maxAlbedo), 3, 1));
}

/** The value of a material's `tint`, `mirror` or `translucency`. */
export function filterAt(filter: v128, triangle: i32, u: f32, v: f32): v128 {
  return wOf(filter) > 0 ? painted(filter, triangle, u, v) : filter;
}

/** The colour of the light that passes, whether through the surface or through the holes in it. */
export function tintAt(triangle: i32, u: f32, v: f32): v128 {
  const material = triangles.material[triangle];
  const tint = filterAt(materials.tint[material], triangle, u, v);
  if (!hasAlpha(triangle) || hasTrait(triangle, REFRACTS)) return tint;
  const presence = presenceAt(triangle, u, v);
  const through = presence * materials.transmission[material];
  return mix(splat(1), tint, through / max<f32>(1e-9, through + 1 - presence));
}

/** The share of the light that lands which leaves the other side. */
export function translucencyAt(triangle: i32, u: f32, v: f32): v128 {
  return filterAt(materials.translucency[triangles.material[triangle]], triangle, u, v);
}

/** In cd/m², where `uvsAt` gives these. */
export function emissionBy(triangle: i32, uvs: v128): v128 {
  const material = triangles.material[triangle];
  if (materials.emissionTexture[material] < 0) return materials.emission[material];
  return mul(materials.emission[material], sample(materials.emissionTexture[material], zOf(uvs), wOf(uvs)));
}

export function emissionAt(triangle: i32, u: f32, v: f32): v128 {
  const material = triangles.material[triangle];
  return materials.emissionTexture[material] < 0
    ? materials.emission[material]
    : emissionBy(triangle, uvsAt(triangle, u, v));
}

/** Whether it is of a cut-out or a blend, and some of it is missing. */
export function hasAlpha(triangle: i32): bool {
  return triangles.holes[triangle] !== 0;
}

/** Whether an image shapes or colours its shadow. */
export function castsPicture(triangle: i32): bool {
  return hasAlpha(triangle) || wOf(materials.tint[triangles.material[triangle]]) > 0;
}

/** Whether any light passes it in a straight line. */
export function isPorous(triangle: i32): bool {
  return materials.transmission[triangles.material[triangle]] > 0 || hasAlpha(triangle);
}

export function isSeeThrough(triangle: i32): bool {
  return isPorous(triangle) || hasTrait(triangle, REFRACTS);
}

/** The share of light that passes it in a straight line, over all its area. */
export function porosityOf(triangle: i32): f32 {
  return (
    1 - (1 - materials.transmission[triangles.material[triangle]]) * (1 - (triangles.holes[triangle] as f32) / 255)
  );
}

/** As `colorAt` has it. Rays among leaves ask for this so often that the colour is worth leaving out. @inline */
export function alphaAt(triangle: i32, u: f32, v: f32): f32 {
  const material = triangles.material[triangle];
  let alpha: f32 = vertices.colored ? min<f32>(1, wOf(interpolate(vertices.colors, triangle, u, v))) : 1;
  if (materials.texture[material] >= 0) {
    const uv = uvsAt(triangle, u, v);
    alpha *= (textures.pixels[pixelAt(materials.texture[material], xOf(uv), yOf(uv)) + 3] as f32) / 255;
  }
  return alpha;
}

/** The share of the surface that is there: less than 1 in a cut-out or a blend. */
export function presenceAt(triangle: i32, u: f32, v: f32): f32 {
  if (!hasAlpha(triangle)) return 1;
  const cutoff = materials.alphaCutoff[triangles.material[triangle]];
  const alpha = alphaAt(triangle, u, v);
  return cutoff < 0 ? alpha : ((alpha >= cutoff) as f32);
}

/** The share of light that meets the surface, rather than passing through. */
export function opacityAt(triangle: i32, u: f32, v: f32): f32 {
  return (1 - materials.transmission[triangles.material[triangle]]) * presenceAt(triangle, u, v);
}

/** The share of light that lands on the surface, rather than passing through or turning. */
export function landingAt(triangle: i32, u: f32, v: f32): f32 {
  const material = triangles.material[triangle];
  return opacityAt(triangle, u, v) * (1 - materials.mirrored[material] - materials.refracted[material]);
}
