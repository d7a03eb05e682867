import { type BufferGeometry, type Material, Mesh, type MeshStandardMaterial, type Object3D } from 'three';
import { type MaterialExtras, PREVIEW_UV_ATTRIBUTE } from '../formats/glb/extras.js';
import { isBlack } from '../model/color.js';
import { once } from '../model/once.js';
import type { Shade } from './baked-light.js';
import type { Lightmap } from './images.js';
import { listMaskedLights, propertiesOf } from './maps.js';
import { chooseMaterial, type LitMaterial, type MaterialChoice } from './materials.js';
import type { BakedProbes } from './probes.js';

export interface LitMesh {
  /** Its attribute `uv1` holds the lightmap UVs. */
  mesh: Mesh<BufferGeometry, LitMaterial>;
  /** The id of its surface. */
  surface: string;
  /** An index into `lightmaps`. */
  atlas: number;
}

interface Lighting {
  lightmaps: Lightmap[];
  probes: BakedProbes;
  shade: Shade;
  materials?: MaterialChoice;
}

const lightmapped = new WeakSet<Material>();

/** Gives each mesh of `scene.glb` its lit material, and lists those that have a lightmap. */
export function lightMeshes(scene: Object3D, { lightmaps, probes, shade, materials }: Lighting): LitMesh[] {
  const meshes: LitMesh[] = [];
  const maskedLights = listMaskedLights(scene);
  const made = new Map<string, LitMaterial>();
  const convert = (source: MeshStandardMaterial, isMirrored: boolean, lightmap?: Lightmap): LitMaterial => {
    const { kiln } = source.userData as Partial<MaterialExtras>;
    const material = chooseMaterial(source, materials, probes.reflections !== undefined);
    // three.js does not turn a mirrored mesh's own tangent frame over, as glTF asks.
    if (isMirrored) material.normalScale = material.normalScale.clone().setY(-material.normalScale.y);
    if (lightmap)
      Object.assign(
        material,
        { lightMap: lightmap.texture, lightMapIntensity: lightmap.scale },
        propertiesOf(lightmap.maps),
      );
    shade(material, {
      flat: kiln && !isBlack(kiln.flat) ? kiln.flat : undefined,
      probes,
      isDynamic: !lightmap,
      maskedLights,
    });
    if (lightmap) lightmapped.add(material);
    return material;
  };
  scene.updateMatrixWorld();
  scene.traverse((mesh) => {
    if (!(mesh instanceof Mesh)) return;
    const { geometry, material: source } = mesh as Mesh<BufferGeometry, MeshStandardMaterial>;
    const { kiln, atlas = kiln?.previewAtlas } = geometry.userData;
    const isMirrored = !!source.normalMap && geometry.hasAttribute('tangent') && mesh.matrixWorld.determinant() < 0;
    // A material holds one lightmap, so one that spans atlases becomes one for each.
    mesh.material = once(made, `${source.uuid} ${atlas} ${isMirrored}`, () =>
      convert(source, isMirrored, lightmaps[atlas]),
    );
    if (atlas === undefined) return;
    const previewUvs = geometry.getAttribute(PREVIEW_UV_ATTRIBUTE.toLowerCase());
    if (previewUvs) geometry.setAttribute('uv1', previewUvs);
    // Earlier releases named the surface on its node, which is the mesh or the group around it.
    const surface = kiln?.surface ?? (mesh.userData.kiln ?? mesh.parent?.userData.kiln)?.id;
    meshes.push({ mesh: mesh as LitMesh['mesh'], surface, atlas });
  });
  return meshes;
}

/** Lights the materials under an object with a bake's probes, in place of any other bake's. Baked ones stay as they are. */
export function applyProbes(object: Object3D, { probes, shade }: Pick<Lighting, 'probes' | 'shade'>): void {
  const meshes = object.getObjectsByProperty('isMesh', true) as Mesh[];
  for (const material of new Set(meshes.flatMap((mesh) => mesh.material))) {
    // Only materials that take light have an emissive colour.
    if (!('emissive' in material) || lightmapped.has(material)) continue;
    shade(material, { probes, isDynamic: true });
    material.needsUpdate = true;
  }
}
