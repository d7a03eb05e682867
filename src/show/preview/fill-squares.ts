// Lights dynamic meshes from the probes. Each triangle has a square of texels, with its corners at the middles of three corner texels.
import type { Atlas, BakedMesh } from '../../model/bake.js';
import { add, dot, normalize, scale, type Vector, vectorAt } from '../../model/geometry/vector.js';
import { type Probes, probeSampler } from '../../model/probes.js';

interface FillJob {
  probes: Probes;
  light: Float32Array;
  origin: Vector;
  /** With three vertices of its own for each triangle. */
  meshes: BakedMesh[];
  atlas: Atlas;
  texels: Float32Array;
  /** The job fills every `parts`th triangle, from `part` on. */
  part: number;
  parts: number;
}

export function cornersOf(values: ArrayLike<number>, triangle: number): Vector[] {
  return [0, 1, 2].map((corner) => vectorAt(values, 3 * triangle + corner));
}

export function directionOf(vector: Vector): Vector {
  return dot(vector, vector) > 0 ? normalize(vector) : [0, 1, 0];
}

function blend(corners: Vector[], u: number, v: number): Vector {
  return add(scale(corners[0], 1 - u - v), add(scale(corners[1], u), scale(corners[2], v)));
}

export function fillSquares({ probes, light, origin, meshes, atlas, texels, part, parts }: FillJob): void {
  const sample = probeSampler(probes, light);
  const { width, height } = atlas;
  const fill = (mesh: BakedMesh, triangle: number): void => {
    const [u, v, farU] = vectorAt(mesh.lightmapUvs, triangle, 6);
    const [left, top, last] = [Math.floor(u * width), Math.floor(v * height), Math.round((farU - u) * width)];
    const positions = cornersOf(mesh.positions, triangle).map((corner) => add(corner, origin));
    const normals = cornersOf(mesh.normals, triangle);
    for (let y = 0; y <= last; y++) {
      for (let x = 0, at = 3 * ((top + y) * width + left); x <= last; x++, at += 3) {
        if (x + y <= last)
          texels.set(sample(blend(positions, x / last, y / last), directionOf(blend(normals, x / last, y / last))), at);
        // Past the long side, the light goes on in a plane, so that bilinear lookups within are linear.
        else
          for (let c = at; c < at + 3; c++)
            texels[c] = texels[c - 3] + texels[c - 3 * width] - texels[c - 3 * width - 3];
      }
    }
  };
  for (const mesh of meshes)
    for (let triangle = part; 3 * triangle < mesh.indices.length; triangle += parts) fill(mesh, triangle);
}

export const FILL_SQUARES = { url: import.meta.url, run: fillSquares };
