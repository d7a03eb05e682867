// Counts texels. Numbers the patches, whose texels are labelled with the first of them, and lists those texels.
import { Ints } from '../../compute/arrays.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { patches, texels } from './tables.kernel';
import { BURIED, blockAt, COVERED, isSensor, TEXEL_BATCH } from './texel.kernel';

/** For each block. Its patches and their texels are counted first, and the counts then become where those start. */
declare namespace census {
  /** The number that stands for the surface of sensors. */
  const sensors: i32;
  const surfaces: Ints;
  const firstPatch: Ints;
  const firstMember: Ints;
}

/** The blocks, in groups; where each group's patches start, and then their end; and the texels in all patches. */
declare namespace bySurface {
  const first: Ints;
  const members: Ints;
  const firstOfSurface: Ints;
  const texels: Ints;
}

declare namespace texelTally {
  const count: i32;
  /** Of those that are covered, and those that are buried. */
  const sums: Ints;
}

/** @job For each batch of texels. */
export function countTexels(batch: i32): void {
  let covered = 0;
  let buried = 0;
  for (let texel = batch * TEXEL_BATCH; texel < min(texelTally.count, (batch + 1) * TEXEL_BATCH); texel++) {
    covered += ((texels.states[texel] & COVERED) !== 0) as i32;
    buried += ((texels.states[texel] & BURIED) !== 0) as i32;
  }
  atomic.add<i32>(texelTally.sums.slot(0), covered);
  atomic.add<i32>(texelTally.sums.slot(1), buried);
}

/** @job For each block. */
export function countPatches(index: i32): void {
  const block = blockAt(index);
  for (let row = 0, start = block.first; row < block.height; row++, start += block.stride) {
    for (let texel = start; texel < start + block.width; texel++) {
      if (patches.ofTexel[texel] >= 0) census.firstMember[index]++;
      if (patches.ofTexel[texel] !== texel) continue;
      census.firstPatch[index]++;
      census.surfaces[index] = isSensor(texel) ? census.sensors : triangles.surface[texels.faces[texel] >> 1];
    }
  }
}

/** @job Once: turns the blocks' counts into starts, surface by surface. */
export function placePatches(_: i32): void {
  for (let surface = 0, patch = 0; surface <= census.sensors; surface++) {
    for (let at = bySurface.first[surface]; at < bySurface.first[surface + 1]; at++) {
      const block = bySurface.members[at];
      patch += census.firstPatch[block];
      bySurface.texels[0] += census.firstMember[block];
      census.firstPatch[block] = patch - census.firstPatch[block];
      census.firstMember[block] = bySurface.texels[0] - census.firstMember[block];
    }
    bySurface.firstOfSurface[surface + 1] = patch;
  }
}

/** @job For each block: a counting sort of its texels, by their patches. */
export function numberPatches(index: i32): void {
  const block = blockAt(index);
  let next = census.firstPatch[index];
  for (let row = 0, start = block.first; row < block.height; row++, start += block.stride) {
    for (let texel = start; texel < start + block.width; texel++) {
      const label = patches.ofTexel[texel];
      if (label < 0) continue;
      patches.ofTexel[texel] = label === texel ? next++ : patches.ofTexel[label];
      patches.first[patches.ofTexel[texel]]++;
    }
  }
  for (let patch = census.firstPatch[index], total = census.firstMember[index]; patch < next; patch++) {
    total += patches.first[patch];
    patches.first[patch] = total;
  }
  for (let row = block.height - 1; row >= 0; row--) {
    const start = block.first + row * block.stride;
    for (let texel = start + block.width - 1; texel >= start; texel--) {
      if (patches.ofTexel[texel] >= 0) patches.members[--patches.first[patches.ofTexel[texel]]] = texel;
    }
  }
}
