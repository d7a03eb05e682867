import type { Mesh } from '../model/geometry/mesh.js';
import { once } from '../model/once.js';
import { totalOf } from '../model/total.js';
import { findOutlines } from './find-outlines.js';
import type { Branch, PlacedShape } from './graph/place-objects.js';
import { quote } from './input/problems.js';
import type { Reading } from './input/reading.js';

/**
 * Which shapes are dynamic: those that say so, outlines, and those that their file moves, unless that is most of the scene's area.
 * So a building on a turntable is baked, and its doors are still dynamic.
 */
export function chooseDynamic(shapes: PlacedShape[], meshes: Mesh[], areas: number[], reading: Reading): boolean[] {
  const outlines = findOutlines(shapes.map(({ shape: { material } }, index) => ({ material, mesh: meshes[index] })));
  const chosen = shapes.map(({ shape }) => shape.dynamic ?? outlines.has(shape.material));
  for (const { id } of outlines) {
    reading.warnings.add(
      `The material ${quote(id)} is an outline: a dark shell, inside out, that would keep all light from what it wraps. ` +
        'So it is dynamic, unless a <part> sets that to false.',
    );
  }
  const moving = new Map<Branch | undefined, Map<number, number[]>>();
  shapes.forEach(({ shape: { dynamic, mover }, branch }, index) => {
    if (chosen[index] || dynamic === false || mover === undefined) return;
    const movers = once(moving, branch, () => new Map<number, number[]>());
    once(movers, mover, () => []).push(index);
  });
  const half = totalOf(areas) / 2;
  const isMost = (indices: number[]): boolean => indices.reduce((sum, index) => sum + areas[index], 0) > half;
  const groups = [...moving.values()].flatMap((movers) => [...movers.values()]);
  const lesser = groups.filter((group) => !isMost(group)).flat();
  if (!isMost(lesser)) for (const index of lesser) chosen[index] = true;
  if (groups.some(([index]) => !chosen[index])) {
    reading.warnings.add(
      'Most of the scene is animated or skinned, so that is baked at rest, and its light will move with it. ' +
        'To choose, set dynamic on a <part>, or in the extras.kiln of a node.',
    );
  }
  return chosen;
}
