import { parse } from 'node:path';
import type { Place } from '../../model/errors.js';
import type { Transform } from '../../model/geometry/transform.js';
import type { Model, ModelPart } from '../graph/model.js';
import { createNode, type SceneNode, type Shape } from '../graph/scene-graph.js';
import { DEFAULT_MATERIAL } from '../graph/stock-materials.js';

/** What a scene changes about one part of a mesh file. */
export interface PartOverride extends Partial<Pick<Shape, 'material' | 'texelScale' | 'lightmap'>> {
  skip?: boolean;
  flat?: boolean;
}

export interface ModelPlacement {
  file: string;
  place: Place;
  id?: string;
  transform?: Transform;
  override?: (part: ModelPart) => PartOverride;
}

/** A node for one use of a mesh file. With an `id`, its only surface is `id`, or each of several `id/part`. */
export function placeModel(model: Model, { file, place, id, transform, override }: ModelPlacement): SceneNode {
  const kept = model.parts.map((part) => ({ part, ...override?.(part) })).filter(({ skip }) => !skip);
  const nameOf = ({ names }: ModelPart): string | undefined => names.node || names.mesh;
  const uses = new Map<string | undefined, number>();
  for (const { part } of kept) uses.set(nameOf(part), (uses.get(nameOf(part)) ?? 0) + 1);

  const shapes = kept.map(({ part, material, flat, texelScale, lightmap }): Shape => {
    const own = part.material === undefined ? undefined : model.materials[part.material];
    const path = kept.length === 1 && id ? [id] : [id, nameOf(part), uses.get(nameOf(part)) === 1 ? '' : own?.id];
    return {
      id: path.filter(Boolean).join('/') || parse(file).name,
      named: kept.length === 1 && id !== undefined,
      names: part.names,
      geometry: {
        triangles: part.triangles,
        // Vertex colours are part of the look that a new material replaces.
        buildMesh: () => ({ ...part.buildMesh(), ...(material && { colors: undefined }), ...(flat && FLAT) }),
      },
      material: material ?? own ?? DEFAULT_MATERIAL,
      texelScale,
      lightmap,
      instance: part.instance,
    };
  });
  return createNode(place, { transform, shapes, lights: model.lights, cameras: model.cameras, imported: true });
}

const FLAT = { normals: undefined, tangents: undefined };
