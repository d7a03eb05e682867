import { parse } from 'node:path';
import { isBlack } from '../model/color.js';
import type { Source } from '../model/document.js';
import { type Mesh, meshArea } from '../model/geometry/mesh.js';
import { type Curve, fitSegments, MIN_EMITTER_SEGMENTS, MIN_SEGMENTS } from '../model/geometry/shapes-curved.js';
import { transformMesh } from '../model/geometry/transform.js';
import { length } from '../model/geometry/vector.js';
import type { Material } from '../model/material.js';
import { once } from '../model/once.js';
import type { LightSource, Scene, Sensor, Surface } from '../model/scene.js';
import { fitTexelSize, type Settings } from '../model/settings.js';
import { buildTree } from './build-tree.js';
import { chooseDynamic } from './choose-dynamic.js';
import { lightByDefault } from './default-sky.js';
import { createUnbender } from './graph/panes.js';
import { checkCoordinates, type PlacedShape, placeObjects } from './graph/place-objects.js';
import { countTriangles, isCurve, type SceneDraft } from './graph/scene-graph.js';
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

/** A shape's triangles in world space, and in its own. */
interface Built {
  mesh: Mesh;
  local: Mesh;
}

/** Curves depend on the texel size, and a fitted texel size on the meshes, so it is fitted to the coarsest curves. */
async function buildMeshes(
  shapes: PlacedShape[],
  givenTexelSize: number | undefined,
  reading: Reading,
): Promise<{ built: Built[]; isDynamic: boolean[]; texelSize: number }> {
  const curves = new Map<Curve, Map<number, Mesh>>();
  const build = ({ shape: { geometry, source }, transform, place }: PlacedShape, segments: number): Built => {
    const tessellate = (curve: Curve): Mesh =>
      once(
        once(curves, curve, () => new Map<number, Mesh>()),
        segments,
        () => curve.tessellate(segments),
      );
    const local = isCurve(geometry) ? tessellate(geometry) : geometry.buildMesh();
    const mesh = transformMesh(transform, local);
    checkCoordinates(mesh.positions, place);
    return { mesh, local: source?.mesh ?? local };
  };
  const built: Built[] = [];
  for (const placed of shapes) {
    built.push(build(placed, MIN_SEGMENTS));
    await reading.pause();
  }
  const areas = built.map(({ mesh }) => meshArea(mesh));
  const isDynamic = chooseDynamic(
    shapes,
    built.map(({ mesh }) => mesh),
    areas,
    reading,
  );
  const sumBaked = (of: (index: number) => number): number =>
    isDynamic.reduce((sum, is, i) => sum + (is ? 0 : of(i)), 0);
  const texelSize =
    givenTexelSize ??
    fitTexelSize(
      sumBaked((i) => areas[i] * (shapes[i].shape.texelScale ?? 1) ** 2),
      sumBaked((i) => built[i].mesh.indices.length / 3),
    );

  const segments = shapes.map((placed) => segmentsOf(placed, texelSize));
  let triangles = 0;
  shapes.forEach(({ shape, place }, i) => {
    triangles += countTriangles(shape.geometry, segments[i]);
    checkLimit('triangles', triangles, place, 'use a larger texel size, which makes curves coarser, or fewer shapes');
  });
  for (const [i, placed] of shapes.entries()) {
    if (!isCurve(placed.shape.geometry)) continue;
    built[i] = build(placed, segments[i]);
    await reading.pause();
  }
  return { built, isDynamic, texelSize };
}

function segmentsOf({ shape, transform: [x, , z] }: PlacedShape, texelSize: number): number {
  const segments = fitSegments(Math.max(length(x), length(z)), texelSize / (shape.texelScale ?? 1)) || MIN_SEGMENTS;
  return isBlack(shape.material.emission) ? segments : Math.max(segments, MIN_EMITTER_SEGMENTS);
}
