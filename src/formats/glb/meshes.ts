import type { GLTF } from '@gltf-transform/core';
import type { BakedMesh, BakedSurface, BakeShape } from '../../model/bake.js';
import type { MaterialCopy, Source } from '../../model/document.js';
import {
  decompose,
  determinant,
  IDENTITY,
  reverseWinding,
  transformMesh,
  translation,
} from '../../model/geometry/transform.js';
import { scale } from '../../model/geometry/vector.js';
import { once } from '../../model/once.js';
import type { GlbBuilder } from './builder.js';
import { objectOf, type PrimitiveExtras } from './extras.js';
import { createPlacer, type Placer } from './placement.js';
import { PrimitiveWriter } from './primitives.js';
import { type Portion, shareVertices } from './share-vertices.js';
import { describeVertices, isTriangles, restoreVertices, type Selection } from './source-vertices.js';

/** Hangs a bake's meshes in the tree that `glb` holds, and gives the copies of materials that they use. */
export function addMeshes(glb: GlbBuilder, bake: BakeShape): MaterialCopy[] {
  const writer = new PrimitiveWriter(glb, bake.materials);
  const placer = createPlacer(glb.json, bake);
  const originalOf = createOriginals();
  const meshes = new Map<number, GLTF.IMesh>();

  /** Without a source, on a node at the bake's origin. */
  function hang(
    primitives: GLTF.IMeshPrimitive[],
    source: Source | undefined,
    { id, names, source: given }: Partial<BakedSurface> = {},
  ): void {
    const {
      node,
      primitive,
      transform = IDENTITY,
    } = source ?? {
      node: placer.isUnmoved(given?.node) ? given?.node : undefined,
      transform: translation(bake.origin),
    };
    const index = primitive
      ? (node as number)
      : glb.addNode({ name: names?.node ?? id, ...decompose(transform) }, node);
    const mesh = once(
      meshes,
      index,
      () => ({ name: names?.mesh ?? id, ...primitive?.owner, primitives: [] }) as GLTF.IMesh,
    );
    mesh.primitives.push(...primitives);
  }

  const portions = apportion(bake.surfaces, placer, originalOf);
  for (const surface of bake.surfaces.filter((each) => each.meshes.length > 0)) {
    const source = portions.has(surface.meshes[0]) ? surface.source : undefined;
    const primitives = surface.meshes.flatMap((mesh) => {
      const posed = source?.posed ? writer.addPose(mesh) : undefined;
      const kiln = { surface: surface.id, back: mesh.back, uvSets: mesh.uvSets.length, posed };
      const extras = surface.lightmap ? { atlas: mesh.atlas, kiln } : { kiln: { ...kiln, previewAtlas: mesh.atlas } };
      return (portions.get(mesh) ?? [{ ...mesh, vertices: mesh }]).map((portion) => {
        const accessors = writer.addVertices(portion.vertices, () =>
          source ? restoreVertices(source, portion.vertices) : describeVertices(mesh),
        );
        return writer.describe({ ...portion, ...accessors }, surface.material, source, extras);
      });
    });
    hang(primitives, source, surface);
  }

  const selections = new Map<Source, Selection>();
  function describeUnbaked(
    source: Source,
    material: number,
    fields?: Partial<PrimitiveExtras['kiln']>,
  ): GLTF.IMeshPrimitive {
    const selection = once(selections, originalOf(source), () => selectAll(source));
    const accessors = writer.addVertices(selection, () => restoreVertices(source, selection));
    const kiln = { ...fields, dynamic: true, back: false, uvSets: source.mesh.uvSets.length } as const;
    return writer.describe({ ...accessors, indices: selection.indices }, material, source, { kiln });
  }
  for (const surface of bake.dynamic?.filter(({ mesh }) => mesh.indices.length > 0) ?? []) {
    const mesh = transformMesh(translation(scale(bake.origin, -1)), surface.mesh);
    const source = placer.place(surface.source, [mesh]) && surface.source;
    const pose = source?.posed
      ? restoreVertices({ mesh }, selectAll({ mesh: { ...mesh, indices: source.mesh.indices } })).attributes
      : undefined;
    const posed = pose && writer.addPose({ positions: pose.POSITION.values, normals: pose.NORMAL.values });
    hang([describeUnbaked(source ?? { mesh }, surface.material, { surface: surface.id, posed })], source, surface);
  }
  for (const { source, material } of bake.document?.undrawn ?? []) hang([describeUnbaked(source, material)], source);
  attach(glb, meshes);
  return writer.materialCopies;
}

