import type { Mesh } from '../../model/geometry/mesh.js';
import { createBox, createQuad } from '../../model/geometry/shapes.js';
import { DISK, SPHERE, TUBE } from '../../model/geometry/shapes-curved.js';
import { chain, determinant, scaling, type Transform, translation, turnOver } from '../../model/geometry/transform.js';
import { add, length, normalize, ORIGIN, scale, subtract, Z_AXIS } from '../../model/geometry/vector.js';
import type { Material } from '../../model/material.js';
import { windTowards, withCreasedNormals, withSmoothNormals } from '../graph/mesh-normals.js';
import { facesOf, isCurve, type Shape } from '../graph/scene-graph.js';
import { fail, quote } from '../input/problems.js';
import { findNearest } from '../input/suggest.js';
import { ANY_NUMBER, BOOLEAN, POSITIVE, wholeNumberFrom } from '../input/values.js';
import { readModel } from '../models/read-model.js';
import { placeOf } from '../xml/parse-xml.js';
import type { Plugin } from './plugin.js';
import { readSerialized } from './read-serialized.js';
import { CUBE_UVS, DISK_UVS, frameAround, withUvs } from './shape-uvs.js';

/** Some of a shape's surface. An OBJ file gives a part for each object and material. */
export interface ShapePart extends Pick<Shape, 'geometry' | 'names'> {
  /** The names by which Mitsuba 0.x gives it a BSDF. */
  aliases?: string[];
  /** From an MTL file. */
  material?: Material;
}

const SHAPES = [
  'rectangle',
  'cube',
  'sphere',
  'disk',
  'cylinder',
  'obj',
  'ply',
  'serialized',
  'shapegroup',
  'instance',
];

/** Kiln's curves stand along Y, and Mitsuba's along Z with their textures' seams at +X. */
const Y_TO_Z: Transform = [[0, -1, 0], [0, 0, 1], [-1, 0, 0], ORIGIN];

/** A shape's parts, and the transform that places them. */
export async function readGeometry(
  plugin: Plugin,
  hasBsdf: boolean,
  isTextured: boolean,
): Promise<[ShapePart[], Transform]> {
  const toWorld = plugin.transform();
  const one = (geometry: Shape['geometry'], ...fit: Transform[]): [ShapePart[], Transform] => [
    [{ geometry }],
    chain(...fit, toWorld),
  ];
  const mapped = (geometry: Shape['geometry'], mapping: typeof CUBE_UVS): Shape['geometry'] =>
    isTextured ? reshape(geometry, (mesh) => withUvs(mesh, mapping)) : geometry;
  switch (plugin.type) {
    case 'rectangle':
      return one(facesOf(flipV(createQuad([-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0]))));
    case 'cube':
      return one(mapped(facesOf(createBox({ min: [-1, -1, -1], max: [1, 1, 1] }, 'outward')), CUBE_UVS));
    case 'disk':
      return one(mapped(DISK, DISK_UVS), Y_TO_Z);
    case 'sphere': {
      const radius = plugin.value('radius', POSITIVE) ?? 1;
      return one(SPHERE, Y_TO_Z, scaling([radius, radius, radius]), translation(plugin.vector('center') ?? ORIGIN));
    }
    case 'cylinder': {
      const radius = plugin.value('radius', POSITIVE) ?? 1;
      const [start, end] = [plugin.vector('p0') ?? ORIGIN, plugin.vector('p1') ?? Z_AXIS];
      const axis = subtract(end, start);
      if (length(axis) === 0) fail("the cylinder's ends are at one place; move p0 or p1", plugin.place);
      const frame: Transform = [...frameAround(normalize(axis), plugin.file.legacy), scale(add(start, end), 0.5)];
      // A texture's top row is at p0.
      return one(reshape(TUBE, flipV), Y_TO_Z, scaling([radius, radius, length(axis)]), frame);
    }
    case 'obj':
    case 'ply':
    case 'serialized':
      return [await readMeshFile(plugin, hasBsdf, determinant(toWorld) < 0), toWorld];
  }
  const nearest = findNearest(plugin.type, SHAPES);
  const advice = nearest ? `did you mean ${quote(nearest)}?` : 'convert it to an OBJ or PLY mesh, or remove it';
  return fail(`Kiln does not read ${quote(plugin.type)} shapes; ${advice}`, placeOf(plugin.xml, 'type'));
}

