import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { isBlack } from '../../model/color.js';
import {
  add,
  boundsOf,
  cross,
  length,
  normalize,
  scale,
  subtract,
  type UnitVector,
  type Vector,
} from '../../model/geometry/vector.js';
import { once } from '../../model/once.js';
import type { Scene } from '../../model/scene.js';
import type { SampledScene } from '../atlas/texels.js';

/** A triangle of even radiance that shines from its front. */
export interface Facet {
  triangle: number;
  corners: Vector[];
  center: Vector;
  normal: UnitVector;
  /** In m². */
  area: number;
  radiance: Vector;
}

/** Facets that belong together, and cast shadows as one light. */
export interface Emitter {
  material: number;
  facets: Facet[];
  /** Whether the emitter is so large that gather rays find it well, as they do the sky. */
  broad: boolean;
}

/** Textured emitters are cut into about this many facets in all, at most. */
const TEXTURED_FACETS = 4096;
const MAX_CUTS = 16;
/** Beyond this many emitters of one material, those near each other are joined. */
const MAX_EMITTERS = 1024;
/** Emitters of like brightness are broad once they cover this share of the scene's surface. */
const BROAD = 1 / 8;

function vectorOf(values: Float32Array, index: number): Vector {
  return [values[4 * index], values[4 * index + 1], values[4 * index + 2]];
}

/** The corners of cuts² equal triangles that make up one, as vectors of weights. */
function cutTriangle(cuts: number): number[] {
  const corners: number[] = [];
  const push = (...points: [number, number][]): number =>
    corners.push(...points.flatMap(([u, v]) => [u / cuts, v / cuts, 0, 0]));
  for (let v = 0; v < cuts; v++) {
    for (let u = 0; u + v < cuts; u++) {
      push([u, v], [u + 1, v], [u, v + 1]);
      if (u + v + 1 < cuts) push([u + 1, v], [u + 1, v + 1], [u, v + 1]);
    }
  }
  return corners;
}

async function measureFacets(kernel: Kernel, { materials }: Scene, sampled: SampledScene): Promise<Facet[]> {
  const { count, material } = sampled.triangles;
  const emits = materials.map(({ emission }) => !isBlack(emission));
  const emissive: number[] = [];
  for (let triangle = 0; triangle < count; triangle++) if (emits[material[triangle]]) emissive.push(triangle);
  const varies = (triangle: number): boolean => {
    const { emissionTexture, alphaCutoff, alphaBlend } = materials[material[triangle]];
    return !!emissionTexture || alphaCutoff !== undefined || alphaBlend;
  };
  const cuts = Math.min(MAX_CUTS, Math.ceil(Math.sqrt(TEXTURED_FACETS / (emissive.filter(varies).length + 1))));
  const [whole, cut] = [cutTriangle(1), cutTriangle(cuts)];
  const triangles = emissive.flatMap((triangle) => Array(varies(triangle) ? cuts ** 2 : 1).fill(triangle));
  return kernel.arena.scope(async () => {
    const emitters = {
      triangles: kernel.arena.copy(Int32Array, triangles),
      corners: kernel.arena.copy(
        Float32Array,
        emissive.flatMap((triangle) => (varies(triangle) ? cut : whole)),
      ),
      radiances: kernel.arena.vectors(triangles.length),
    };
    await jobs.measureEmitter(kernel, triangles.length, { ...sampled, emitters });
    return triangles.flatMap((triangle, index): Facet[] => {
      const [a, b, c] = [0, 1, 2].map((corner) => vectorOf(emitters.corners, 3 * index + corner));
      const span = cross(subtract(b, a), subtract(c, a));
      const radiance = vectorOf(emitters.radiances, index);
      if (isBlack(radiance) || length(span) === 0) return [];
      const center = scale(add(a, add(b, c)), 1 / 3);
      const front = { triangle, corners: [a, b, c], center, normal: normalize(span), area: length(span) / 2, radiance };
      const both = materials[material[triangle]].emits === 'both';
      return both ? [front, { ...front, corners: [a, c, b], normal: normalize(scale(span, -1)) }] : [front];
    });
  });
}

function groupFacets<Key>(facets: Facet[], keyOf: (facet: Facet) => Key): Map<Key, Facet[]> {
  const groups = new Map<Key, Facet[]>();
  for (const facet of facets) once(groups, keyOf(facet), () => []).push(facet);
  return groups;
}

/** The area that a ray has to choose from: the surfaces', or that of the box around them if the scene is sparse. */
function areaInView({ vertices }: SampledScene, tileArea: number): number {
  const { positions } = vertices;
  const { min, max } = boundsOf([positions.filter((_, i) => i % 4 < 3)]);
  const [x, y, z] = subtract(max, min);
  return Math.max(tileArea, 2 * (x * y + y * z + z * x));
}

/** Finds the scene's emissive surfaces: one emitter for each connected component of one material. */
export async function findEmitters(
  kernel: Kernel,
  scene: Scene,
  sampled: SampledScene,
  tileArea: number,
): Promise<Emitter[]> {
  const all = await measureFacets(kernel, scene, sampled);
  if (all.length === 0) return [];
  const byMaterial = [...groupFacets(all, ({ triangle }) => sampled.triangles.material[triangle])].map(
    ([material, facets]) => {
      const strengths = facets.map(({ radiance }) => radiance[0] + radiance[1] + radiance[2]);
      const peak = strengths.reduce((a, b) => Math.max(a, b));
      // A texture's bright part may be a small share of its surface.
      const shining = facets.reduce((sum, facet, i) => sum + (facet.area * strengths[i]) / peak, 0);
      return { material, facets, peak, shining };
    },
  );
  const needed = BROAD * areaInView(sampled, tileArea);
  return byMaterial.flatMap(({ material, facets, peak }) => {
    const alike = byMaterial.filter(
      (other) =>
        other.peak < 4 * peak &&
        peak < 4 * other.peak &&
        scene.materials[other.material].group === scene.materials[material].group,
    );
    const broad = alike.reduce((sum, { shining }) => sum + shining, 0) >= needed;
    let groups: Map<unknown, Facet[]> = groupFacets(facets, ({ triangle }) => sampled.components.roots[triangle]);
    for (let size = sampled.triangles.radius / 64; groups.size > MAX_EMITTERS; size *= 2) {
      groups = groupFacets(facets, ({ center }) => center.map((x) => Math.floor(x / size)).join());
    }
    return [...groups.values()].map((members) => ({ material, facets: members, broad }));
  });
}
