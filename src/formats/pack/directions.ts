import type { Bake, Lighting } from '../../model/bake.js';
import { MAP_FORMATS } from '../../model/maps.js';
import type { Material } from '../../model/material.js';

/** Texels this near a bumpy surface's own keep their directions, since filtering reads them. */
const REACH = 2;

/**
 * The same bake, with directions only where a normal map will read them. In a scene with no normal map, they were baked
 * for those that a page brings, and all are kept.
 */
export function withoutIdleDirections<T extends Bake>(bake: T, hasNormalMap: (material: Material) => boolean): T {
  if (!bake.lighting.maps?.direction) return bake;
  const isBumpy = new Uint8Array(bake.tiles.count);
  for (const { material, source, firstTile, tileCount } of bake.surfaces) {
    const materials = [{ material }, ...(source?.variants ?? [])].map((each) => bake.materials[each.material]);
    if (materials.some(hasNormalMap)) isBumpy.fill(1, firstTile, firstTile + tileCount);
  }
  if (!isBumpy.includes(1)) return bake;
  const areRead = bake.atlases.map(({ width, tileMap }) => {
    const isRead = new Uint8Array(tileMap.length);
    for (let texel = 0; texel < tileMap.length; texel++) {
      if (tileMap[texel] < 0 || !isBumpy[tileMap[texel]]) continue;
      for (let at = texel - REACH * width; at <= texel + REACH * width; at += width)
        if (at >= 0) isRead.fill(1, Math.max(0, at - REACH), at + REACH + 1);
    }
    return isRead;
  });
  const { channels, blank } = MAP_FORMATS.direction;
  const trim = (lighting: Lighting): Lighting => {
    const direction = lighting.maps?.direction?.map((levels, atlas) =>
      levels.map((level, i) => (areRead[atlas][Math.floor(i / channels)] ? level : blank)),
    );
    return direction ? { ...lighting, maps: { ...lighting.maps, direction } } : lighting;
  };
  const groups = bake.groups.map((group) => ({ ...group, lighting: trim(group.lighting) }));
  return { ...bake, lighting: trim(bake.lighting), groups };
}
