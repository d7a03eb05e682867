// Labels the connected parts of a rectangle of texels.
import { Ints } from '../../compute/arrays.kernel';
import { texels } from '../../compute/data.kernel';
import { BURIED, COVERED, OPEN_DOWN, OPEN_RIGHT, Square } from './texel.kernel';

function rootOf(labels: Ints, texel: i32): i32 {
  while (labels[texel] !== texel) texel = labels[texel];
  return texel;
}

function join(labels: Ints, a: i32, b: i32): void {
  const rootA = rootOf(labels, a);
  const rootB = rootOf(labels, b);
  labels[max(rootA, rootB)] = min(rootA, rootB);
}

/**
 * Gives each texel whose state, under `mask`, is `wanted` the first texel of its connected part. The others get -1.
 */
export function labelWhere(square: Square, labels: Ints, mask: u8, wanted: u8): void {
  const stride = square.stride;
  for (let row = 0; row < square.height; row++) {
    for (let column = 0, texel = square.first + row * stride; column < square.width; column++, texel++) {
      labels[texel] = (texels.states[texel] & mask) === wanted ? texel : -1;
      if (labels[texel] < 0) continue;
      if (column && labels[texel - 1] >= 0 && texels.links[texel - 1] & OPEN_RIGHT) labels[texel] = labels[texel - 1];
      if (row && labels[texel - stride] >= 0 && texels.links[texel - stride] & OPEN_DOWN)
        join(labels, texel, texel - stride);
    }
  }
  for (let row = 0; row < square.height; row++) {
    for (let column = 0, texel = square.first + row * stride; column < square.width; column++, texel++) {
      if (labels[texel] >= 0) labels[texel] = labels[labels[texel]];
    }
  }
}

/** Labels the connected parts among the texels that take light. */
export function labelLit(square: Square, labels: Ints): void {
  labelWhere(square, labels, COVERED | BURIED, COVERED);
}

/** Lists the texels of a square that carry `label`, and returns how many. */
export function listLabelled(square: Square, labels: Ints, label: i32, list: Ints): i32 {
  let count = 0;
  for (let row = 0; row < square.height; row++) {
    for (let column = 0, texel = square.first + row * square.stride; column < square.width; column++, texel++) {
      if (labels[texel] === label) list[count++] = texel;
    }
  }
  return count;
}
