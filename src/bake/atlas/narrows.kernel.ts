// Finds the texels that face another surface across a crack, as under a door. A tile gives off its mean light all over,
// so one that ran through there would light a dark room with the corridor's floor.
import { hitFace, hitTriangle, hitU, hitV, SOLID } from '../../compute/rays/hit.kernel';
import { isSeeThrough } from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { nearestHit } from '../../compute/rays/traverse.kernel';
import { dot } from '../../compute/vector.kernel';
import { anyInBlock } from './blocks.kernel';
import { hitIsUnlit, PARALLEL, SHEET_GAP } from './enclosure.kernel';
import { nearestTexel } from './locate.kernel';
import { labelLit } from './regions.kernel';
import { charts, patches, texels } from './tables.kernel';
import { blockAt, isLit, MOUTH, NARROW, neighbourOf, OVERHUNG, planeOf } from './texel.kernel';

/** Whether an opaque surface faces a point from across a crack. That is then the last hit. */
function facesCrack(point: v128, plane: v128): bool {
  if (!nearestHit(point, plane, SHEET_GAP, SOLID) || hitIsUnlit() || isSeeThrough(hitTriangle)) return false;
  return abs(dot(triangles.planes[hitTriangle], plane)) > PARALLEL;
}

/** @job For each block. It marks both sides of a crack, since a thin door can stand between two rows of texels. */
export function findNarrows(index: i32): void {
  const block = blockAt(index);
  if (!anyInBlock(texels.links, OVERHUNG, block, 0)) return;
  for (let place = 0; place < block.size; place++) {
    const texel = block.texel(place);
    if (!(texels.links[texel] & OVERHUNG) || !facesCrack(texels.origins[texel], planeOf(texels.faces[texel]))) continue;
    texels.links[texel] |= NARROW;
    const chart = charts.ofFace[hitFace()];
    // A part has no texels for the charts of other parts.
    if (chart >= 0 && charts.width[chart] > 0) texels.links[nearestTexel(hitFace(), chart, hitU, hitV)] |= NARROW;
  }
}

function isAtMouth(chart: i32, texel: i32): bool {
  for (let side = 1; side < 9 && !(texels.links[texel] & NARROW); side += 2) {
    const other = neighbourOf(chart, texel, side);
    if (other >= 0 && texels.links[other] & NARROW && isLit(other)) return true;
  }
  return false;
}

/** @job For each block of the tiles' size. A crack gets tiles of its own, and so does each of its mouths. */
export function labelTiles(index: i32): void {
  const block = blockAt(index);
  const cracked = block.size > 0 && anyInBlock(texels.links, NARROW, block, 1);
  for (let place = 0; cracked && place < block.size; place++)
    if (isAtMouth(block.chart, block.texel(place))) texels.links[block.texel(place)] |= MOUTH;
  labelLit(block, patches.ofTexel, NARROW | MOUTH);
}
