import { type Mesh, meshArea } from '../../model/geometry/mesh.js';
import type { Scene } from '../../model/scene.js';

/** A crease is too fine to deserve a seam if its angle, times the narrower face's width in texels, is below this. */
export const FINE = 0.1;
/** Past this many flat-shaded triangles of under `SMALL` texels each, wider creases between them go without, up to `WIDEST`. */
const MANY = 100_000;
export const SMALL = 4;
const WIDEST = 2;

function isFaceted({ normals, indices }: Mesh): boolean {
  if (!normals) return true;
  for (let at = 0; at < indices.length; at += 3) {
    const [a, b] = [3 * indices[at], 3 * indices[at + 1]];
    if (normals[a] * normals[b] + normals[a + 1] * normals[b + 1] + normals[a + 2] * normals[b + 2] < 0.9995)
      return false;
  }
  return true;
}

/**
 * The least crease between two small faces that gets a seam. Each seam costs a border of texels,
 * and a field of faceted rocks would otherwise have a chart for every triangle.
 */
export function leastSmallCrease({ surfaces, settings }: Scene): number {
  if (surfaces.reduce((sum, { mesh }) => sum + mesh.indices.length / 3, 0) < MANY) return FINE;
  const small = surfaces.reduce((sum, { mesh, texelScale }) => {
    const count = mesh.indices.length / 3;
    return meshArea(mesh) * (texelScale / settings.texelSize) ** 2 < SMALL * count && isFaceted(mesh)
      ? sum + count
      : sum;
  }, 0);
  return Math.min(WIDEST, FINE * Math.max(1, small / MANY) ** 2);
}
