import type { Accessor, Document, Material, Primitive, PropertyType, WriterContext } from '@gltf-transform/core';
import {
  type Clearcoat,
  EXTMeshoptCompression,
  KHRMeshQuantization,
  type MappingList,
} from '@gltf-transform/extensions';
import { listTextureInfoByMaterial } from '@gltf-transform/functions';
import { PREVIEW_UV_ATTRIBUTE, type PrimitiveExtras } from '../glb/extras.js';
import { roundPositions } from './positions.js';
import { orderVertices } from './vertices.js';

const STEPS_A_PIXEL = { atlas: 8, texture: 4 };
/** UVs stay fine enough for an image of this side, should a page put in one of its own. */
const LEAST_SIDE = 1024;

/** What the bake's light needs of its geometry. */
export interface Precision {
  /** The coarsest step of positions, in metres. */
  step: number;
  /** The longest side of any atlas, in texels. */
  atlasSide: number;
}

/** Rounds and orders a document's vertices for meshopt. Accessors that copies share stay shared. */
export function compressGeometry(document: Document, { step, atlasSide }: Precision): void {
  roundPositions(document.getRoot().listMeshes(), step);
  const steps = uvStepsOf(document, atlasSide);
  const primitives = document
    .getRoot()
    .listMeshes()
    .flatMap((mesh) => mesh.listPrimitives());
  const done = new Set<Accessor>();
  for (const primitive of primitives) {
    dropUnusedAttributes(primitive);
    for (const semantic of primitive.listSemantics().sort().reverse()) {
      const accessor = primitive.getAttribute(semantic) as Accessor;
      if (done.has(accessor) || !(accessor.getArray() instanceof Float32Array)) continue;
      done.add(accessor);
      const kind = accessor === atlasUvsOf(primitive) ? 'atlas' : semantic.replace(/_\d+$/, '');
      round(accessor, kind, steps[kind]);
    }
  }
  orderVertices(document, primitives);
  document.createExtension(KHRMeshQuantization).setRequired(true);
  document.createExtension(JointMeshopt).setRequired(true);
}

/** Puts like attributes of all meshes in one buffer view, which gzip shrinks further than a view for each. */
class JointMeshopt extends EXTMeshoptCompression {
  override prewrite(context: WriterContext, type: PropertyType): this {
    context.accessorUsageGroupedByParent.clear();
    return super.prewrite(context, type);
  }
}

function atlasUvsOf(primitive: Primitive): Accessor | null {
  const { atlas } = primitive.getExtras() as Partial<PrimitiveExtras>;
  return primitive.getAttribute(atlas === undefined ? PREVIEW_UV_ATTRIBUTE : 'TEXCOORD_1');
}

function dropUnusedAttributes(primitive: Primitive): void {
  const variants = primitive.getExtension<MappingList>('KHR_materials_variants')?.listMappings() ?? [];
  const materials = [primitive, ...variants].flatMap((each): Material | [] => each.getMaterial() ?? []);
  const isTurned = (material: Material): boolean =>
    !!(
      material.getNormalTexture() ||
      material.getExtension<Clearcoat>('KHR_materials_clearcoat')?.getClearcoatNormalTexture() ||
      material.getExtension('KHR_materials_anisotropy')
    );
  if (materials.some(isTurned) || primitive.listTargets().length > 0) return;
  primitive.setAttribute('TANGENT', null);
  if (materials.some((material) => listTextureInfoByMaterial(material).length > 0)) return;
  for (const semantic of primitive.listSemantics())
    if (semantic.startsWith('TEXCOORD') && primitive.getAttribute(semantic) !== atlasUvsOf(primitive))
      primitive.setAttribute(semantic, null);
  // glTF allows no gap in the numbering of UV sets.
  if (primitive.getAttribute('TEXCOORD_1')) primitive.setAttribute('TEXCOORD_0', primitive.getAttribute('TEXCOORD_1'));
}

/** The step that UVs of each kind are rounded to. A texture's transform may magnify its UVs by anything. */
function uvStepsOf(document: Document, atlasSide: number): Record<string, number> {
  const root = document.getRoot();
  const sides = root.listTextures().flatMap((texture) => texture.getSize() ?? Infinity);
  const isTransformed = root
    .listExtensionsUsed()
    .some(({ extensionName }) => extensionName === 'KHR_texture_transform');
  const stepFor = (parts: number): number => 2 ** -Math.ceil(Math.log2(parts));
  return {
    atlas: Math.max(2 ** -16, stepFor(STEPS_A_PIXEL.atlas * atlasSide)),
    TEXCOORD: isTransformed ? 0 : stepFor(STEPS_A_PIXEL.texture * Math.max(LEAST_SIDE, ...sides)),
  };
}

function round(accessor: Accessor, kind: string, step = 0): void {
  const values = accessor.getArray() as Float32Array<ArrayBuffer>;
  const rounded = step > 0 ? values.map((value) => step * Math.round(value / step) + 0) : values;
  if (kind === 'atlas')
    accessor.setArray(Uint16Array.from(rounded, (uv) => Math.min(65_535, 65_536 * uv))).setNormalized(true);
  else if (kind === 'NORMAL' || kind === 'TANGENT')
    accessor.setArray(Int8Array.from(values, (part) => Math.round(127 * part))).setNormalized(true);
  else accessor.setArray(rounded);
}
