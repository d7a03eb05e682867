import { linearToSrgb } from '../../model/color.js';
import type { Mesh } from '../../model/geometry/mesh.js';
import { cross, length, subtract, vectorAt } from '../../model/geometry/vector.js';
import type { Texture } from '../../model/material.js';
import { readTexel, type Texel } from '../images/texels.js';

/** Spread over the triangles; where those are more, over an even choice of them. */
const SAMPLES = 4096;
/** The steps of the R2 sequence, which spreads any number of points evenly over a square. */
const STEPS = [0.7548776662466927, 0.5698402909980532];

/** A channel of a map that holds data and not colour, so that its bytes are linear. */
export function dataChannel(channel: number): (texel: Texel) => number {
  return (texel) => (channel === 3 ? texel[3] : linearToSrgb(texel[channel]));
}

/** The mean of what `measure` finds in a map, over the surface of the meshes that use it. */
export function meanOfMap(texture: Texture, meshes: Mesh[], measure: (texel: Texel) => number): number {
  const texel = new Float64Array(4);
  const triangles = meshes.reduce((count, { indices }) => count + indices.length / 3, 0);
  const samples = Math.ceil(SAMPLES / triangles);
  const stride = 3 * Math.ceil(triangles / (4 * SAMPLES));
  let sum = 0;
  let total = 0;
  let taken = 0;
  for (const { positions, indices, uvSets } of meshes) {
    const uvs: Float32Array | undefined = uvSets[texture.uvSet];
    for (let first = 0; first < indices.length; first += stride) {
      const [i, j, k] = indices.subarray(first, first + 3);
      const corner = vectorAt(positions, i);
      const weight = length(cross(subtract(vectorAt(positions, j), corner), subtract(vectorAt(positions, k), corner)));
      for (let sample = 0; sample < samples; sample++, taken++) {
        const [p, q] = STEPS.map((step) => (0.5 + step * taken) % 1);
        const [b, c] = p + q > 1 ? [1 - p, 1 - q] : [p, q];
        const [u, v] = [0, 1].map((axis) =>
          uvs ? (1 - b - c) * uvs[i * 2 + axis] + b * uvs[j * 2 + axis] + c * uvs[k * 2 + axis] : 0,
        );
        sum += weight * measure(readTexel(texture, u, v, texel));
        total += weight;
      }
    }
  }
  return total > 0 ? sum / total : 1;
}
