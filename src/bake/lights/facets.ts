import { type Data, jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import type { World } from '../../compute/rays/bvh.js';
import type { Triangles } from '../../compute/rays/triangles.js';
import { isBlack } from '../../model/color.js';
import {
  add,
  cross,
  length,
  normalize,
  ORIGIN,
  scale,
  subtract,
  type UnitVector,
  type Vector,
  vectorAt,
} from '../../model/geometry/vector.js';
import type { Material } from '../../model/material.js';
import { once } from '../../model/once.js';
import type { Scene } from '../../model/scene.js';

/** A triangle of even radiance that shines from its front. */
export interface Facet {
  triangle: number;
  corners: Vector[];
  center: Vector;
  normal: UnitVector;
  /** In m². */
  area: number;
  radiance: Vector;
  /** The share of its triangle that it covers; 0 on a back. */
  share: number;
}

export function areaOf(facets: Facet[]): number {
  return facets.reduce((sum, { area }) => sum + area, 0);
}

/** By area. */
export function meanOf(facets: Facet[], key: 'center' | 'normal' | 'radiance'): Vector {
  return scale(
    facets.reduce((sum, facet) => add(sum, scale(facet[key], facet.area)), ORIGIN),
    1 / areaOf(facets),
  );
}

/** The sphere about their centre that holds every corner. */
export function sphereOf(facets: Facet[]): { center: Vector; radius: number } {
  const center = meanOf(facets, 'center');
  let radius = 0;
  for (const { corners } of facets)
    for (const corner of corners) radius = Math.max(radius, length(subtract(corner, center)));
  return { center, radius };
}

/** Whether they all have one radiance, within 1%. */
export function isEven(facets: Facet[]): boolean {
  const mean = meanOf(facets, 'radiance');
  return facets.every(({ radiance }) => length(subtract(radiance, mean)) <= 0.01 * length(mean));
}

export function groupFacets<Key>(facets: Facet[], keyOf: (facet: Facet) => Key): Map<Key, Facet[]> {
  const groups = new Map<Key, Facet[]>();
  for (const facet of facets) once(groups, keyOf(facet), () => []).push(facet);
  return groups;
}

/** Rays end short of an emitter by more than they start above a surface, so that a texel never sees its own plane. */
export function liftOf({ planes }: Triangles, triangle: number): number {
  return 2 * planes[4 * triangle + 3];
}

type Surveyed = World & Pick<Data, 'sides' | 'components'>;

/** A part of a triangle: its corners as points, and as the weights of the triangle's second and third corners. */
interface Part {
  triangle: number;
  corners: Vector[];
  weights: Vector[];
  area: number;
}

/** Pixels that one round of cutting may read of a material. Later rounds read less area, and so miss none. */
const PIXELS = 2 ** 25;
/** A part is cut while it moves more than this share of its material's flux by a texel. */
const MISPLACED = 1e-3;
/** A material's finest detail, as a share of its width, however small the texels. */
const FINEST = 1 / 512;

export function powerOf({ area, radiance }: Pick<Facet, 'area' | 'radiance'>): number {
  return area * (radiance[0] + radiance[1] + radiance[2]);
}

function spanOf([a, b, c]: Vector[]): Vector {
  return cross(subtract(b, a), subtract(c, a));
}

function edgesOf({ corners }: Part): number[] {
  return corners.map((corner, k) => length(subtract(corners[(k + 1) % 3], corner)));
}

/** Across its longest edge. */
function halve(part: Part): Part[] {
  const edges = edgesOf(part);
  const first = edges.indexOf(Math.max(...edges));
  const second = (first + 1) % 3;
  return [first, second].map((moved) => {
    const move = (points: Vector[]): Vector[] => points.with(moved, scale(add(points[first], points[second]), 0.5));
    return { triangle: part.triangle, corners: move(part.corners), weights: move(part.weights), area: part.area / 2 };
  });
}

function wholeTriangles({ triangles, vertices }: World, materials: readonly Material[]): Part[] {
  const emits = materials.map(({ emission }) => !isBlack(emission));
  const weights: Vector[] = [
    [0, 0, 0],
    [1, 0, 0],
    [0, 1, 0],
  ];
  const parts: Part[] = [];
  for (let triangle = 0; triangle < triangles.count; triangle++) {
    if (!emits[triangles.material[triangle]]) continue;
    const corners = [0, 1, 2].map((k) => vectorAt(vertices.positions, triangles.indices[3 * triangle + k], 4));
    parts.push({ triangle, corners, weights, area: length(spanOf(corners)) / 2 });
  }
  return parts;
}

function sumByMaterial({ triangles }: World, parts: Part[], of: (part: Part, index: number) => number): number[] {
  const sums: number[] = [];
  parts.forEach((part, i) => {
    sums[triangles.material[part.triangle]] = (sums[triangles.material[part.triangle]] ?? 0) + of(part, i);
  });
  return sums;
}

/** Each part's mean radiance and unevenness, as vectors, and whether its back is open. `areas` are those of each material's parts. */
function measure(
  kernel: Kernel,
  world: Surveyed,
  parts: Part[],
  areas: number[],
): Promise<Pick<Data['facets'], 'radiances' | 'openBacks'>> {
  const { arena } = kernel;
  return arena.scope(async () => {
    const facets = {
      owners: arena.array(Int32Array, parts.length),
      corners: arena.vectors(3 * parts.length),
      budgets: arena.array(Float32Array, parts.length),
      radiances: arena.vectors(parts.length),
      openBacks: arena.array(Uint8Array, parts.length),
    };
    parts.forEach(({ triangle, weights, area }, i) => {
      facets.owners[i] = triangle;
      for (let k = 0; k < 3; k++) facets.corners.set(weights[k], 4 * (3 * i + k));
      facets.budgets[i] = 256 + (PIXELS * area) / areas[world.triangles.material[triangle]];
    });
    await jobs.measureFacet(kernel, parts.length, { ...world, facets });
    return { radiances: facets.radiances.slice(), openBacks: facets.openBacks.slice() };
  });
}

/** Exporters make nearly all materials two-sided. A back that cannot be seen, as within a globe or a tube, lights nothing. */
function hasBackFacet({ emits, twoSided, ior }: Material, isSeen: number): boolean {
  return emits === 'both' && (isSeen !== 0 || !twoSided || ior !== undefined);
}

/**
 * Cuts the scene's emissive triangles into facets, finely where an image is bright and uneven. Each has the mean
 * radiance of its pixels, at the image's full size, so the flux is exact however coarse the cut.
 */
export async function cutFacets(kernel: Kernel, { materials, settings }: Scene, world: Surveyed): Promise<Facet[]> {
  const facets: Facet[] = [];
  let details: number[] | undefined;
  let powers: number[] | undefined;
  for (let [parts, share] = [wholeTriangles(world, materials), 1]; parts.length > 0; share /= 4) {
    const areas = sumByMaterial(world, parts, ({ area }) => area);
    const { radiances, openBacks } = await measure(kernel, world, parts, areas);
    const powerAt = ({ area }: Part, i: number): number => powerOf({ area, radiance: vectorAt(radiances, i, 4) });
    details ??= areas.map((area) => Math.max(settings.texelSize, FINEST * Math.sqrt(area)));
    powers ??= sumByMaterial(world, parts, powerAt);
    const uneven: Part[] = [];
    for (const [i, part] of parts.entries()) {
      const { triangle, corners, area } = part;
      const [material, power] = [world.triangles.material[triangle], powerAt(part, i)];
      if (!(power > 0)) continue;
      const size = Math.max(...edgesOf(part)) / details[material];
      if (size > 0.5 && power * radiances[4 * i + 3] * size > MISPLACED * powers[material]) {
        uneven.push(...halve(part).flatMap(halve));
        continue;
      }
      const [a, b, c] = corners;
      const [center, normal] = [scale(add(a, add(b, c)), 1 / 3), normalize(spanOf(corners))];
      const front = { triangle, corners, center, normal, area, radiance: vectorAt(radiances, i, 4), share };
      facets.push(front);
      if (hasBackFacet(materials[material], openBacks[i]))
        facets.push({ ...front, corners: [a, c, b], normal: normalize(scale(normal, -1)), share: 0 });
    }
    parts = uneven;
  }
  return facets;
}
