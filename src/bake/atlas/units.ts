import type { Geometry } from '../../compute/rays/bvh.js';
import type { Scene, Surface } from '../../model/scene.js';
import type { Span } from './topology.js';

/** Triangles in one worker's task. Fewer would spend more time on messages than on charts. */
const BATCH_TRIANGLES = 20_000;

/** Surfaces in a row that are unwrapped together: one alone, or all that share a supplied layout. */
export interface Unit {
  firstSurface: number;
  endSurface: number;
  supplied: boolean;
}

function sharesLayout(a: Surface, b: Surface): boolean {
  const same = a.instance === b.instance && a.lightmap === b.lightmap && a.texelScale === b.texelScale;
  return same && a.instance !== undefined && !!a.mesh.lightmapUvs && !!b.mesh.lightmapUvs;
}

export function findUnits({ surfaces }: Scene): Unit[] {
  const units: Unit[] = [];
  surfaces.forEach((surface, index) => {
    if (index > 0 && sharesLayout(surfaces[index - 1], surface)) units[units.length - 1].endSurface++;
    else units.push({ firstSurface: index, endSurface: index + 1, supplied: !!surface.mesh.lightmapUvs });
  });
  return units;
}

export function spanOf({ firstSurface, endSurface }: Unit, { triangles }: Geometry): Span {
  return {
    firstTriangle: triangles.firstTriangle[firstSurface],
    endTriangle: triangles.firstTriangle[endSurface],
    firstVertex: triangles.firstVertex[firstSurface],
    endVertex: triangles.firstVertex[endSurface],
  };
}

/** Runs of units, each worth a task. */
export function batchUnits(units: readonly Unit[], { triangles: { firstTriangle } }: Geometry): Unit[][] {
  const batches: Unit[][] = [];
  for (const unit of units) {
    const open = batches.at(-1);
    if (open && firstTriangle[unit.endSurface] - firstTriangle[open[0].firstSurface] < BATCH_TRIANGLES) open.push(unit);
    else batches.push([unit]);
  }
  return batches;
}
