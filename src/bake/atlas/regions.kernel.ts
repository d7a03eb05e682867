// Labels the connected parts of a rectangle of texels.
import { Ints } from '../../compute/arrays.kernel';
import { texels } from './tables.kernel';
import { Block, BURIED, COVERED, OPEN_DOWN, OPEN_RIGHT } from './texel.kernel';

function rootOf(labels: Ints, texel: i32): i32 {
  while (labels[texel] !== texel) texel = labels[texel];
  return texel;
}

function join(labels: Ints, a: i32, b: i32): void {
  const rootA = rootOf(labels, a);
  const rootB = rootOf(labels, b);
  labels[max(rootA, rootB)] = min(rootA, rootB);
}

/** Whether a texel is open toward a later one, and alike in the `parting` bits of its links. @inline */
function leadsTo(texel: i32, later: i32, open: u8, parting: u8): bool {
  return ((texels.links[texel] ^ (texels.links[later] & parting)) & (open | parting)) === open;
}

/**
 * Gives each texel whose state, under `mask`, is `wanted` the first texel of its connected part. The others get -1.
 */
export function labelWhere(block: Block, labels: Ints, mask: u8, wanted: u8, parting: u8 = 0): void {
  const stride = block.stride;
  for (let row = 0; row < block.height; row++) {
    for (let column = 0, texel = block.first + row * stride; column < block.width; column++, texel++) {
      labels[texel] = (texels.states[texel] & mask) === wanted ? texel : -1;
      if (labels[texel] < 0) continue;
      if (column && labels[texel - 1] >= 0 && leadsTo(texel - 1, texel, OPEN_RIGHT, parting))
        labels[texel] = labels[texel - 1];
      const above = row ? labels[texel - stride] : -1;
      if (above >= 0 && above !== labels[texel] && leadsTo(texel - stride, texel, OPEN_DOWN, parting))
        join(labels, texel, above);
    }
  }
  for (let row = 0; row < block.height; row++) {
    for (let column = 0, texel = block.first + row * stride; column < block.width; column++, texel++) {
      if (labels[texel] >= 0) labels[texel] = labels[labels[texel]];
    }
  }
}

/** Labels the connected parts among the texels that take light. */
export function labelLit(block: Block, labels: Ints, parting: u8 = 0): void {
  labelWhere(block, labels, COVERED | BURIED, COVERED, parting);
}

/** Lists the texels of a block that carry `label`, and returns how many. */
export function listLabelled(block: Block, labels: Ints, label: i32, list: Ints): i32 {
  let count = 0;
  for (let row = 0; row < block.height; row++) {
    for (let column = 0, texel = block.first + row * block.stride; column < block.width; column++, texel++) {
      if (labels[texel] === label) list[count++] = texel;
    }
  }
  return count;
}

/** The first texel of the block's next region after this texel, or -1. Start from -1. */
export function nextRegion(block: Block, after: i32): i32 {
  for (let row = after < 0 ? 0 : (after - block.first) / block.stride; row < block.height; row++) {
    const start = block.first + row * block.stride;
    for (let texel = max(start, after + 1); texel < start + block.width; texel++) {
      if (texels.regions[texel] === texel) return texel;
    }
  }
  return -1;
}
