import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { EFFORTS } from '../../model/effort.js';
import { length, subtract } from '../../model/geometry/vector.js';
import { listSome } from '../../model/list-some.js';
import { MAP_FORMATS } from '../../model/maps.js';
import type { LightSource, Scene } from '../../model/scene.js';
import type { SampledScene } from '../atlas/texels.js';
import { buildClusters } from '../lights/clusters.js';
import type { Lamp } from '../lights/layers.js';
import { lampMember } from '../lights/members.js';
import { tabulateProfiles } from '../lights/profiles.js';

const CHANNELS = Array.from({ length: MAP_FORMATS.shadowMask.channels }, (_, channel) => channel);

/** An engine draws a live lamp through walls, so only their ranges keep two apart. */
function overlap(a: Lamp, b: Lamp): boolean {
  if (a.kind === 'sun' || b.kind === 'sun') return true;
  return length(subtract(a.position, b.position)) < (a.range ?? Infinity) + (b.range ?? Infinity);
}

function strengthOf(lamp: Lamp): number {
  return lamp.kind === 'sun' ? Number.MAX_VALUE : Math.max(...lamp.intensity);
}

/** If a shadow mask is asked for, gives each live lamp the first channel that none around it has, strongest first. */
export function withMaskChannels<Given extends Scene>(scene: Given): Given {
  if (!scene.settings.shadowMask) return scene;
  const live = scene.lights.filter((light): light is Lamp => light.kind !== 'sky' && !light.direct && light.shadows);
  const channels = new Map<LightSource, number | undefined>();
  for (const lamp of live.toSorted((a, b) => strengthOf(b) - strengthOf(a))) {
    const taken = new Set(live.filter((other) => overlap(lamp, other)).map((other) => channels.get(other)));
    channels.set(
      lamp,
      CHANNELS.find((channel) => !taken.has(channel)),
    );
  }
  const left = live.filter((lamp) => channels.get(lamp) === undefined);
  const names = left.map((lamp) => (lamp.id ? `"${lamp.id}"` : `light ${scene.lights.indexOf(lamp) + 1}`));
  const warnings = [...scene.warnings];
  if (live.length === 0)
    warnings.push('There is no shadow mask: no lamp or sun that casts shadows has direct="false".');
  if (left.length > 0) {
    warnings.push(
      `The shadow mask leaves out ${listSome(names, 5)}: ` +
        'it holds four lights that overlap. Bake their direct light, or give the lamps ranges that keep them apart.',
    );
  }
  const lights = scene.lights.map((light) =>
    channels.get(light) === undefined ? light : { ...light, shadowMask: channels.get(light) },
  );
  return { ...scene, lights, warnings };
}

export function maskedLamps({ lights }: Scene): Lamp[] {
  return lights.filter((light): light is Lamp => light.shadowMask !== undefined);
}

/** The share of each channel's lamp that gets to each texel, from 0 to 255, as vectors. */
export async function traceShadowMask(kernel: Kernel, sampled: SampledScene, scene: Scene): Promise<Float32Array> {
  const levels = kernel.arena.vectors(sampled.texels.count);
  await kernel.arena.scope(async () => {
    // An engine draws a luminaire as a plain lamp, so the mask must not end where its web does.
    const lamps = maskedLamps(scene).map((lamp) => ({ ...lamp, photometry: undefined }));
    const profiles = tabulateProfiles(kernel.arena, lamps);
    const members = lamps.map((lamp) => ({
      ...lampMember(lamp, sampled.triangles, profiles),
      power: [1, lamp.shadowMask as number, 0] as const,
    }));
    await jobs.maskBlock(kernel, sampled.blocks.count, {
      ...sampled,
      ...(await buildClusters(kernel, sampled, members)),
      direct: { samples: EFFORTS[scene.settings.quality].shadowSamples },
      masking: { levels },
    });
  });
  return levels;
}
