// Numbers the patches, whose texels are labelled with the first of them, and lists those texels.
import { Ints } from '../../compute/arrays.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { patches, texels } from './tables.kernel';
import { blockAt, isSensor } from './texel.kernel';

/** For each block. Its patches and their texels are counted first, and the counts then become where those start. */
declare namespace census {
  /** The number that stands for the surface of sensors. */
  const sensors: i32;
  const surfaces: Ints;
  const firstPatch: Ints;
  const firstMember: Ints;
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
