import { basename, parse } from 'node:path';
import { isBlack } from '../../model/color.js';
import type { Place } from '../../model/errors.js';
import type { Mesh } from '../../model/geometry/mesh.js';
import type { Transform } from '../../model/geometry/transform.js';
import type { Material } from '../../model/material.js';
import { once } from '../../model/once.js';
import type { LightSource } from '../../model/scene.js';
import type { Model, ModelPart, Named } from '../graph/model.js';
import { createNode, type SceneNode, type Shape } from '../graph/scene-graph.js';
import { DEFAULT_MATERIAL } from '../graph/stock-materials.js';
import type { PartSettings } from '../input/part-settings.js';
import { quote } from '../input/problems.js';
import type { Reading } from '../input/reading.js';

export interface ModelPlacement {
  file: string;
  place: Place;
  id?: string;
  transform?: Transform;
  /** Drops the file's normals. */
  flat?: boolean;
  /** What the scene sets for a part or light. It wins over what the file sets. */
  override?: (named: Named) => PartSettings;
  /** The scene's own, by id. */
  materials?: ReadonlyMap<string, Material>;
}

const FLAT = { normals: undefined, tangents: undefined };

/** Each emitter's copy for each light group, so that placements share it. */
const grouped = new WeakMap<Material, Map<string, Material>>();

/** A node for one use of a mesh file. With an `id`, its only surface is `id`, or each of several `id/part`. */
export function placeModel(model: Model, placement: ModelPlacement, reading: Reading): SceneNode {
  const { file, place, id, transform, flat, override, materials } = placement;
  const keep = <Item extends Named>(items: Item[]): [Item, PartSettings][] =>
    items
      .map((item): [Item, PartSettings] => [item, { ...item.settings, ...override?.(item) }])
      .filter(([, { skip }]) => !skip);
  const kept = keep(model.parts);
  const nameOf = ({ names }: ModelPart): string | undefined => names.node || names.mesh;
  const uses = new Map<string | undefined, number>();
  for (const [part] of kept) uses.set(nameOf(part), (uses.get(nameOf(part)) ?? 0) + 1);

  function findMaterial(name: string, part: ModelPart): Material | undefined {
    const found = materials?.get(name) ?? model.materials.find((material) => material.id === name);
    if (!found && name === part.settings?.material)
      reading.warnings.add(`${basename(file)}: extras.kiln names the material ${quote(name)}, which the scene lacks.`);
    return found;
  }

  function shapeOf([part, given]: [ModelPart, PartSettings]): Shape {
    const own = part.material === undefined ? undefined : model.materials[part.material];
    // An area lamp stays a lamp, whatever is set for the meshes around it.
    const settings = own?.visible === false ? { 'light-group': given['light-group'] } : given;
    const material = settings.material === undefined ? undefined : findMaterial(settings.material, part);
    const path = kept.length === 1 && id ? [id] : [id, nameOf(part), uses.get(nameOf(part)) === 1 ? '' : own?.id];
    // Vertex colours are part of the look that a new material replaces.
    const restyle = (mesh: Mesh): Mesh => ({ ...mesh, ...(material && { colors: undefined }), ...(flat && FLAT) });
    return {
      id: path.filter(Boolean).join('/') || parse(file).name,
      named: kept.length === 1 && id !== undefined,
      names: part.names,
      geometry: { triangles: part.triangles, buildMesh: () => restyle(part.buildMesh()) },
      material: inGroup(material ?? own ?? DEFAULT_MATERIAL, settings['light-group']),
      texelScale: settings['texel-scale'],
      lightmap: settings.lightmap,
      dynamic: settings.dynamic,
      instance: part.instance,
      mover: part.mover,
      source: part.source && { ...part.source, mesh: restyle(part.source.mesh) },
      variants: material
        ? undefined
        : part.variants?.map((each) => ({ ...each, material: model.materials[each.material] })),
    };
  }

  const { document } = model;
  const lights = keep(model.lights.map((light, i) => ({ light, aliases: [], ...document?.lights[i] })));
  // A lone part without a name takes the id itself.
  const isLone = !document && kept.length === 1 && !nameOf(kept[0][0]);
  return createNode(place, {
    name: isLone ? undefined : id,
    transform,
    shapes: kept.map(shapeOf),
    lights: lights.map(([{ light }, settings]) => adjustLight(light, settings)),
    cameras: model.cameras,
    imported: document && {
      document,
      undrawn: keep(document.undrawn).map(shapeOf),
      lightNodes: lights.map(([{ node }]) => node),
    },
  });
}

function inGroup(material: Material, group: string | undefined): Material {
  if (group === undefined || isBlack(material.emission)) return material;
  const copies = once(grouped, material, () => new Map<string, Material>());
  return once(copies, group, () => ({ ...material, group }));
}

function adjustLight(light: LightSource, { radius, angle, direct, 'light-group': group }: PartSettings): LightSource {
  const adjusted = { ...light, direct: direct ?? light.direct, ...(group !== undefined && { group }) };
  if (adjusted.kind === 'sky') return adjusted;
  return adjusted.kind === 'sun'
    ? { ...adjusted, angle: angle ?? adjusted.angle }
    : { ...adjusted, radius: radius ?? adjusted.radius };
}
