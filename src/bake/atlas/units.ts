import type { Arena } from '../../compute/arena.js';
import type { Data } from '../../compute/boundary.js';
import type { Scene, Surface } from '../../model/scene.js';

export type Units = Data['units'];

function sharesLayout(a: Surface, b: Surface): boolean {
  const same = a.instance === b.instance && a.lightmap === b.lightmap && a.texelScale === b.texelScale;
  return same && a.instance !== undefined && !!a.mesh.lightmapUvs && !!b.mesh.lightmapUvs;
}

export function findUnits(arena: Arena, { surfaces }: Scene): Units {
  const units = {
    ofSurface: arena.array(Int32Array, surfaces.length),
    supplied: arena.array(Uint8Array, surfaces.length),
  };
  surfaces.forEach((surface, index) => {
    units.ofSurface[index] =
      index > 0 && sharesLayout(surfaces[index - 1], surface) ? units.ofSurface[index - 1] : index;
    units.supplied[index] = Number(!!surface.mesh.lightmapUvs);
  });
  return units;
}
