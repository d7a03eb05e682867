import type { Place } from '../../model/errors.js';
import type { Mesh } from '../../model/geometry/mesh.js';
import { type Curve, MIN_SEGMENTS } from '../../model/geometry/shapes-curved.js';
import { IDENTITY, type Transform } from '../../model/geometry/transform.js';
import type { Material } from '../../model/material.js';
import type { ProbeRequest } from '../../model/probes.js';
import type { ReflectionRequest } from '../../model/reflections.js';
import type { Camera, LightSource, Sensor, Surface } from '../../model/scene.js';
import type { Settings } from '../../model/settings.js';
import { checkLimit } from '../input/check-limit.js';
import type { ModelDocument, ModelPart } from './model.js';

/** What a scene file says, before its nodes are placed in the world and its curves are cut into triangles. */
export interface SceneDraft {
  name?: string;
  settings: Partial<Settings>;
  /** The materials that the user named. They keep their ids, and others make way. */
  materials: Material[];
  root: SceneNode;
  /** Whether it is a mesh file alone, so that nobody has chosen its lights. */
  isBare?: boolean;
}

/** Triangles that are counted before they are built. */
export type Faces = Pick<ModelPart, 'triangles' | 'buildMesh'>;

/** A surface to be, in its node's space. */
export interface Shape
  extends Partial<Pick<Surface, 'names' | 'texelScale' | 'lightmap' | 'instance'>>,
    Pick<ModelPart, 'source' | 'mover'> {
  id: string;
  /** Whether the user chose the id. A made-up id makes way for a chosen one. */
  named: boolean;
  geometry: Faces | Curve;
  material: Material;
  variants?: { material: Material; names: string[] }[];
  /** If it is not given, that depends on `mover`. */
  dynamic?: boolean;
}

/** A node may have several parents, so a graph can stand for far more than it holds. */
export interface SceneNode {
  name?: string;
  transform: Transform;
  place: Place;
  children: SceneNode[];
  shapes: Shape[];
  lights: LightSource[];
  cameras: Camera[];
  sensors: (Omit<Sensor, 'id'> & { id?: string })[];
  probes: ProbeRequest[];
  reflectionProbes: ReflectionRequest[];
  /** If it holds a glTF file, whose cameras count only if the scene has none of its own. */
  imported?: { document: ModelDocument; undrawn: Shape[]; lightNodes: (number | undefined)[] };
  /** What it comes to with every repeat below it written out. Curves count at their coarsest. */
  totals: Record<(typeof TOTALS)[number], number>;
}

const TOTALS = [
  'nesting',
  'includes',
  'triangles',
  'lights',
  'sensors',
  'probeGrids',
  'reflectionProbes',
  'elements',
] as const;

/** Throws a `LimitError` if the node, written out, would pass a limit. */
export function createNode(
  place: Place,
  contents: Partial<Omit<SceneNode, 'place' | 'totals'>> & { isInclude?: boolean },
): SceneNode {
  const { transform = IDENTITY, children = [], shapes = [], lights = [], cameras = [], sensors = [] } = contents;
  const { name, imported, probes = [], reflectionProbes = [] } = contents;
  const carried = imported ? imported.undrawn.length + (imported.document.json.nodes?.length ?? 0) : 0;
  const totals = {
    nesting: 1,
    includes: contents.isInclude ? 1 : 0,
    triangles: shapes.reduce((sum, { geometry }) => sum + countTriangles(geometry, MIN_SEGMENTS), 0),
    lights: lights.length,
    sensors: sensors.length,
    probeGrids: probes.length,
    reflectionProbes: reflectionProbes.length,
    elements: Math.max(1, shapes.length + cameras.length, carried),
  };
  for (const child of children) {
    for (const key of TOTALS) {
      totals[key] = key === 'nesting' ? Math.max(totals[key], child.totals[key] + 1) : totals[key] + child.totals[key];
    }
  }
  for (const key of TOTALS) checkLimit(key, totals[key], place);
  return {
    name,
    transform,
    place,
    children,
    shapes,
    lights,
    cameras,
    sensors,
    probes,
    reflectionProbes,
    imported,
    totals,
  };
}

export function facesOf(mesh: Mesh): Faces {
  return { triangles: mesh.indices.length / 3, buildMesh: () => mesh };
}

export function isCurve(geometry: Faces | Curve): geometry is Curve {
  return 'tessellate' in geometry;
}

/** `segments` matters only to a curve. */
export function countTriangles(geometry: Faces | Curve, segments: number): number {
  return isCurve(geometry) ? geometry.countTriangles(segments) : geometry.triangles;
}
