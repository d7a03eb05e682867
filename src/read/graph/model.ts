import type { Mesh } from '../../model/geometry/mesh.js';
import type { Material } from '../../model/material.js';
import type { Camera, LightSource, Surface } from '../../model/scene.js';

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
}

export interface ModelOptions {
  /** Whose meaning the file's materials have. With `none`, its MTL files and textures are left unread. */
  materials: 'kiln' | 'mitsuba' | 'none';
  /** Of a PLY file's colours. By default whole numbers are sRGB, and floats are linear. */
  colorEncoding?: 'srgb' | 'linear';
}

/** Triangles of one material, placed once. */
export interface ModelPart {
  /** The names of its own node and of its mesh or object. */
  names: NonNullable<Surface['names']>;
  /** Every name that `<part name>` can match: its ancestors', its node's, its mesh's or object's, its material's. */
  aliases: string[];
  /** An index into the model's `materials`. It is absent if the file gives the part no material. */
  material?: number;
  /** Known without building the mesh, so that a file with too many instances is refused at no cost. */
  triangles: number;
  /** Gives the triangles in the file's space. Calls may share arrays, so the caller must not change them. */
  buildMesh(): Mesh;
  /** Parts with the same number are one placed mesh, and their `lightmapUvs` form one layout. Unique in the file. */
  instance?: number;
}
