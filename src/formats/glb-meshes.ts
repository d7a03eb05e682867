import type { GLTF } from '@gltf-transform/core';
import type { Bake, BakedMesh, BakedSurface } from '../model/bake.js';
import { isBlack } from '../model/color.js';
import type { MaterialCopy, Source } from '../model/document.js';
import {
  chain,
  decompose,
  determinant,
  IDENTITY,
  reverseWinding,
  type Transform,
  transformMesh,
  translation,
} from '../model/geometry/transform.js';
import { boundsOf, scale } from '../model/geometry/vector.js';
import { once } from '../model/once.js';
import type { DynamicSurface } from '../model/scene.js';
import { composeNode } from '../read/gltf/nodes.js';
import { listUvSets } from '../read/gltf/source-material.js';
import type { GlbBuilder } from './glb-builder.js';
import { PREVIEW_UV_ATTRIBUTE, type PrimitiveExtras, texCoordOf } from './glb-extras.js';
import { Geometry, SharedGeometries } from './glb-geometry.js';
import { placeFromOrigin } from './glb-nodes.js';
import { describeVertices, isTriangles, restoreVertices, type Selection } from './source-vertices.js';

/** How far from its baked place a node may put a vertex, as a share of the scene's size: a few steps of a float. */
const TOLERANCE = 1e-6;

/** Hangs a bake's meshes in the tree that `glb` holds, and gives the copies of materials that they use. */
export function addMeshes(glb: GlbBuilder, bake: Bake): MaterialCopy[] {
  const writer = new MeshWriter(glb, bake);
  for (const surface of bake.surfaces) if (surface.meshes.length > 0) writer.addBaked(surface);
  for (const surface of bake.dynamic ?? []) if (surface.mesh.indices.length > 0) writer.addDynamic(surface);
  for (const { source, material } of bake.document?.undrawn ?? []) writer.addUndrawn(source, material);
  writer.finish();
  return writer.materialCopies;
}

class MeshWriter {
  readonly materialCopies: MaterialCopy[] = [];
  readonly #copyIndices = new Map<string, number>();
  readonly #glb: GlbBuilder;
  readonly #bake: Bake;
  readonly #shared = new SharedGeometries();
  /** For each node of the document, and for the scene's top: from its space to that of baked positions. */
  readonly #frames: Transform[];
  readonly #top: Transform;
  readonly #slack: number;
  readonly #variants: Map<string, number>;
  readonly #meshes = new Map<number, GLTF.IMesh>();

  constructor(glb: GlbBuilder, bake: Bake) {
    this.#glb = glb;
    this.#bake = bake;
    this.#top = translation(scale(bake.origin, -1));
    this.#frames = placeFromOrigin(glb.json, bake.origin);
    const { min, max } = boundsOf([...bake.surfaces.flatMap(({ meshes }) => meshes.map((mesh) => mesh.positions))]);
    this.#slack = TOLERANCE * Math.max(...[...min, ...max].map(Math.abs));
    const listed = glb.json.extensions?.KHR_materials_variants as { variants: { name: string }[] } | undefined;
    this.#variants = new Map(listed?.variants.map(({ name }, index) => [name, index]));
  }

