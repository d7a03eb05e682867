import { isBlack } from '../model/color.js';
import { type Mesh, meshArea } from '../model/geometry/mesh.js';
import { type Curve, emitterSegments, fitSegments, MIN_SEGMENTS } from '../model/geometry/shapes-curved.js';
import { transformMesh } from '../model/geometry/transform.js';
import { length } from '../model/geometry/vector.js';
import { once } from '../model/once.js';
import { fitTexelSize } from '../model/settings.js';
import { chooseDynamic } from './choose-dynamic.js';
import { checkCoordinates, type PlacedShape } from './graph/place-objects.js';
import { countTriangles, isCurve } from './graph/scene-graph.js';
import { checkLimit } from './input/check-limit.js';
import type { Reading } from './input/reading.js';

/** A shape's triangles in world space, and in its own. */
interface Built {
  mesh: Mesh;
  local: Mesh;
}

/** Curves depend on the texel size, and a fitted texel size on the meshes, so it is fitted to the coarsest curves. */
export async function buildMeshes(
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

function segmentsOf({ shape, transform: [x, y, z] }: PlacedShape, texelSize: number): number {
  const radius = Math.max(length(x), length(z));
  const segments = fitSegments(radius, texelSize / (shape.texelScale ?? 1)) || MIN_SEGMENTS;
  if (!isCurve(shape.geometry) || isBlack(shape.material.emission)) return segments;
  return Math.max(segments, emitterSegments(shape.geometry, radius, length(y)));
}
