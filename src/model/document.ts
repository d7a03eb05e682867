import type { Mesh } from './geometry/mesh.js';
import type { Transform } from './geometry/transform.js';

/** What `scene.glb` keeps of a scene's files besides their meshes and materials: nodes, skins, animations, credits. */
export interface SceneDocument {
  /** glTF, and its one buffer. Only the glTF reader and writer look inside. */
  json: unknown;
  binary: Uint8Array;
  /** Points, lines and hidden meshes. They are kept, but neither baked nor previewed. */
  undrawn: { source: Source; material: number }[];
  /** The node of each light that came from a glTF file, by the light's id. */
  lightNodes: [id: string, node: number][];
  /** Whether the scene's cameras are among its nodes already. */
  hasCameras: boolean;
  /** Set in a stored bake, whose document has its meshes already: the copies of materials that those use. */
  materialCopies?: MaterialCopy[];
}

/** A material again: without emission for the backs of an emitter, or drawn on both sides for a dynamic surface. */
export type MaterialCopy = [material: number, kind: 'back' | 'two-sided'];

/** Where a surface was in its document, and its mesh as it was there. */
export interface Source {
  /** Copies of one mesh share its arrays. Its vertices and triangles are numbered as those in world space are. */
  mesh: Mesh;
  /** A glTF primitive's own node. Any other surface gets a node of its own, under this one if there is one. */
  node?: number;
  /** Of that new node. */
  transform?: Transform;
  primitive?: SourcePrimitive;
  /** Whether a skin or morph targets move it, so that its node alone does not place it. */
  posed?: boolean;
  /** Its other materials, each with the names of the variants that use it. */
  variants?: { material: number; names: string[] }[];
}

/** What a glTF primitive has beyond a `Mesh`. */
export interface SourcePrimitive {
  /** glTF's number for points, lines or triangles. */
  mode: number;
  /** Joints, weights, spare UV sets and the like, under their names in the file. */
  attributes: Record<string, Attribute>;
  targets: Record<string, Attribute>[];
  extras?: unknown;
  /** Of the mesh that holds it. */
  owner: { name?: string; weights?: number[]; extras?: unknown };
}

/** `size` numbers for each vertex. */
export interface Attribute {
  values: Float32Array;
  size: number;
}
