// A decal is a cut-out or a blend that lies close along a surface. It stands for paint, so it must not shade that: the
// dark under it would bleed out around its outline. The texels beneath take their light just over it instead.

import { unfocus } from '../../compute/rays/focus.kernel';
import { hitBack, hitDistance, hitTriangle, hitU, hitV, SOLID } from '../../compute/rays/hit.kernel';
import { hasAlpha, isPorous, marginOf, opacityAt } from '../../compute/rays/surface.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { nearestHit } from '../../compute/rays/traverse.kernel';
import { addScaled, dot, withW, wOf } from '../../compute/vector.kernel';
import { anyInBlock, focusOnBlock } from './blocks.kernel';
import { glowsBehind, PARALLEL, SHEET_GAP } from './enclosure.kernel';
import { LEAST_OPACITY } from './links.kernel';
import { charts, sides, texels } from './tables.kernel';
import { blockAt, isLit, OVERHUNG, planeOf } from './texel.kernel';

function hitIsDecal(plane: v128): bool {
  const shows = hitBack || sides.backs[hitTriangle] !== 0;
  const along = abs(dot(triangles.planes[hitTriangle], plane)) > PARALLEL;
  return shows && along && hasAlpha(hitTriangle) && !glowsBehind(hitTriangle);
}

/** Raises a texel's origin through the decals within `room` over it. Only the light that passes them meets it. */
function liftTexel(texel: i32, room: f32): void {
  const plane = planeOf(texels.faces[texel]);
  let origin = texels.origins[texel];
  let share: f32 = 1;
  while (room > 0 && nearestHit(origin, plane, room, SOLID) && hitIsDecal(plane)) {
    const step = hitDistance + marginOf(hitTriangle);
    origin = addScaled(origin, plane, step);
    room -= step;
    share *= 1 - opacityAt(hitTriangle, hitU, hitV);
  }
  texels.origins[texel] = withW(origin, wOf(texels.origins[texel]));
  texels.weights[texel] *= max(share, LEAST_OPACITY);
}

/** @job For each block, once no other job moves its texels. */
export function liftOverDecals(index: i32): void {
  const block = blockAt(index);
  if (!anyInBlock(texels.links, OVERHUNG, block, 0)) return;
  focusOnBlock(block);
  for (let place = 0; place < block.size; place++) {
    const texel = block.texel(place);
    // Leaves do shade each other.
    if (isLit(texel) && !isPorous(texels.faces[texel] >> 1))
      liftTexel(texel, min(SHEET_GAP, charts.texelSize[block.chart]));
  }
  unfocus();
}