async function readMeshFile(plugin: Plugin, hasBsdf: boolean, mirrored: boolean): Promise<ShapePart[]> {
  const { reading, legacy } = plugin.file;
  const crease = plugin.value('max_smooth_angle', ANY_NUMBER);
  const faceNormals = plugin.value('face_normals', BOOLEAN);
  const finish = (mesh: Mesh, flat: boolean | undefined, insideOut: boolean): Mesh => {
    if (mesh.normals && !flat && crease === undefined) return windTowards(mesh, mesh.normals);
    // Mitsuba finds these normals from the corners once they are placed, so a mirror turns the mesh inside out.
    const faces = insideOut ? turnOver(mesh) : mesh;
    if (flat) return { ...faces, normals: undefined };
    return crease === undefined ? withSmoothNormals(faces) : withCreasedNormals(faces, crease);
  };
  const [name, place] = await plugin.filename();
  const file = await reading.locate(name, place);
  const index = plugin.value('shape_index', wholeNumberFrom(plugin.type === 'obj' ? -1 : 0, 2 ** 31));

  if (plugin.type === 'serialized') {
    const { mesh, name, isFlat } = await readSerialized(file, index ?? 0, place, reading);
    // For this format alone, Mitsuba 0.x keeps a mirrored mesh's fronts.
    const geometry = reshape(facesOf(mesh), (read) => finish(read, faceNormals ?? isFlat, mirrored && !legacy));
    return [{ geometry, names: { mesh: name } }];
  }
  const isObj = plugin.type === 'obj';
  const withMaterials = (plugin.value('load_materials', BOOLEAN) ?? legacy) && isObj && !hasBsdf;
  // Kiln's readers have already flipped v.
  const keepV = plugin.value('flip_tex_coords', BOOLEAN) ?? isObj;
  const srgb = plugin.value('srgb', BOOLEAN) ?? (legacy || undefined);
  const colorEncoding = isObj || srgb === undefined ? undefined : srgb ? 'srgb' : 'linear';
  const model = await readModel(
    file,
    place,
    reading,
    { materials: withMaterials ? 'mitsuba' : 'none', colorEncoding, ignoresSmoothing: true },
    plugin.type,
  );
  const parts = model.parts.filter((_, i) => index === undefined || index < 0 || index === i);
  if (parts.length === 0) fail(`there is no shape_index ${index}: the file has ${model.parts.length} parts`, place);
  return parts.map((part) => ({
    geometry: reshape(part, (read) => finish(keepV ? read : flipV(read), faceNormals, mirrored)),
    names: part.names,
    aliases: part.aliases,
    material: withMaterials && part.material !== undefined ? model.materials[part.material] : undefined,
  }));
}

/** Geometry that passes through `change`, which keeps the number of triangles, when it is built. */
export function reshape(geometry: Shape['geometry'], change: (mesh: Mesh) => Mesh): Shape['geometry'] {
  if (isCurve(geometry)) return { ...geometry, tessellate: (segments) => change(geometry.tessellate(segments)) };
  let mesh: Mesh | undefined;
  const buildMesh = (): Mesh => {
    mesh ??= change(geometry.buildMesh());
    return mesh;
  };
  return { triangles: geometry.triangles, buildMesh };
}

function flipV(mesh: Mesh): Mesh {
  return { ...mesh, uvSets: mesh.uvSets.map((uvs) => uvs.map((value, i) => (i % 2 ? 1 - value : value))) };
}
