import { parse } from 'node:path';
import type { Source } from '../model/document.js';
import { meshArea } from '../model/geometry/mesh.js';
import type { Material } from '../model/material.js';
import type { LightSource, Scene, Sensor, Surface } from '../model/scene.js';
import type { Settings } from '../model/settings.js';
import { buildMeshes } from './build-meshes.js';
import { buildTree } from './build-tree.js';
import { lightByDefault } from './default-sky.js';
import { createUnbender } from './graph/panes.js';
import { checkCoordinates, placeObjects } from './graph/place-objects.js';
import type { SceneDraft } from './graph/scene-graph.js';
import { uniqueIds, withUniqueIds } from './graph/unique-ids.js';
import { checkLimit } from './input/check-limit.js';
import { mergeSettings } from './input/check-settings.js';
import { fail } from './input/problems.js';
import type { Reading } from './input/reading.js';

/** Writes a draft out in world space. `overrides` are the caller's settings, and `given` its lights. */
export async function buildScene(
  draft: SceneDraft,
  overrides: Partial<Settings>,
  given: LightSource[],
  reading: Reading,
): Promise<Scene> {
  const { place } = draft.root;
  const {
    shapes: asRead,
    undrawn,
    branches,
    lightNodes,
    hasOwnCameras,
    cameras,
    sensors,
    ...placed
  } = placeObjects(draft.root, given);
  const settings = mergeSettings(draft.settings, overrides);
  const { built, isDynamic, texelSize } = await buildMeshes(asRead, settings.texelSize, reading);
  const named = new Set(draft.materials);
  const unbend = createUnbender();
  // A solid that the scene itself names may be a sheet of water, and refracts whatever its shape.
  const shapes = asRead.map((each, i) => {
    const { shape } = each;
    return named.has(shape.material)
      ? each
      : { ...each, shape: { ...shape, material: unbend(shape.material, built[i].mesh) } };
  });
  const kept = [...shapes, ...undrawn].map(({ shape }) => shape);
  const variants = kept.flatMap((shape) => shape.variants ?? []);
  const materials = [...new Set([...kept, ...variants].map(({ material }) => material))];
  const groups = new Set([...placed.lights, ...materials].flatMap(({ group }) => group ?? []));
  checkLimit('lightGroups', groups.size, place);
  for (const { width, height } of cameras) checkLimit('imagePixels', width * height, place);

  const baked = shapes.flatMap(({ shape: { material } }, i) => (isDynamic[i] ? [] : { material, mesh: built[i].mesh }));
  if (!baked.some(({ mesh }) => meshArea(mesh) > 0)) {
    const advice = 'add a shape that is not dynamic, or a mesh with faces and not only points or lines';
    fail(`the scene has no surface to light; ${advice}`, place);
  }
  for (const { emission } of materials) checkCoordinates(emission, place);
  // A sun alone would leave shadows black, so it does not turn the default sky off.
  const isLit = placed.lights.some((light) => light.kind === 'sky' || !given.includes(light));
  const lights = withUniqueIds([...placed.lights, ...(isLit ? [] : lightByDefault(draft, baked, reading))]);

  const name = draft.name ?? parse(place.file).name;
  const { json, binary, nodeOf } = await buildTree(branches, name, reading);
  const materialIds = uniqueIds(materials.map((material) => ({ id: material.id, named: named.has(material) })));
  const materialIndices = new Map(materials.map((material, i) => [material, i]));
  const indexOf = (material: Material): number => materialIndices.get(material) as number;
  const sourceOf = ({ shape: { source, variants }, branch }: (typeof undrawn)[number]): Source => ({
    ...(source as Source),
    node: nodeOf(branch, source?.node),
    variants: variants?.map(({ material, names }) => ({ material: indexOf(material), names })),
  });
  const surfaceIds = uniqueIds(shapes.map(({ shape }) => shape));
  const surfaces = shapes.map((each, i): Surface => {
    const { shape, place, instance, branch, inBranch } = each;
    const { names, texelScale = 1, lightmap = true } = shape;
    const { mesh, local } = built[i];
    const source = shape.source ? sourceOf(each) : { mesh: local, node: nodeOf(branch), transform: inBranch };
    const material = indexOf(shape.material);
    return { id: surfaceIds[i], names, material, mesh, texelScale, lightmap, instance, source, place };
  });
  return {
    name,
    settings: { ...settings, texelSize },
    fittedTexels: settings.texelSize === undefined,
    materials: materials.map((material, i) => ({ ...material, id: materialIds[i] })),
    surfaces: surfaces.filter((_, i) => !isDynamic[i]),
    dynamic: surfaces
      .filter((_, i) => isDynamic[i])
      .map(({ id, names, material, mesh, source }) => ({ id, names, material, mesh, source })),
    document: {
      json,
      binary,
      undrawn: undrawn.map((each) => ({ source: sourceOf(each), material: indexOf(each.shape.material) })),
      lightNodes: lightNodes.flatMap(({ light, branch, node }) => {
        const { id } = lights[light];
        return id === undefined ? [] : [[id, nodeOf(branch, node) as number]];
      }),
      hasCameras: !hasOwnCameras && cameras.length > 0,
    },
    lights,
    cameras: withUniqueIds(cameras),
    sensors: withUniqueIds(sensors, 'sensor') as Sensor[],
    ...(placed.probes.length > 0 && { probes: placed.probes }),
    ...(placed.reflectionProbes.length > 0 && { reflectionProbes: withUniqueIds(placed.reflectionProbes) }),
    files: [...reading.files],
    warnings: [...reading.warnings],
  };
}
