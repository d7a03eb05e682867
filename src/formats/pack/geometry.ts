import type { Accessor, Document, Material, Primitive } from '@gltf-transform/core';
import { EXTMeshoptCompression, KHRMeshQuantization, type MappingList } from '@gltf-transform/extensions';
import { listTextureInfoByMaterial, reorder } from '@gltf-transform/functions';
import { MeshoptEncoder } from 'meshoptimizer';
import { PREVIEW_UV_ATTRIBUTE, type PrimitiveExtras } from '../glb-extras.js';

/** Texture UVs are rounded to this: a quarter of a pixel of a 4,096-pixel image. */
const UV_STEP = 2 ** -14;

/**
 * Orders and rounds a document's vertices for meshopt. Accessors that copies share stay shared.
 * Positions stay exact floats. Whole numbers would move each node's pivot, and open cracks between meshes.
 */
export async function compressGeometry(document: Document): Promise<void> {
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
      round(accessor, accessor === atlasUvsOf(primitive) ? 'atlas' : semantic.replace(/_\d+$/, ''));
    }
  }
  await document.transform(reorder({ encoder: MeshoptEncoder, target: 'size', cleanup: false }));
  document.createExtension(KHRMeshQuantization).setRequired(true);
  document.createExtension(EXTMeshoptCompression).setRequired(true);
}

function atlasUvsOf(primitive: Primitive): Accessor | null {
  const { atlas } = primitive.getExtras() as Partial<PrimitiveExtras>;
  return primitive.getAttribute(atlas === undefined ? PREVIEW_UV_ATTRIBUTE : 'TEXCOORD_1');
}

function dropUnusedAttributes(primitive: Primitive): void {
  const variants = primitive.getExtension<MappingList>('KHR_materials_variants')?.listMappings() ?? [];
  const materials = [primitive, ...variants].flatMap((each): Material | [] => each.getMaterial() ?? []);
  if (
    materials.some(
      (material) => listTextureInfoByMaterial(material).length > 0 || material.getExtension('KHR_materials_anisotropy'),
    )
  )
    return;
  for (const semantic of primitive.listSemantics()) {
    const isUnused = /^(TEXCOORD|TANGENT)/.test(semantic) && primitive.listTargets().length === 0;
    if (isUnused && primitive.getAttribute(semantic) !== atlasUvsOf(primitive)) primitive.setAttribute(semantic, null);
  }
  // glTF allows no gap in the numbering of UV sets.
  if (primitive.getAttribute('TEXCOORD_1')) primitive.setAttribute('TEXCOORD_0', primitive.getAttribute('TEXCOORD_1'));
}

function round(accessor: Accessor, kind: string): void {
  const values = accessor.getArray() as Float32Array<ArrayBuffer>;
  if (kind === 'atlas')
    accessor.setArray(Uint16Array.from(values, (uv) => Math.round(65_535 * uv))).setNormalized(true);
  else if (kind === 'NORMAL' || kind === 'TANGENT')
    accessor.setArray(Int8Array.from(values, (part) => Math.round(127 * part))).setNormalized(true);
  else if (kind === 'TEXCOORD') accessor.setArray(values.map((uv) => UV_STEP * Math.round(uv / UV_STEP)));
}