  addBaked(surface: BakedSurface): void {
    const { id, source, meshes, lightmap } = surface;
    const frame = this.#frameOf(source);
    const restored = meshes.map((mesh) => {
      if (!source || !frame || !mesh.sourceVertices) return undefined;
      const indices = determinant(frame) < 0 ? reverseWinding(mesh.indices) : mesh.indices;
      const geometry = this.#shared.get(source, { ...mesh, indices });
      return source.posed || this.#lands(frame, geometry.positions, mesh.positions) ? geometry : undefined;
    });
    const placed = restored.every(Boolean) ? source : undefined;
    const primitives = meshes.map((mesh, i) => {
      const geometry = placed ? (restored[i] as Geometry) : new Geometry(describeVertices(mesh), mesh.indices);
      const kiln = { surface: id, back: mesh.back, uvSets: mesh.uvSets.length, posed: this.#addPose(placed, mesh) };
      const extras = lightmap ? { atlas: mesh.atlas, kiln } : { kiln: { ...kiln, previewAtlas: mesh.atlas } };
      return this.#describe(geometry, surface.material, placed, extras, mesh.lightmapUvs);
    });
    this.#hang(primitives, placed, surface);
  }

  addDynamic(surface: DynamicSurface): void {
    const { id, source, material } = surface;
    const frame = this.#frameOf(source);
    const mesh = transformMesh(this.#top, surface.mesh);
    const isPlaced =
      frame && (source?.posed || this.#lands(frame, new Float32Array(source?.mesh.positions ?? []), mesh.positions));
    const placed = isPlaced ? source : undefined;
    const selection = selectAll(placed ?? { mesh });
    const pose = placed?.posed ? restoreVertices({ mesh }, selection).attributes : undefined;
    const posed = pose && this.#addPose(placed, { positions: pose.POSITION.values, normals: pose.NORMAL.values });
    const kiln = { surface: id, dynamic: true, back: false, uvSets: mesh.uvSets.length, posed } as const;
    const geometry = this.#shared.get(placed ?? { mesh }, selection);
    this.#hang([this.#describe(geometry, material, placed, { kiln })], placed, surface);
  }

  addUndrawn(source: Source, material: number): void {
    const kiln = { dynamic: true, back: false, uvSets: source.mesh.uvSets.length } as const;
    const geometry = this.#shared.get(source, selectAll(source));
    this.#hang([this.#describe(geometry, material, source, { kiln })], source, { id: '' });
  }

  /** A node whose mesh was left out may have no skin or weights, nor a track for those. */
  finish(): void {
    const { json } = this.#glb;
    const { nodes = [] } = json;
    const isMorphed = (node: number): boolean => this.#meshes.get(node)?.primitives[0].targets !== undefined;
    nodes.forEach((node, index) => {
      const primitives = this.#meshes.get(index)?.primitives ?? [];
      if (!isMorphed(index)) node.weights &&= undefined;
      if (node.skin !== undefined && !primitives.some(({ attributes }) => 'JOINTS_0' in attributes))
        node.skin = undefined;
      const atlases = primitives.map(({ extras }) => extras?.atlas ?? null);
      if (atlases.some((atlas) => atlas !== null)) node.extras = { ...objectOf(node.extras), atlases };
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

  /** As it will be read from the file, so any shear is gone. */
  #frameOf(source?: Source): Transform | undefined {
    if (!source) return undefined;
    const outer = source.node === undefined ? this.#top : this.#frames[source.node];
    const { transform = IDENTITY } = source;
    return outer && transform !== IDENTITY ? chain(composeNode(decompose(transform)), outer) : outer;
  }

  /**
   * Whether a node puts vertices where the bake had them. It cannot if their transform shears, if they lie too far
   * from their pivot for a float, or if a program has changed the scene's mesh.
   */
  #lands([x, y, z, origin]: Transform, local: Float32Array, baked: Float32Array | Float64Array): boolean {
    if (local.length !== baked.length) return false;
    for (let i = 0; i < local.length; i += 3) {
      for (let k = 0; k < 3; k++) {
        const landed = x[k] * local[i] + y[k] * local[i + 1] + z[k] * local[i + 2] + origin[k];
        if (!(Math.abs(landed - baked[i + k]) <= this.#slack + TOLERANCE * Math.abs(landed))) return false;
      }
    }
    return true;
  }

  #addPose(source: Source | undefined, mesh: Pick<BakedMesh, 'positions' | 'normals'>): [number, number] | undefined {
    return source?.posed
      ? [this.#glb.addAttribute(mesh.positions, 3), this.#glb.addAttribute(mesh.normals, 3)]
      : undefined;
  }

  #describe(
    geometry: Geometry,
    material: number,
    source: Source | undefined,
    extras: PrimitiveExtras,
    atlasUvs?: Float32Array,
  ): GLTF.IMeshPrimitive {
    const glb = this.#glb;
    const { attributes: shared, indices, targets } = geometry.write(glb);
    const attributes = { ...shared };
    const ownUvs = atlasUvs && glb.addAttribute(atlasUvs, 2);
    if (ownUvs !== undefined) attributes[extras.atlas === undefined ? PREVIEW_UV_ATTRIBUTE : 'TEXCOORD_1'] = ownUvs;
    const variants = source?.variants ?? [];
    for (const set of [{ material }, ...variants].flatMap((each) => listUvSets(this.#bake.materials[each.material])))
      attributes[`TEXCOORD_${texCoordOf(set)}`] ??= glb.addAttribute(
        new Float32Array((geometry.positions.length / 3) * 2),
        2,
      );
    // glTF allows no gap in the numbering of UV sets. Another set fills one at no cost.
    const last = Math.max(
      ...Object.keys(attributes).map((name) => (name.startsWith('TEXCOORD_') ? Number(name.slice(9)) : 0)),
    );
    for (let set = 0; set < Math.min(last, MAX_UV_SETS); set++)
      attributes[`TEXCOORD_${set}`] ??= ownUvs ?? attributes[`TEXCOORD_${last}`];

    const mappings = variants.map(({ material, names }) => ({
      material: this.#materialFor(material, extras),
      variants: [...new Set(names.map((name) => this.#variants.get(name)))],
    }));
    return {
      ...{ attributes, indices, targets },
      mode: source && !isTriangles(source) ? (source.primitive?.mode as GLTF.MeshPrimitiveMode) : undefined,
      material: this.#materialFor(material, extras),
      extensions: mappings.length > 0 ? { KHR_materials_variants: { mappings } } : undefined,
      extras: { ...objectOf(source?.primitive?.extras), atlas: undefined, ...extras },
    };
  }

  #materialFor(index: number, { kiln: { back, dynamic } }: PrimitiveExtras): number {
    const { materials } = this.#bake;
    const { twoSided, emits, emission } = materials[index];
    const kind = dynamic ? twoSided && 'two-sided' : back && emits === 'front' && !isBlack(emission) && 'back';
    if (!kind) return index;
    return once(
      this.#copyIndices,
      `${index} ${kind}`,
      () => materials.length + this.materialCopies.push([index, kind]) - 1,
    );
  }

  /** Without a source, on a node at the bake's origin. */
  #hang(
    primitives: GLTF.IMeshPrimitive[],
    source: Source | undefined,
    { id, names }: Pick<BakedSurface, 'id' | 'names'>,
  ): void {
    const glb = this.#glb;
    const { node, primitive, transform = IDENTITY } = source ?? { transform: translation(this.#bake.origin) };
    const index = primitive
      ? (node as number)
      : glb.addNode({ name: names?.node ?? id, ...decompose(transform) }, node);
    const mesh = once(this.#meshes, index, () => {
      const made = { name: names?.mesh ?? id, ...primitive?.owner, primitives: [] } as GLTF.IMesh;
      (glb.json.nodes as GLTF.INode[])[index].mesh = glb.add('meshes', made);
      return made;
    });
    mesh.primitives.push(...primitives);
  }
}

/** More than any engine reads. It bounds what a wild number in a file can cost. */
const MAX_UV_SETS = 32;

/** Flat triangles get a vertex for each corner, so that they can have normals. */
function selectAll(source: Source): Selection {
  const { indices, normals } = source.mesh;
  if (normals || !isTriangles(source)) return { indices, back: false };
  return { indices: indices.map((_, corner) => corner), sourceVertices: indices, back: false };
}

function objectOf(extras: unknown): object | undefined {
  return typeof extras === 'object' && extras !== null ? extras : undefined;
}
