import { color, type Rgb } from '../../model/color.js';
import type { Mesh } from '../../model/geometry/mesh.js';
import { cross, dot, length, scale, subtract, type Vector, vectorAt } from '../../model/geometry/vector.js';
import type { Material } from '../../model/material.js';
import { once } from '../../model/once.js';
import { passedByFace } from './stock-materials.js';

/** A pane has this share of its area in faces that are parallel to within this cosine. The rest is its rim. */
const FLAT = { share: 0.8, cosine: 0.9998 };

/** For each vertex, one that stands for all that it is connected with, through triangles or by lying in one place. */
function findRoots({ positions, indices }: Mesh): Int32Array {
  const places = new Map<string, number>();
  const roots = new Int32Array(positions.length / 3).map((_, vertex) =>
    once(places, vectorAt(positions, vertex).join(), () => vertex),
  );
  const rootOf = (start: number): number => {
    let vertex = start;
    while (roots[vertex] !== vertex) vertex = roots[vertex] = roots[roots[vertex]];
    return vertex;
  };
  for (let i = 0; i < indices.length; i++) roots[rootOf(indices[i])] = rootOf(indices[i - (i % 3)]);
  return roots.map((_, vertex) => rootOf(vertex));
}

/** The mean thickness of a mesh whose components are all flat sheets or slabs; or else nothing. */
function thicknessOfPanes(mesh: Mesh): number | undefined {
  const { positions, indices } = mesh;
  const roots = findRoots(mesh);
  const components = new Map<number, { corner: Vector; span: Vector }[]>();
  for (let i = 0; i < indices.length; i += 3) {
    const [corner, b, c] = [0, 1, 2].map((k) => vectorAt(positions, indices[i + k]));
    once(components, roots[indices[i]], () => []).push({
      corner,
      span: cross(subtract(b, corner), subtract(c, corner)),
    });
  }
  let [volume, area] = [0, 0];
  for (const faces of components.values()) {
    const { corner: base, span: largest } = faces.reduce((a, b) => (length(b.span) > length(a.span) ? b : a));
    const axis = scale(largest, 1 / (length(largest) || 1));
    const level = faces.filter(({ span }) => Math.abs(dot(span, axis)) >= FLAT.cosine * length(span));
    const [flat, all] = [level, faces].map((some) => some.reduce((sum, { span }) => sum + length(span), 0));
    if (flat < FLAT.share * all) return undefined;
    volume += flat * level.reduce((most, { corner }) => Math.max(most, Math.abs(dot(subtract(corner, base), axis))), 0);
    area += flat;
  }
  return volume / (area || 1);
}

/** A solid's material for each face of a pane, which then has half of what the pane absorbs. */
function toPane({ ior = 1, absorption, ...material }: Material, thickness: number): Material {
  const pane = { ...material, transmission: material.transmission * passedByFace(ior) };
  if (!absorption || thickness === 0) return pane;
  const { color: hue = [1, 1, 1] as Rgb, textured = false } = material.tint ?? {};
  const [red, green, blue] = hue.map((share, c) => share * Math.exp((-absorption[c] * thickness) / 2));
  return { ...pane, tint: { color: color(red, green, blue), textured } };
}

/**
 * Gives a function from a mesh and its material to the material that it is baked with. Light leaves a flat pane the way
 * that it came, so a pane of a refracting material gets one that does not refract, which is far quicker and exact in its shadows.
 */
export function createUnbender(): (material: Material, mesh: Mesh) => Material {
  const panes = new Map<Material, Map<string, Material>>();
  return (material, mesh) => {
    const thickness = material.ior === undefined ? undefined : thicknessOfPanes(mesh);
    if (thickness === undefined) return material;
    const key = material.absorption ? thickness.toPrecision(2) : '';
    return once(
      once(panes, material, () => new Map()),
      key,
      () => toPane(material, thickness),
    );
  };
}
