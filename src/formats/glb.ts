import type { GLTF } from '@gltf-transform/core';
import type { Bake, BakedMesh, BakedSurface } from '../model/bake.js';
import { isBlack } from '../model/color.js';
import type { Material } from '../model/material.js';
import { once } from '../model/once.js';
import { listUvSets } from '../read/gltf/source-material.js';
import { GlbBuilder } from './glb-builder.js';
import { type NodeExtras, PREVIEW_UV_ATTRIBUTE, type PrimitiveExtras, texCoordOf } from './glb-extras.js';
import { addMaterial } from './glb-material.js';
import { addCameras, addLiveLights, addSurface } from './glb-nodes.js';

/** Writes `scene.glb`: the bake's geometry with lightmap UVs, its materials, its cameras and its live lights. */
export async function encodeSceneGlb(bake: Bake): Promise<Uint8Array> {
  const glb = new GlbBuilder();
  for (const material of bake.materials) addMaterial(glb, material, false);
  const backMaterials = new Map<Material, number>();
  const surfaces = bake.surfaces.map((surface) => {
    const material = bake.materials[surface.material];
    const darkBack = material.emits === 'front' && !isBlack(material.emission);
    const primitives = surface.meshes.map((mesh) => ({
      ...describePrimitive(glb, mesh, surface, material),
      material:
        mesh.back && darkBack
          ? once(backMaterials, material, () => addMaterial(glb, material, true))
          : surface.material,
    }));
    const { id, names, lightmap } = surface;
    const atlases = lightmap ? surface.meshes.map(({ atlas }) => atlas) : undefined;
    const extras: NodeExtras = { atlases, kiln: { id, names, material: surface.material, lightmap } };
    return addSurface(glb, surface, primitives, extras);
  });
  const children = [...surfaces, ...addCameras(glb, bake), ...addLiveLights(glb, bake)];
  return glb.finish({ name: bake.name, translation: [...bake.origin], children });
}

function describePrimitive(
  glb: GlbBuilder,
  mesh: BakedMesh,
  { lightmap }: BakedSurface,
  material: Material,
): GLTF.IMeshPrimitive {
  const vertices = mesh.positions.length / 3;
  const atlasUvs = glb.addAttribute(mesh.lightmapUvs, 2);
  const attributes: Record<string, number> = {
    POSITION: glb.addPositions(mesh.positions),
    NORMAL: glb.addAttribute(mesh.normals, 3),
    [lightmap ? 'TEXCOORD_1' : PREVIEW_UV_ATTRIBUTE]: atlasUvs,
  };
  if (mesh.tangents) attributes.TANGENT = glb.addAttribute(mesh.tangents, 4);
  if (mesh.colors) attributes.COLOR_0 = glb.addAttribute(mesh.colors, 4);

  const sets = Math.max(mesh.uvSets.length, ...listUvSets(material).map((set) => set + 1));
  for (let set = 0; set < sets; set++) {
    attributes[`TEXCOORD_${texCoordOf(set)}`] = glb.addAttribute(mesh.uvSets[set] ?? new Float32Array(vertices * 2), 2);
  }
  // glTF allows no gap in the numbering of UV sets. The atlas UVs fill one at no cost.
  if (lightmap) attributes.TEXCOORD_0 ??= atlasUvs;
  else if (sets > 1) attributes.TEXCOORD_1 = atlasUvs;

  const kiln = { back: mesh.back, uvSets: mesh.uvSets.length };
  const extras: PrimitiveExtras = lightmap
    ? { atlas: mesh.atlas, kiln }
    : { kiln: { ...kiln, previewAtlas: mesh.atlas } };
  return { attributes, indices: glb.addIndices(mesh.indices, vertices), extras };
}