/** The function gives the first source that it was given of those that are copies of this one. */
function createOriginals(): (source: Source) => Source {
  const numbers = new Map<unknown, number>();
  const originals = new Map<string, Source>();
  return (source) => {
    const { positions, indices, normals, colors, uvSets } = source.mesh;
    const parts = [positions, indices, normals, colors, source.primitive, ...uvSets];
    return once(originals, parts.map((part) => once(numbers, part, () => numbers.size)).join(), () => source);
  };
}

/** The primitives of each mesh that can go back to its source's node, wound as in that node's space. */
function apportion(
  surfaces: BakedSurface[],
  { place, isUnmoved }: Placer,
  originalOf: (source: Source) => Source,
): Map<BakedMesh, Portion[]> {
  const portions = new Map<BakedMesh, Portion[]>();
  const sides = new Map<Source, BakedMesh[][]>();
  const uses = new Map<unknown, number>();
  for (const { source } of surfaces) uses.set(source?.mesh.positions, (uses.get(source?.mesh.positions) ?? 0) + 1);
  for (const { source, meshes } of surfaces) {
    // A lone shape that nothing above it moves needs no space of its own, so its baked arrays are written as they are.
    if (!source || (!source.primitive && isUnmoved(source.node) && uses.get(source.mesh.positions) === 1)) continue;
    const frame = meshes.every((mesh) => mesh.sourceVertices) && place(source, meshes);
    if (!frame) continue;
    for (const mesh of meshes) {
      const indices = determinant(frame) < 0 ? reverseWinding(mesh.indices) : mesh.indices;
      portions.set(mesh, [{ vertices: { ...mesh, indices }, indices, lightmapUvs: mesh.lightmapUvs }]);
      // A pose is stored for the vertices as they were baked.
      if (!source.posed) once(sides, originalOf(source), () => [[], []])[Number(mesh.back)].push(mesh);
    }
  }
  for (const [{ mesh }, lists] of sides) {
    for (const copies of lists) {
      const shared = shareVertices(
        mesh,
        copies.flatMap((copy) => portions.get(copy) ?? []),
      );
      for (const [i, copy] of copies.entries()) portions.set(copy, shared[i]);
    }
  }
  return portions;
}

/** Flat triangles get a vertex for each corner, so that they can have normals. */
function selectAll(source: Source): Selection {
  const { indices, normals } = source.mesh;
  if (normals || !isTriangles(source)) return { indices, back: false };
  return { indices: indices.map((_, corner) => corner), sourceVertices: indices, back: false };
}

/** Gives nodes their meshes. One whose mesh was left out may have no skin or weights, nor a track for those. */
function attach(glb: GlbBuilder, meshes: Map<number, GLTF.IMesh>): void {
  const { json } = glb;
  const isMorphed = (node: number): boolean => meshes.get(node)?.primitives[0].targets !== undefined;
  json.nodes?.forEach((node, index) => {
    const mesh = meshes.get(index);
    if (mesh) node.mesh = glb.add('meshes', mesh);
    if (!isMorphed(index)) delete node.weights;
    if (!mesh?.primitives.some(({ attributes }) => 'JOINTS_0' in attributes)) delete node.skin;
    const atlases = mesh?.primitives.map(({ extras }) => extras?.atlas ?? null);
    if (atlases?.some((atlas) => atlas !== null)) node.extras = { ...objectOf(node.extras), atlases };
  });
  json.animations = json.animations
    ?.map((animation) => ({
      ...animation,
      channels: animation.channels.filter(
        ({ target }) => target.path !== 'weights' || isMorphed(target.node as number),
      ),
    }))
    .filter(({ channels }) => channels.length > 0);
}
