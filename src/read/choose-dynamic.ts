import { once } from '../model/once.js';
import type { Branch, PlacedShape } from './graph/place-objects.js';
import type { Reading } from './input/reading.js';

/**
 * Which shapes are dynamic: those that say so, and those that their file moves, unless that is most of the scene's area.
 * So a building on a turntable is baked, and its doors are still dynamic.
 */
export function chooseDynamic(shapes: PlacedShape[], areas: number[], reading: Reading): boolean[] {
  const chosen = shapes.map(({ shape }) => shape.dynamic === true);
  const moving = new Map<Branch | undefined, Map<number, number[]>>();
  shapes.forEach(({ shape: { dynamic, mover }, branch }, index) => {
    if (dynamic !== undefined || mover === undefined) return;
    const movers = once(moving, branch, () => new Map<number, number[]>());
    once(movers, mover, () => []).push(index);
  });
  const half = areas.reduce((a, b) => a + b, 0) / 2;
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
