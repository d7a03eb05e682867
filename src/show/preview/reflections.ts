import type { Arena } from '../../compute/arena.js';
import type { Data } from '../../compute/boundary.js';
import type { Triangles } from '../../compute/rays/triangles.js';
import type { Bake, BakedMesh } from '../../model/bake.js';
import { add, scale, X_AXIS, Y_AXIS, Z_AXIS } from '../../model/geometry/vector.js';
import type { LightSource } from '../../model/scene.js';
import { Background } from './background.js';

/** Pixels along a face of the sky's cube, unless the sky is even. */
const SKY_SIZE = 192;

function paintSky(arena: Arena, lights: readonly LightSource[]): Pick<Data['baked'], 'sky' | 'skySize'> {
  const axes = [X_AXIS, Y_AXIS, Z_AXIS];
  const faces = [0, 1, 2, 3, 4, 5].map((face) => {
    const [ahead, across, down] = [0, 1, 2].map((turn) => axes[((face >> 1) + turn) % 3]);
    const corner = add(scale(ahead, face & 1 ? -1 : 1), scale(add(across, down), -1));
    return new Background(lights, { corner, stepX: scale(across, 2), stepY: scale(down, 2) });
  });
  const skySize = faces[0].varies ? SKY_SIZE : 1;
  const sky = arena.vectors(6 * skySize ** 2);
  for (let pixel = 0; pixel < 6 * skySize ** 2; pixel++) {
    const face = faces[Math.floor(pixel / skySize ** 2)];
    face.read(((pixel % skySize) + 0.5) / skySize, ((Math.floor(pixel / skySize) % skySize) + 0.5) / skySize);
    sky.set(face.light, 4 * pixel);
  }
  return { sky, skySize };
}

/** A bake's light as `reflections.kernel.ts` reads it. `triangles` were made of `parts`. */
export function tabulateBaked(
  arena: Arena,
  { atlases, lighting, lights, materials }: Bake,
  parts: { mesh: BakedMesh; material: number }[],
  { firstVertex }: Triangles,
): Data['baked'] {
  const firstTexel = [0];
  for (const { width, height } of atlases) firstTexel.push(firstTexel[firstTexel.length - 1] + width * height);
  const irradiance = arena.array(Float32Array, 3 * firstTexel[atlases.length] + 1);
  for (const [atlas, texels] of lighting.atlases.entries()) irradiance.set(texels, 3 * firstTexel[atlas]);
  const places = arena.vectors(firstVertex[parts.length]);
  const rows = parts.flatMap(({ mesh: { atlas, back, lightmapUvs }, material }, part) => {
    const { width, height } = atlases[atlas];
    for (let i = 0; i < lightmapUvs.length; i++)
      places[4 * (firstVertex[part] + (i >> 1)) + (i & 1)] = lightmapUvs[i] * (i & 1 ? height : width);
    return [firstTexel[atlas], width, height, Number(!back || materials[material].emits === 'both')];
  });
  return { places, parts: arena.copy(Int32Array, rows), irradiance, ...paintSky(arena, lights) };
}
