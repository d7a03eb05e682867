import { parse } from 'node:path';
import { isBlack } from '../model/color.js';
import { type Mesh, meshArea } from '../model/geometry/mesh.js';
import { fitSegments, MIN_EMITTER_SEGMENTS, MIN_SEGMENTS } from '../model/geometry/shapes-curved.js';
import { transformMesh } from '../model/geometry/transform.js';
import { length } from '../model/geometry/vector.js';
import type { Scene, Sensor, Surface } from '../model/scene.js';
import { fitTexelSize, type Settings } from '../model/settings.js';
import { lightByDefault } from './default-sky.js';
import { checkCoordinates, type PlacedShape, placeObjects } from './graph/place-objects.js';
import { countTriangles, isCurve, type SceneDraft } from './graph/scene-graph.js';
import { uniqueIds, withUniqueIds } from './graph/unique-ids.js';
import { checkLimit } from './input/check-limit.js';
import { mergeSettings } from './input/check-settings.js';
import { fail } from './input/problems.js';
import type { Reading } from './input/reading.js';

/** Writes a draft out in world space. `overrides` are the caller's settings. */
export async function buildScene(draft: SceneDraft, overrides: Partial<Settings>, reading: Reading): Promise<Scene> {
  const { place } = draft.root;
  const { shapes, lights, cameras, sensors } = placeObjects(draft.root);
  const materials = [...new Set(shapes.map(({ shape }) => shape.material))];
  const groups = new Set([...lights, ...materials].flatMap(({ group }) => group ?? []));
  checkLimit('lightGroups', groups.size, place);
  for (const { width, height } of cameras) checkLimit('imagePixels', width * height, place);

  const settings = mergeSettings(draft.settings, overrides);
  const { meshes, texelSize } = await buildMeshes(shapes, settings.texelSize, reading);
  if (!meshes.some((mesh) => meshArea(mesh) > 0)) {
    fail('the scene has no surface to light; add a shape, or a mesh with faces and not only points or lines', place);
  }

  const surfaces = shapes.map(({ shape: { material } }, i) => ({ material, mesh: meshes[i] }));
  for (const { emission } of materials) checkCoordinates(emission, place);
  if (lights.length === 0) lights.push(...lightByDefault(draft, surfaces, reading));

  const named = new Set(draft.materials);
  const materialIds = uniqueIds(materials.map((material) => ({ id: material.id, named: named.has(material) })));
  const materialIndices = new Map(materials.map((material, i) => [material, i]));
  const surfaceIds = uniqueIds(shapes.map(({ shape }) => shape));
  return {
    name: draft.name ?? parse(place.file).name,
    settings: { ...settings, texelSize },
    fittedTexels: settings.texelSize === undefined,
    materials: materials.map((material, i) => ({ ...material, id: materialIds[i] })),
    surfaces: shapes.map(({ shape, place, instance }, i): Surface => {
      const { names, texelScale = 1, lightmap = true } = shape;
      const material = materialIndices.get(shape.material) as number;
      return { id: surfaceIds[i], names, material, mesh: meshes[i], texelScale, lightmap, instance, place };
    }),
    lights: withUniqueIds(lights),
    cameras: withUniqueIds(cameras),
    sensors: withUniqueIds(sensors, 'sensor') as Sensor[],
    files: [...reading.files],
    warnings: [...reading.warnings],
  };
}

/** Curves depend on the texel size, and a fitted texel size on the meshes, so it is fitted to the coarsest curves. */
async function buildMeshes(
  shapes: PlacedShape[],
  givenTexelSize: number | undefined,
  reading: Reading,
): Promise<{ meshes: Mesh[]; texelSize: number }> {
  const meshes: Mesh[] = [];
  let texelSize = givenTexelSize;
  if (texelSize === undefined) {
    let [area, triangles] = [0, 0];
    for (const placed of shapes) {
      const mesh = buildMesh(placed, MIN_SEGMENTS);
      meshes.push(mesh);
      area += meshArea(mesh) * (placed.shape.texelScale ?? 1) ** 2;
      triangles += mesh.indices.length / 3;
      await reading.pause();
    }
    texelSize = fitTexelSize(area, triangles);
  }

  const segments = shapes.map((placed) => segmentsOf(placed, texelSize));
  let triangles = 0;
  shapes.forEach(({ shape, place }, i) => {
    triangles += countTriangles(shape.geometry, segments[i]);
    checkLimit('triangles', triangles, place, 'use a larger texel size, which makes curves coarser, or fewer shapes');
  });
  for (const [i, placed] of shapes.entries()) {
    if (!meshes[i] || isCurve(placed.shape.geometry)) meshes[i] = buildMesh(placed, segments[i]);
    await reading.pause();
  }
  return { meshes, texelSize };
}

function segmentsOf({ shape, transform: [x, , z] }: PlacedShape, texelSize: number): number {
  const segments = fitSegments(Math.max(length(x), length(z)), texelSize / (shape.texelScale ?? 1)) || MIN_SEGMENTS;
  return isBlack(shape.material.emission) ? segments : Math.max(segments, MIN_EMITTER_SEGMENTS);
}

function buildMesh({ shape: { geometry }, transform, place }: PlacedShape, segments: number): Mesh {
  const mesh = transformMesh(transform, isCurve(geometry) ? geometry.tessellate(segments) : geometry.buildMesh());
  checkCoordinates(mesh.positions, place);
  return mesh;
}
