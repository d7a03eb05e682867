import type { GLTF } from '@gltf-transform/core';
import type { Accessors } from './accessors.js';
import type { GltfFile } from './gltf-file.js';
import type { PlacedNode } from './nodes.js';

/** What a channel can move, and its value in a node that gives none. */
const AT_REST: Record<string, number[] | undefined> = {
  translation: [0, 0, 0],
  rotation: [0, 0, 0, 1],
  scale: [1, 1, 1],
  weights: [],
};

/** Exporters that sample every object write tracks that stay this close to its pose, or closer. */
const STILL = 1e-5;

/** The nodes that some animation moves, and those whose morph targets one changes. */
export interface Motion {
  moved: Set<PlacedNode>;
  morphed: Set<PlacedNode>;
}

/** The channels of an animation that act on nodes. Those of extensions are not kept. */
export function listChannels({ channels }: GLTF.IAnimation): GLTF.IAnimationChannel[] {
  return channels.filter(({ target }) => target.node !== undefined && Object.hasOwn(AT_REST, target.path));
}

export function findMotion(file: GltfFile, accessors: Accessors, nodes: PlacedNode[]): Motion {
  const motion: Motion = { moved: new Set(), morphed: new Set() };
  for (const [index, animation] of (file.json.animations ?? []).entries()) {
    for (const channel of listChannels(animation)) {
      const path = `animations[${index}].channels[${animation.channels.indexOf(channel)}]`;
      const node = file.pick(nodes, 'nodes', channel.target.node, `${path}.target.node`);
      const { output, interpolation } = file.pick(animation.samplers, 'samplers', channel.sampler, `${path}.sampler`);
      const { values } = accessors.readAttribute(output, `animations[${index}].samplers[${channel.sampler}].output`);
      const property = channel.target.path;
      const mesh = property === 'weights' ? file.json.meshes?.[node.definition.mesh ?? -1] : undefined;
      const rest = node.definition[property] ?? mesh?.weights ?? (AT_REST[property] as number[]);
      // A spline's key is a slope, a value and a slope.
      const isSlope = (at: number): boolean =>
        interpolation === 'CUBICSPLINE' && Math.floor(at / rest.length) % 3 !== 1;
      const stays = (sign: number): boolean =>
        values.every((value, at) => {
          const resting = isSlope(at) ? 0 : sign * (rest[at % rest.length] ?? 0);
          return Math.abs(value - resting) <= STILL * (1 + Math.abs(resting));
        });
      if (stays(1) || (property === 'rotation' && stays(-1))) continue;
      motion[property === 'weights' ? 'morphed' : 'moved'].add(node);
    }
  }
  return motion;
}

/** The nearest node whose animation or skin moves this one's mesh. */
export function findMover(node: PlacedNode, { moved, morphed }: Motion): number | undefined {
  if (morphed.has(node) || node.definition.skin !== undefined) return node.index;
  let mover: PlacedNode | undefined = moved.size > 0 ? node : undefined;
  while (mover && !moved.has(mover)) mover = mover.parent;
  return mover?.index;
}
