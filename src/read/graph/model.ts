import type { GLTF } from '@gltf-transform/core';
import type { Source } from '../../model/document.js';
import type { Mesh } from '../../model/geometry/mesh.js';
import type { Material } from '../../model/material.js';
import type { Camera, LightSource, Surface } from '../../model/scene.js';
import type { PartSettings } from '../input/part-settings.js';

/** Lumens to one of Blender's watts. Its glTF exporter applies this to lamps, and leaves emission as it is. */
export const BLENDER_FACTOR = 683;

/** What a mesh file (glTF, OBJ or PLY) holds, in the file's own space. A scene places it and overrides its parts. */
export interface Model {
  /** Their ids are unique within the file. */
  materials: Material[];
  parts: ModelPart[];
  lights: LightSource[];
  cameras: Camera[];
  /** The absolute path of every file that was read. */
  files: string[];
  warnings: string[];
  /** The program that wrote the file, if it says. */
  generator?: string;
  document?: ModelDocument;
}

/** What a glTF file holds for `scene.glb` alone. */
export interface ModelDocument {
  file: string;
  /** Its nodes, skins, animations and cameras, and its one scene, with their buffers by URI. */
  json: GLTF.IGLTF;
  resources: Record<string, Uint8Array<ArrayBuffer>>;
  /** The names of its material variants. */
  variants: string[];
  /** Points, lines and hidden meshes. */
  undrawn: ModelPart[];
  /** For each of the model's lights. */
  lights: (Named & { node?: number })[];
}

/** Something that a `<part>` can change. */
export interface Named {
  /** Every name that `<part name>` can match: its ancestors', its node's, its mesh's or object's, its material's. */
  aliases: string[];
  /** What the file itself sets for it. */
  settings?: PartSettings;
}

export interface ModelOptions {
  /** Whose meaning the file's materials have. With `none`, its MTL files and textures are left unread. */
  materials: 'kiln' | 'mitsuba' | 'none';
  /** Of a PLY file's colours. By default whole numbers are sRGB, and floats are linear. */
  colorEncoding?: 'srgb' | 'linear';
  /** Leaves an OBJ file's smoothing groups unread. */
  ignoresSmoothing?: boolean;
}

/** Triangles of one material, placed once. */
export interface ModelPart extends Named, Pick<Source, 'variants'> {
  /** The names of its own node and of its mesh or object. */
  names: NonNullable<Surface['names']>;
  /** An index into the model's `materials`. It is absent if the file gives the part no material. */
  material?: number;
  /** Known without building the mesh, so that a file with too many instances is refused at no cost. */
  triangles: number;
  /** Gives the triangles in the file's space. Calls may share arrays, so the caller must not change them. */
  buildMesh(): Mesh;
  /** Parts with the same number are one placed mesh, and their `lightmapUvs` form one layout. Unique in the file. */
  instance?: number;
  /** In a glTF file, with the node numbered as there. */
  source?: Omit<Source, 'variants'>;
  /** The nearest node whose animation or skin moves it. */
  mover?: number;
}
