import type { Mesh } from '../../model/geometry/mesh.js';
import { cross, length, subtract, vectorAt } from '../../model/geometry/vector.js';
import type { Texture, Wrap } from '../../model/material.js';

/** Spread over all the triangles, but each gets at least one. */
const SAMPLES = 4096;
/** The steps of the R2 sequence, which spreads any number of points evenly over a square. */
const STEPS = [0.7548776662466927, 0.5698402909980532];

/** The mean of a texture's red channel, from 0 to 1 and taken as linear, over the surface of the meshes that use it. */
export function meanRed({ image, uvSet, transform: t, wrapU, wrapV }: Texture, meshes: Mesh[]): number {
  const triangles = meshes.reduce((count, { indices }) => count + indices.length / 3, 0);
  const samples = Math.ceil(SAMPLES / triangles);
  let sum = 0;
  let total = 0;
  let taken = 0;
  for (const { positions, indices, uvSets } of meshes) {
    const uvs: Float32Array | undefined = uvSets[uvSet];
    for (let first = 0; first < indices.length; first += 3) {
      const [i, j, k] = indices.subarray(first, first + 3);
      const corner = vectorAt(positions, i);
      const weight = length(cross(subtract(vectorAt(positions, j), corner), subtract(vectorAt(positions, k), corner)));
      for (let sample = 0; sample < samples; sample++, taken++) {
        const [p, q] = STEPS.map((step) => (0.5 + step * taken) % 1);
        const [b, c] = p + q > 1 ? [1 - p, 1 - q] : [p, q];
        const [u, v] = [0, 1].map((axis) =>
          uvs ? (1 - b - c) * uvs[i * 2 + axis] + b * uvs[j * 2 + axis] + c * uvs[k * 2 + axis] : 0,
        );
        const x = pixelAt(t[0] * u + t[2] * v + t[4], image.width, wrapU);
        const y = pixelAt(t[1] * u + t[3] * v + t[5], image.height, wrapV);
        sum += weight * image.pixels[(y * image.width + x) * 4];
        total += weight;
      }
    }
  }
  return total > 0 ? sum / total / 255 : 1;
}

function pixelAt(coordinate: number, size: number, wrap: Wrap): number {
  const mirrored = Math.abs(coordinate - 2 * Math.round(coordinate / 2));
  const inside = wrap === 'clamp' ? coordinate : wrap === 'mirror' ? mirrored : coordinate - Math.floor(coordinate);
  return Math.max(0, Math.min(size - 1, Math.floor(inside * size)));
}
