import type { GLTF } from '@gltf-transform/core';
import { sharedArray } from '../../compute/shared.js';
import type { Workers } from '../../compute/workers.js';
import { GlbBuilder } from '../../formats/glb/builder.js';
import { addCameras } from '../../formats/glb/nodes.js';
import type { Bake, BakedMesh } from '../../model/bake.js';
import { once } from '../../model/once.js';
import { CAMERA_DEFAULTS } from '../../model/scene.js';
import { type SourceMap, sourceOf, WRAP_MODES } from '../../read/gltf/source-material.js';
import { withDynamicLit } from '../preview/dynamic.js';
import { Paint } from '../preview/paint.js';
import { type PreviewScene, previewSceneOf } from '../preview/preview-scene.js';
import { exposureGain } from '../preview/tone-map.js';
import { PAINT_ROWS } from './paint-rows.js';

/** In pixels: an atlas is enlarged for its textures' detail only up to this, which phones can still load. */
const LARGEST_PICTURE = 4096;
const LARGEST_ZOOM = 8;
const JOBS_PER_THREAD = 4;
/** Bilinear, with no mipmaps: those would mix one chart with the next. */
const SAMPLER = { magFilter: 9729, minFilter: 9729, wrapS: WRAP_MODES.clamp, wrapT: WRAP_MODES.clamp } as const;

/** Writes `baked.glb`: unlit materials whose textures hold what the first camera's preview shows, less highlights. */
export async function encodeBakedGlb(given: Bake, workers: Workers): Promise<Uint8Array> {
  const bake = await withDynamicLit(given, workers);
  const scene = await previewSceneOf(bake, workers);
  const maps = await Promise.all(bake.atlases.map((_, atlas) => paintAtlas(bake, scene, atlas, workers)));
  const glb = new GlbBuilder(bake.name);
  const materials = new Map<string, number>();
  const addMaterial = (mesh: BakedMesh, index: number): number => {
    const { isGlass, hasHoles } = new Paint(mesh, scene.materials[index]);
    const alphaMode = isGlass ? 'BLEND' : hasHoles ? 'MASK' : undefined;
    const describe = (): GLTF.IMaterial => ({
      name: sourceOf(bake.materials[index])?.definition.name ?? bake.materials[index].id,
      pbrMetallicRoughness: { baseColorTexture: { index: glb.addTexture(maps[mesh.atlas]) }, metallicFactor: 0 },
      alphaMode,
      extensions: { KHR_materials_unlit: {} },
    });
    return once(materials, `${index} ${mesh.atlas} ${alphaMode}`, () => glb.add('materials', describe()));
  };
  const root = glb.addNode({ name: bake.name, translation: [...bake.origin] });
  for (const { id, names, meshes, material } of bake.surfaces.filter((surface) => surface.meshes.length > 0)) {
    const primitives = meshes.map((mesh) => ({
      attributes: { POSITION: glb.addPositions(mesh.positions), TEXCOORD_0: glb.addAttribute(mesh.lightmapUvs, 2) },
      indices: glb.addIndices(mesh.indices, mesh.positions.length / 3),
      material: addMaterial(mesh, material),
    }));
    glb.addNode({ name: names?.node ?? id, mesh: glb.add('meshes', { name: names?.mesh ?? id, primitives }) }, root);
  }
  addCameras(glb, bake);
  return glb.finish();
}

async function paintAtlas(
  bake: Bake,
  { meshes, materials }: PreviewScene,
  atlas: number,
  workers: Workers,
): Promise<SourceMap> {
  const { width, height } = bake.atlases[atlas];
  const scene = { materials, meshes: meshes.filter(({ mesh }) => mesh.atlas === atlas) };
  const zoom = chooseZoom(scene, width, height);
  const raw = { width: width * zoom, height: height * zoom, channels: 4 } as const;
  const pixels = sharedArray(Uint8Array, raw.width * raw.height * 4);
  const camera = bake.cameras[0] ?? CAMERA_DEFAULTS;
  const look = { gain: exposureGain(bake.exposure ?? 0, camera), toneMap: camera.toneMap };
  const light = { irradiance: bake.lighting.atlases[atlas], directions: bake.lighting.maps?.direction?.[atlas] };
  const common = { ...look, ...light, scene, width, height, zoom, pixels };
  const rows = Math.ceil(raw.height / (workers.threads * JOBS_PER_THREAD));
  const jobs = [];
  for (let top = 0; top < raw.height; top += rows) {
    jobs.push(workers.run(PAINT_ROWS, { ...common, top, bottom: Math.min(raw.height, top + rows) }));
  }
  const [{ default: sharp }] = await Promise.all([import('sharp'), ...jobs]);
  const png = sharp(pixels, { raw, limitInputPixels: false }).png({ compressionLevel: 3, adaptiveFiltering: true });
  return {
    image: { name: `baked-${atlas}`, file: { bytes: await png.toBuffer(), mimeType: 'image/png' } },
    sampler: SAMPLER,
  };
}

/** Pixels across each texel: enough for the finest texture on any mesh, within the limits. */
function chooseZoom(
  { meshes, materials }: Pick<PreviewScene, 'meshes' | 'materials'>,
  width: number,
  height: number,
): number {
  let wanted = 1;
  for (const { mesh, material } of meshes) {
    const { texture: colors, emissionTexture, normalMap } = materials[material];
    for (const texture of [colors, emissionTexture, normalMap]) {
      const uvs = texture && mesh.uvSets[texture.uvSet];
      if (!uvs) continue;
      const [a, b, c, d] = texture.transform;
      const [image] = texture.mipmaps;
      const pixels = uvArea(uvs, mesh.indices) * Math.abs(a * d - b * c) * image.width * image.height;
      const texels = Math.max(1, uvArea(mesh.lightmapUvs, mesh.indices) * width * height);
      // Twice the texture's own density, since its pixels and the picture's do not line up.
      wanted = Math.max(wanted, Math.ceil(2 * Math.sqrt(pixels / texels)));
    }
  }
  return Math.max(1, Math.min(wanted, LARGEST_ZOOM, Math.floor(LARGEST_PICTURE / Math.max(width, height))));
}

function uvArea(uvs: Float32Array, indices: Uint32Array): number {
  let doubled = 0;
  for (let i = 0; i < indices.length; i += 3) {
    const [a, b, c] = [indices[i] * 2, indices[i + 1] * 2, indices[i + 2] * 2];
    doubled += Math.abs((uvs[b] - uvs[a]) * (uvs[c + 1] - uvs[a + 1]) - (uvs[c] - uvs[a]) * (uvs[b + 1] - uvs[a + 1]));
  }
  return doubled / 2;
}
