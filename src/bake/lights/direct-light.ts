import type { Arena } from '../../compute/arena.js';
import { type Data, EMITTER, jobs, POINT, SUN } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { EFFORTS, type Effort } from '../../model/effort.js';
import { subtract, type Vector } from '../../model/geometry/vector.js';
import type { Scene } from '../../model/scene.js';
import { average, type Patches, paint } from '../atlas/patches.js';
import type { SampledScene } from '../atlas/texels.js';
import { clusterEmitters } from './clusters.js';
import { findEmitters } from './emitters.js';
import { type Lamp, type Layer, type Sources, splitLayers } from './layers.js';
import { skyGridFor } from './sky.js';

/** A layer with its direct light. */
export interface LitLayer extends Layer {
  /** From lamps and compact emitters, as vectors: at each texel, without and with only the hidden ones. */
  texels: Float32Array;
  hiddenTexels?: Float32Array;
  /** The means over each tile: of both, and of the hidden ones. */
  tiles: Float32Array;
  hiddenTiles?: Float32Array;
}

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
function tabulateLights(arena: Arena, { lamps, emitters }: Sources, origin: Vector): Data['lights'] {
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
async function directLight(
  kernel: Kernel,
  sampled: SampledScene,
  sources: Sources,
  effort: Effort,
): Promise<Float32Array> {
  const irradiance = kernel.arena.vectors(sampled.texels.count);
  if (sources.lamps.length + sources.emitters.length === 0) return irradiance;
  await kernel.arena.scope(async () => {
    await jobs.lightBlock(
      kernel,
      sampled.blocks.count,
      {
        ...sampled,
        ...(await clusterEmitters(kernel, sources.emitters)),
        lights: tabulateLights(kernel.arena, sources, sampled.triangles.origin),
        direct: { irradiance, fineness: effort.shadowFineness, samples: effort.shadowSamples },
      },
      { long: true },
    );
  });
  return irradiance;
}

/** Paints the tiles, sorts the scene's lights into layers, and traces each layer's direct light. */
export async function lightLayers(
  kernel: Kernel,
  scene: Scene,
  sampled: SampledScene,
  tiles: Patches,
): Promise<LitLayer[]> {
  await paint(kernel, sampled, tiles);
  const area = tiles.areas.reduce((a, b) => a + b, 0);
  const unlit = splitLayers(scene, await findEmitters(kernel, scene, sampled, area), skyGridFor(scene.lights));
  // A group's lights are weighed against that group alone, though others will mostly be on too.
  const usual = EFFORTS[scene.settings.quality];
  const effort = { ...usual, shadowFineness: usual.shadowFineness / unlit.length };
  const layers: LitLayer[] = [];
  for (const layer of unlit) {
    const texels = await directLight(kernel, sampled, layer.shown, effort);
    const hiddenTexels =
      layer.hidden.lamps.length > 0 ? await directLight(kernel, sampled, layer.hidden, effort) : undefined;
    const means = await average(kernel, sampled, tiles, texels);
    const hiddenTiles = hiddenTexels && (await average(kernel, sampled, tiles, hiddenTexels));
    const both = hiddenTiles ? means.map((mean, i) => mean + hiddenTiles[i]) : means;
    layers.push({ ...layer, texels, hiddenTexels, hiddenTiles, tiles: both });
  }
  return layers;
}
