import type { GLTF } from '@gltf-transform/core';
import type { BakedMesh, BakeShape } from '../../model/bake.js';
import type { Source } from '../../model/document.js';
import { chain, decompose, IDENTITY, type Transform, translation } from '../../model/geometry/transform.js';
import { boundsOf, length, scale, subtract, type Vector } from '../../model/geometry/vector.js';
import { composeNode } from '../../read/gltf/nodes.js';

/** How far from its baked place a node may put a vertex, as a share of the scene's size: a few steps of a float. */
const TOLERANCE = 1e-6;

/** Positions from the bake's origin, and which of the source's each is, if they are not just those. */
type Placed = Pick<BakedMesh, 'sourceVertices' | 'blends'> & { positions: Float32Array | Float64Array };

/** For each node of the scene: the transform from its space to that of baked positions. */
export function placeFromOrigin({ nodes = [], scenes = [] }: GLTF.IGLTF, origin: Vector): Transform[] {
  const frames: Transform[] = [];
  const top = translation(scale(origin, -1));
  const pending = scenes[0].nodes.map((index): [number, Transform] => [index, top]);
  for (const [index, outer] of pending) {
    if (frames[index]) throw new Error('a node has two parents');
    frames[index] = chain(composeNode(nodes[index]), outer);
    for (const child of nodes[index].children ?? []) pending.push([child, frames[index]]);
  }
  return frames;
}

export interface Placer {
  /** Whether a node, or else the top of the scene, is in world space. */
  isUnmoved(node: number | undefined): boolean;
  /**
   * The transform of a source's node, if that puts its vertices where the bake had them. It does not if their
   * transform shears, if they lie too far from their pivot for a float, or if a program has changed the mesh.
   */
  place(source: Source | undefined, meshes: Placed[]): Transform | undefined;
}

export function createPlacer(json: GLTF.IGLTF, bake: BakeShape): Placer {
  const frames = placeFromOrigin(json, bake.origin);
  const top = translation(scale(bake.origin, -1));
  const outerOf = (node: number | undefined): Transform | undefined => (node === undefined ? top : frames[node]);
  const { min, max } = boundsOf([bake.tiles.center]);
  const slack = TOLERANCE * (length(subtract(max, min)) + bake.settings.tileSize);
  return {
    isUnmoved: (node) => node === undefined || String(outerOf(node)) === String(top),
    place(source: Source | undefined, meshes: Placed[]): Transform | undefined {
      const outer = source && outerOf(source.node);
      if (!outer) return undefined;
      const frame = chain(composeNode(decompose(source.transform ?? IDENTITY)), outer);
      const fits = source.posed || meshes.every((mesh) => lands(frame, source.mesh.positions, mesh, slack));
      return fits ? frame : undefined;
    },
  };
}

function lands(
  [x, y, z, origin]: Transform,
  local: Float64Array,
  { positions, sourceVertices, blends }: Placed,
  slack: number,
): boolean {
  for (let i = 0; 3 * i < positions.length; i++) {
    const at = 3 * (sourceVertices ? sourceVertices[i] : i);
    // A vertex of a cut lies between others.
    if (at >= local.length && at < local.length + (blends?.parents.length ?? 0)) continue;
    const a = Math.fround(local[at]);
    const b = Math.fround(local[at + 1]);
    const c = Math.fround(local[at + 2]);
    for (let k = 0; k < 3; k++) {
      const landed = x[k] * a + y[k] * b + z[k] * c + origin[k];
      if (!(Math.abs(landed - positions[3 * i + k]) <= slack + TOLERANCE * Math.abs(landed))) return false;
    }
  }
  return true;
}
