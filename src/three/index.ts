import {
  Box3,
  type BufferGeometry,
  FileLoader,
  type Group,
  type LoadingManager,
  Mesh,
  type MeshStandardMaterial,
  type PerspectiveCamera,
  Sphere,
  type WebGLRenderer,
} from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { type NodeExtras, PREVIEW_UV_ATTRIBUTE, type PrimitiveExtras } from '../formats/glb-extras.js';
import { LIGHTMAP_FORMAT, LIGHTMAP_VERSION, type LightmapJson } from '../formats/lightmap-format.js';
import { InputError, OptionError } from '../model/errors.js';
import { once } from '../model/once.js';
import { loadBackdrop } from './backdrop.js';
import { type Lightmap, loadLightmaps } from './lightmaps.js';
import { applyLook, createCamera } from './look.js';
import { type LitMaterial, toDiffuse, withoutDiffuseEnvironment } from './materials.js';

export type { Lightmap, LitMaterial };

export interface LoadOptions {
  /**
   * `diffuse`, the default, draws every surface as the bake and its preview saw it, metals included.
   * `gltf` keeps the file's physical materials, whose metals stay black until the scene has an environment map.
   */
  materials?: 'diffuse' | 'gltf';
  manager?: LoadingManager;
}

/** A bake in three.js. Light is in lux and cd/m², so the renderer needs an exposure: see `applyLook`. */
export interface LoadedBake {
  /** The lit meshes, and any lights with `direct="false"`. */
  scene: Group;
  /** The cameras of the previews. There is at least one. */
  cameras: PerspectiveCamera[];
  /** The contents of `lightmap.json`. */
  json: LightmapJson;
  /** `json.atlases`, then `json.previewAtlases`. */
  lightmaps: Lightmap[];
  meshes: LitMesh[];
  /** Gives the renderer the exposure and tone curve of the preview from `cameras[camera]`, by default the first. */
  applyLook(renderer: WebGLRenderer, camera?: number): void;
  /** One light group's share of the light, laid out as `lightmaps` is. The groups add up to `lightmaps`. */
  loadGroup(name: string): Promise<Lightmap[]>;
  /** The sky that the previews show behind the meshes, to add to the root of a scene. It lights nothing. */
  loadSky(): Promise<Group>;
  /** Frees the geometry, materials and textures on the GPU. Lightmaps from `loadGroup` are the caller's. */
  dispose(): void;
}

export interface LitMesh {
  /** Its attribute `uv1` holds the lightmap UVs. */
  mesh: Mesh<BufferGeometry, LitMaterial>;
  /** The id of its surface. */
  surface: string;
  /** An index into `lightmaps`. */
  atlas: number;
}

/**
 * Loads the folder that `kiln bake` wrote, from its URL.
 *
 * @example
 * const bake = await loadBake('/bakes/study');
 * bake.applyLook(renderer);
 * renderer.render(new Scene().add(bake.scene), bake.cameras[0]);
 */
export async function loadBake(
  url: string | URL,
  { materials = 'diffuse', manager }: LoadOptions = {},
): Promise<LoadedBake> {
  const folder = String(url).replace(/([^/])$/, '$1/');
  const json = await loadJson(`${folder}lightmap.json`, manager);
  const [{ scene }, lightmaps] = await Promise.all([
    new GLTFLoader(manager).loadAsync(`${folder}scene.glb`),
    loadLightmaps(folder, json, manager),
  ]);
  const meshes = applyLightmaps(scene, lightmaps, materials === 'gltf' ? (source) => source.clone() : toDiffuse);
  const bounds = new Box3().setFromObject(scene).getBoundingSphere(new Sphere());
  let backdrop: Awaited<ReturnType<typeof loadBackdrop>> | undefined;
  return {
    scene,
    cameras: json.cameras.map((camera) => createCamera(camera, bounds)),
    json,
    lightmaps,
    meshes,
    applyLook: (renderer, camera = 0) => applyLook(renderer, json.exposure, json.cameras[camera]),
    async loadGroup(name) {
      const group = json.groups.find((each) => each.name === name);
      if (group) return loadLightmaps(folder, group, manager);
      const known = json.groups.map((each) => each.name).join(', ') || 'none';
      throw new OptionError(`the bake has no light group "${name}"; it has ${known}`);
    },
    async loadSky() {
      backdrop ??= await loadBackdrop(folder, json);
      return backdrop.object;
    },
    dispose() {
      backdrop?.dispose();
      for (const { mesh } of meshes) {
        const textures = Object.values(mesh.material).filter((value) => value?.isTexture);
        for (const resource of [mesh.geometry, mesh.material, ...textures]) resource.dispose();
      }
    },
  };
}

async function loadJson(file: string, manager?: LoadingManager): Promise<LightmapJson> {
  const loader = new FileLoader(manager).setResponseType('json');
  const json = (await loader.loadAsync(file).catch((cause: Error) => {
    const message = `cannot load it (${cause.message}); give the URL of the folder that kiln bake wrote`;
    throw new InputError({ message, place: { file } }, { cause });
  })) as unknown as LightmapJson | null;
  if (json?.format === LIGHTMAP_FORMAT && json.version === LIGHTMAP_VERSION) return json;
  throw new InputError({ message: `this is not a version ${LIGHTMAP_VERSION} Kiln bake; bake again`, place: { file } });
}

/** A material holds one lightmap, so one that spans atlases becomes one for each. */
function applyLightmaps(
  scene: Group,
  lightmaps: Lightmap[],
  convert: (source: MeshStandardMaterial) => LitMaterial,
): LitMesh[] {
  const meshes: LitMesh[] = [];
  const made = new Map<string, LitMaterial>();
  scene.traverse((mesh) => {
    if (!(mesh instanceof Mesh)) return;
    const { geometry, material: source } = mesh as Mesh<BufferGeometry, MeshStandardMaterial>;
    const extras = geometry.userData as PrimitiveExtras;
    const atlas = extras.atlas ?? (extras.kiln.previewAtlas as number);
    if (extras.atlas === undefined)
      geometry.setAttribute('uv1', geometry.getAttribute(PREVIEW_UV_ATTRIBUTE.toLowerCase()));
    const { texture: lightMap, scale: lightMapIntensity } = lightmaps[atlas];
    mesh.material = once(made, `${source.uuid} ${atlas}`, () =>
      Object.assign(withoutDiffuseEnvironment(convert(source)), { lightMap, lightMapIntensity }),
    );
    // A surface of one primitive loads as a mesh, and any other as a group of them.
    const { kiln } = (mesh.userData.kiln ? mesh : (mesh.parent as Group)).userData as NodeExtras;
    meshes.push({ mesh: mesh as LitMesh['mesh'], surface: kiln.id, atlas });
  });
  return meshes;
}
