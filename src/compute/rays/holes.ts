import { once } from '../../model/once.js';
import { type Data, jobs } from '../boundary.js';
import type { Kernel } from '../kernel.js';
import type { Triangles } from './triangles.js';

type Geometry = Pick<Data, 'vertices' | 'materials' | 'textures'> & { triangles: Triangles };

/** Fills `triangles.holes`. */
export async function findHoles(kernel: Kernel, geometry: Geometry): Promise<void> {
  const { arena } = kernel;
  const { materials, textures, triangles } = geometry;
  if (materials.alphaCutoff.every((cutoff) => cutoff === 0)) return;
  await arena.scope(async () => {
    const [starts, depths, firsts] = [0, 1, 2].map(() => arena.array(Int32Array, textures.start.length));
    const byImage = new Map<number, number>();
    let cells = 0;
    materials.texture.forEach((texture, material) => {
      if (texture < 0 || materials.alphaCutoff[material] === 0) return;
      depths[texture] = Math.ceil(Math.log2(Math.max(textures.width[texture], textures.height[texture])));
      starts[texture] = once(byImage, textures.start[texture], () => {
        const start = cells;
        firsts[byImage.size] = texture;
        cells += (4 ** (depths[texture] + 1) - 1) / 3;
        return start;
      });
    });
    const data = { ...geometry, pyramids: { starts, depths, firsts, alphas: arena.array(Uint8Array, cells) } };
    await jobs.stackAlphas(kernel, byImage.size, data);
    await jobs.measureHoles(kernel, triangles.count, data);
  });
}
