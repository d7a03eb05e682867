import type { Surfaces } from '../atlas/texels.js';
import { subtract, type Vector } from '../geometry/vector.js';
import type { Arena } from '../parallel/arena.js';
import type { Kernel } from '../parallel/kernel.js';
import { clusterEmitters } from './clusters.js';
import type { Effort } from './effort.js';
import type { Lamp, Sources } from './layers.js';

// As in `kernel/light/lamps.ts`.
const SUN = 0;
const POINT = 1;
const EMITTER = 2;

function cosineOf(degrees: number): number {
  return Math.cos((degrees * Math.PI) / 180);
}

/** A lamp's cone factor is the square of `cosine from its axis * scale + offset`, clamped to 0..1. */
export function coneOf(lamp: Lamp): [scale: number, offset: number] {
  if (lamp.kind !== 'spot') return [0, 1];
  const scale = 1 / Math.max(1e-6, cosineOf(lamp.innerAngle) - cosineOf(lamp.outerAngle));
  return [scale, -cosineOf(lamp.outerAngle) * scale];
}

/** The kernel's `lights`: the lamps, then the emitters. */
function tabulateLights(arena: Arena, { lamps, emitters }: Sources, origin: Vector): object {
  const count = lamps.length + emitters.length;
  const lights = {
    count,
    kinds: arena.array(Uint8Array, count).fill(EMITTER),
    /** With the radius. */
    positions: arena.vectors(count),
    /** With the cosine of a sun's half angle. */
    directions: arena.vectors(count),
    powers: arena.vectors(count),
    coneScales: arena.array(Float32Array, count),
    coneOffsets: arena.array(Float32Array, count),
    linear: arena.array(Uint8Array, count),
    shadows: arena.array(Uint8Array, count).fill(1),
    roots: arena.copy(Int32Array, [...lamps.map(() => -1), ...emitters.keys()]),
  };
  lamps.forEach((lamp, i) => {
    lights.kinds[i] = lamp.kind === 'sun' ? SUN : POINT;
    lights.shadows[i] = Number(lamp.shadows);
    [lights.coneScales[i], lights.coneOffsets[i]] = coneOf(lamp);
    if (lamp.kind !== 'point') lights.directions.set(lamp.direction, 4 * i);
    if (lamp.kind === 'sun') {
      lights.directions[4 * i + 3] = cosineOf(lamp.angle / 2);
      lights.powers.set(lamp.irradiance, 4 * i);
    } else {
      lights.positions.set([...subtract(lamp.position, origin), lamp.radius], 4 * i);
      lights.powers.set(lamp.intensity, 4 * i);
      lights.linear[i] = Number(lamp.falloff === 'linear');
    }
  });
  return lights;
}

/** The irradiance from lamps and compact emitters at every texel, as vectors, in lux. */
export async function directLight(
  kernel: Kernel,
  surfaces: Surfaces,
  sources: Sources,
  effort: Effort,
): Promise<Float32Array> {
  const irradiance = kernel.arena.vectors(surfaces.texels.count);
  if (sources.lamps.length + sources.emitters.length === 0) return irradiance;
  const free = kernel.arena.mark();
  await kernel.run(
    'lightSquare',
    surfaces.squares.count,
    {
      ...surfaces,
      ...(await clusterEmitters(kernel, sources.emitters)),
      lights: tabulateLights(kernel.arena, sources, surfaces.triangles.origin),
      direct: { irradiance, care: effort.shadowCare, samples: effort.shadowSamples },
    },
    { long: true },
  );
  free();
  return irradiance;
}
