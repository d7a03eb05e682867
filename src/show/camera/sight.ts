import { loadKernel } from '../../compute/node/load-kernel.js';
import { buildWorld } from '../../compute/rays/bvh.js';
import { allocateRays, cast } from '../../compute/rays/rays.js';
import type { Part } from '../../compute/rays/triangles.js';
import type { Workers } from '../../compute/workers.js';
import type { Bake } from '../../model/bake.js';
import { add, subtract, type Vector, vectorAt } from '../../model/geometry/vector.js';
import type { Camera } from '../../model/scene.js';
import { totalOf } from '../../model/total.js';

/** What a line of sight meets. */
export interface Glimpse {
  /** In metres, or infinite. */
  distance: number;
  /** The same number for faces of one surface that look about the same way. */
  thing: number;
  material: number;
  /** Whether it is the back of a one-sided face, as from within a wall. */
  isBack: boolean;
  /** Whether it is the back of a two-sided face, as from within a hollow prop. */
  isLining: boolean;
}

/** A camera, and how many things it shows. */
export interface Shot {
  camera: Camera;
  variety: number;
}

/** Looks from world positions along unit directions. */
export type Sight = (lines: [from: Vector, toward: Vector][]) => Promise<Glimpse[]>;

/** Of a scene with more, the surfaces with the smallest triangles are left out. Walls and floors never are. */
const MOST = { triangles: 400_000, meshes: 8000 };

export async function createSight(bake: Bake, workers: Workers): Promise<Sight> {
  const kernel = await loadKernel(workers);
  const world = await buildWorld(kernel, listParts(bake), bake.materials);
  const { surface, material, planes } = world.triangles;
  const origin = add(bake.origin, world.triangles.origin);
  const glimpseOf = (face: number, distance: number): Glimpse => {
    if (face < 0) return { distance: Infinity, thing: -1, material: -1, isBack: false, isLining: false };
    const triangle = face >> 1;
    const facing = [0, 1, 2].reduce((sum, axis) => 3 * sum + Math.round(0.9 * planes[4 * triangle + axis]) + 1, 0);
    const isBack = (face & 1) === 1 && !bake.materials[material[triangle]].twoSided;
    return {
      distance,
      thing: 27 * surface[triangle] + facing,
      material: material[triangle],
      isBack,
      isLining: (face & 1) === 1 && !isBack,
    };
  };
  return (lines) =>
    kernel.arena.scope(async () => {
      const rays = allocateRays(kernel.arena, lines.length);
      lines.forEach(([from, toward], i) => {
        rays.origins.set(subtract(from, origin), 4 * i);
        rays.directions.set([...toward, Infinity], 4 * i);
      });
      await cast(kernel, world, 'castRays', rays);
      return lines.map((_, i) => glimpseOf(rays.faces[i], rays.results[i]));
    });
}

function listParts({ surfaces, tiles }: Bake): Part[] {
  const sized = surfaces.map(({ meshes, material, firstTile, tileCount }) => {
    const fronts = meshes.filter(({ back }) => !back);
    const count = fronts.reduce((sum, { indices }) => sum + indices.length / 3, 0);
    const area = totalOf(tiles.area.subarray(firstTile, firstTile + tileCount));
    return { fronts, material, count, size: area / (count || 1) };
  });
  const parts: Part[] = [];
  let total = 0;
  for (const { fronts, material, count } of sized.sort((a, b) => b.size - a.size)) {
    if (total > MOST.triangles || parts.length > MOST.meshes) return parts;
    for (const mesh of fronts) parts.push({ mesh, material });
    total += count;
  }
  return parts;
}

/** How many things or materials a view shows, as if each took an equal share of it: 1 for a bare wall. */
export function varietyOf(view: Glimpse[], kind: 'thing' | 'material' = 'thing'): number {
  const counts = new Map<number, number>();
  for (const { [kind]: key } of view) counts.set(key, (counts.get(key) ?? 0) + 1);
  return Math.exp(
    [...counts.values()].reduce((sum, count) => sum - (count / view.length) * Math.log(count / view.length), 0),
  );
}

/** The direction that is `azimuth` degrees from +Z toward +X, and `elevation` degrees above the horizon. */
export function heading(azimuth: number, elevation: number): Vector {
  const [turn, rise] = [azimuth, elevation].map((degrees) => (degrees * Math.PI) / 180);
  return [Math.sin(turn) * Math.cos(rise), Math.sin(rise), Math.cos(turn) * Math.cos(rise)];
}

/** At most `count` of the items, evenly spread. */
export function thin<Item>(items: Item[], count: number): Item[] {
  const kept = Math.min(count, items.length);
  return Array.from({ length: kept }, (_, i) => items[Math.floor(((i + 0.5) * items.length) / kept)]);
}

/** `count` picks of tiles, each for an equal share of their area. A large one may be picked more than once. */
export function pickByArea<Item>(items: Item[], areaOf: (item: Item) => number, count: number): Item[] {
  const step = items.reduce((sum, item) => sum + areaOf(item), 0) / count;
  let due = step / 2;
  return items.flatMap((item) => {
    const picks = [];
    for (due -= areaOf(item); due < 0; due += step) picks.push(item);
    return picks;
  });
}

/** Whether a tile faces up. */
export function isFloor({ tiles }: Bake, tile: number): boolean {
  return tiles.normal[3 * tile + 1] > 0.9;
}

/** A point just over a floor tile, from which to look. */
export function justAbove({ tiles }: Bake, tile: number): Vector {
  return add(vectorAt(tiles.center, tile), [0, 0.05 * Math.sqrt(tiles.area[tile]), 0]);
}
