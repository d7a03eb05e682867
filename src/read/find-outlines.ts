import { isBlack, luminance } from '../model/color.js';
import { type Mesh, meshArea } from '../model/geometry/mesh.js';
import {
  add,
  type Bounds,
  boundsOf,
  cross,
  dot,
  length,
  scale,
  subtract,
  type Vector,
  vectorAt,
} from '../model/geometry/vector.js';
import type { Material } from '../model/material.js';
import { once } from '../model/once.js';

/** An outline's albedo is at most this. */
const DARK = 0.1;
/** It stands off what it wraps by at most this share of its own size, at most of the places that are tried. */
const GAP = 0.02;
const WRAPPED = 2 / 3;
const SAMPLES = 48;

interface Piece {
  material: Material;
  mesh: Mesh;
}

/**
 * The glTF materials that draw cartoon outlines: a dark, one-sided copy of a model, a little larger and inside out.
 * A viewer shows only its rim. In a bake, its backs would keep all light from the model.
 */
export function findOutlines(pieces: Piece[]): Set<Material> {
  const suspects = new Map<Material, Mesh[]>();
  for (const { material, mesh } of pieces) {
    const { gltf, twoSided, color, emission } = material;
    if (gltf && !twoSided && isBlack(emission) && luminance(color[0], color[1], color[2]) <= DARK)
      once(suspects, material, () => []).push(mesh);
  }
  const known = new Map<Mesh, Bounds>();
  const boundsFor = (mesh: Mesh): Bounds => once(known, mesh, () => boundsOf([mesh.positions]));
  const isOutline = ([material, meshes]: [Material, Mesh[]]): boolean => {
    if (!(meshes.reduce((sum, mesh) => sum + volumeOf(mesh, boundsFor(mesh)), 0) < 0)) return false;
    const others = pieces.filter((piece) => piece.material !== material).map(({ mesh }) => mesh);
    const wrapped = sampleFaces(meshes).filter(({ mesh, point, normal }) => {
      const { min, max } = boundsFor(mesh);
      const reach = GAP * length(subtract(max, min));
      const isNear = ({ min, max }: Bounds): boolean =>
        point.every((at, axis) => at > min[axis] - reach && at < max[axis] + reach);
      return others.some((other) => isNear(boundsFor(other)) && facesBack(other, point, scale(normal, reach)));
    });
    return wrapped.length >= WRAPPED * SAMPLES;
  };
  return new Set([...suspects].filter(isOutline).map(([material]) => material));
}

function cornersOf({ positions, indices }: Mesh, first: number): Vector[] {
  return [0, 1, 2].map((corner) => vectorAt(positions, indices[first + corner]));
}

/** Six times what a mesh encloses about its middle. It is negative if the mesh faces inward. */
function volumeOf(mesh: Mesh, { min, max }: Bounds): number {
  const middle = scale(add(min, max), 0.5);
  let sum = 0;
  for (let first = 0; first < mesh.indices.length; first += 3) {
    const [a, b, c] = cornersOf(mesh, first).map((corner) => subtract(corner, middle));
    sum += dot(a, cross(b, c));
  }
  return sum;
}

/** The middles of triangles, evenly by area. */
function sampleFaces(meshes: Mesh[]): { mesh: Mesh; point: Vector; normal: Vector }[] {
  const step = meshes.reduce((sum, mesh) => sum + meshArea(mesh), 0) / SAMPLES;
  const samples = [];
  let due = step / 2;
  for (const mesh of meshes) {
    for (let first = 0; first < mesh.indices.length; first += 3) {
      const [a, b, c] = cornersOf(mesh, first);
      const span = cross(subtract(b, a), subtract(c, a));
      for (due -= length(span) / 2; due < 0; due += step)
        samples.push({ mesh, point: scale(add(a, add(b, c)), 1 / 3), normal: scale(span, 1 / length(span)) });
    }
  }
  return samples;
}

/** Whether the segment from `point` along `reach` meets the front of a triangle. */
function facesBack(mesh: Mesh, point: Vector, reach: Vector): boolean {
  const { positions, indices } = mesh;
  const { min, max } = boundsOf([point, add(point, reach)]);
  const misses = (first: number, axis: number): boolean => {
    const a = positions[3 * indices[first] + axis];
    const b = positions[3 * indices[first + 1] + axis];
    const c = positions[3 * indices[first + 2] + axis];
    return Math.max(a, b, c) < min[axis] || Math.min(a, b, c) > max[axis];
  };
  for (let first = 0; first < indices.length; first += 3) {
    if (misses(first, 0) || misses(first, 1) || misses(first, 2)) continue;
    const [a, b, c] = cornersOf(mesh, first).map((corner) => subtract(corner, point));
    const span = cross(subtract(b, a), subtract(c, a));
    const share = dot(a, span) / dot(reach, span);
    if (share > 0 && share <= 1 && [cross(a, b), cross(b, c), cross(c, a)].every((edge) => dot(edge, reach) <= 0))
      return true;
  }
  return false;
}
