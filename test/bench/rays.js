// The kernel's rate for diffuse rays, on one thread and on all. Usage: node test/bench/rays.js SCENE [RAYS.bin]
// RAYS.bin gets the same triangles and rays for embree.cpp: two counts, the corners, the origins, the directions.
import { writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { loadKernel } from '../../dist/compute/node/load-kernel.js';
import { withWorkers } from '../../dist/compute/node/thread-pool.js';
import { buildWorld } from '../../dist/compute/rays/bvh.js';
import { allocateRays, cast } from '../../dist/compute/rays/rays.js';
import { add, cross, length, normalize, scale, subtract } from '../../dist/model/geometry/vector.js';
import { readScene } from '../../dist/read/read-scene.js';
import { bruteForceHit, cornersOf } from '../support/brute-force.js';
import { randomDirection, seededRandom } from '../support/random.js';

const RAYS = 2_000_000;
const RAYS_A_POINT = 64;
const [file, dump] = process.argv.slice(2);
const scene = await readScene(file);

/** Cosine-distributed rays from points spread evenly over the surfaces. */
function diffuseRays(kernel, world, corners) {
  const random = seededRandom(1);
  const spans = corners.map(([a, b, c]) => cross(subtract(b, a), subtract(c, a)));
  const area = spans.reduce((sum, span) => sum + length(span), 0);
  const rays = allocateRays(kernel.arena, RAYS);
  for (let i = 0, triangle = 0, reached = length(spans[0]); i < RAYS; i += RAYS_A_POINT) {
    while (reached < (i / RAYS) * area) reached += length(spans[++triangle]);
    const [[a, b, c], normal] = [corners[triangle], normalize(spans[triangle])];
    const [u, v] = [Math.sqrt(random()), random()];
    const point = add(add(scale(a, 1 - u), scale(b, u * (1 - v))), scale(c, u * v));
    for (let ray = i; ray < i + RAYS_A_POINT; ray++) {
      rays.origins.set(add(point, scale(normal, world.triangles.planes[4 * triangle + 3])), 4 * ray);
      rays.directions.set([...normalize(add(normal, randomDirection(random))), 1e30], 4 * ray);
    }
  }
  return rays;
}

for (const threads of new Set([1, availableParallelism()])) {
  await withWorkers({ threads }, async (workers) => {
    const kernel = await loadKernel(workers);
    const world = await buildWorld(kernel, scene.surfaces, scene.materials);
    const corners = Array.from({ length: world.triangles.count }, (_, triangle) => cornersOf(world, triangle));
    const rays = diffuseRays(kernel, world, corners);
    let best = Infinity;
    for (let run = 0; run < 6; run++) {
      const start = performance.now();
      await cast(kernel, world, 'castRays', rays);
      best = Math.min(best, performance.now() - start);
    }
    const rayAt = (i) => [rays.origins, rays.directions].map((column) => [...column.subarray(4 * i, 4 * i + 4)]);
    for (let i = 0; i < RAYS; i += RAYS / 10) {
      const { distance } = bruteForceHit(world, ...rayAt(i));
      if (Math.abs(distance - rays.results[i]) > 1e-4 * world.triangles.radius) throw new Error(`ray ${i} is wrong`);
    }
    const hits = rays.faces.filter((face) => face >= 0).length;
    console.log(`${threads} thread(s): ${(RAYS / best / 1000).toFixed(2)} million rays a second, ${hits} hits`);
    if (!dump || threads > 1) return;
    const parts = [new Float32Array([corners.length, RAYS, ...corners.flat(2)]), rays.origins, rays.directions];
    writeFileSync(dump, Buffer.concat(parts.map((part) => Buffer.from(part.slice().buffer))));
  });
}
