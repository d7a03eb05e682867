import {
  type AnimationClip,
  Box3,
  type Group,
  type Material,
  type Mesh,
  type Object3D,
  type PerspectiveCamera,
  PointLight,
  Sphere,
} from 'three';
import type { GLTF } from 'three/addons/loaders/GLTFLoader.js';
import type { LightingFiles, LightmapJson } from '../formats/lightmap-format.js';
import { DEFAULT_GROUP } from '../model/bake.js';
import type { Rgb } from '../model/color.js';
import { OptionError } from '../model/errors.js';
import type { Vector } from '../model/geometry/vector.js';
import { listProbes } from '../model/probes.js';
import type { Shade } from './baked-light.js';
import { shadeWithGlsl } from './glsl.js';
import { type Lightmap, loadLightmaps } from './images.js';
import { applyLook, createCamera, isNodeRenderer } from './look.js';
import type { LitMaterial, MaterialChoice } from './materials.js';
import { applyProbes, type LitMesh, lightMeshes } from './meshes.js';
import { BakedProbes } from './probes.js';
import { prepareShadows } from './shadows.js';
import { SkyBox } from './sky.js';
import { openBake, type Renderer, type SourceOptions } from './source.js';

export type { Lightmap, LitMaterial, LitMesh };

export interface LoadOptions extends SourceOptions {
  /**
   * `diffuse` draws every surface as the bake and its preview saw it: matt, but for mirrors. `gltf` keeps the file's physical
   * materials. By default a bake with reflection probes has physical materials, and any other diffuse ones.
   */
  materials?: MaterialChoice;
}

/** A bake in three.js. Light is in lux and cd/m², so the renderer needs an exposure: see `applyLook`. */
export interface LoadedBake {
  /** The scene's nodes, with its meshes lit, and any lights with `direct="false"`. */
  scene: Group;
  /** For an `AnimationMixer` on `scene`. */
  animations: AnimationClip[];
  /** All that the `GLTFLoader` gave, such as the `asset` with its copyright. */
  gltf: GLTF;
  /** The cameras of the previews. There is at least one. */
  cameras: PerspectiveCamera[];
  /** The contents of `lightmap.json`. A packed file has no `surfaces`. */
  json: LightmapJson;
  /** `json.atlases`, then `json.previewAtlases`. */
  lightmaps: Lightmap[];
  /** The meshes that have a lightmap. */
  meshes: LitMesh[];
  /** Gives the renderer the exposure and tone curve of the preview from `cameras[camera]`, by default the first. */
  applyLook(renderer: Renderer, camera?: number): void;
  /**
   * Lights an object that you add, and all under it, with the bake's probes, wherever it moves. It changes the object's
   * materials in place. Throws an `OptionError` if the bake has no probes.
   */
  applyProbes(object: Object3D): void;
  /** Mixes the light groups in the probes, with factors as `relight` takes them. Groups left out stay as baked. */
  mixProbes(factors: Readonly<Record<string, number | Rgb>>): Promise<void>;
  /** Each light probe that is not left out, in the space of `scene`, with the spacing of its grid. */
  listProbes(): { position: Vector; spacing: number }[];
  /** One light group's share of the light, laid out as `lightmaps` is. The groups add up to `lightmaps`. */
  loadGroup(name: string): Promise<Lightmap[]>;
  /** The sky that the previews show behind the meshes, to add to the root of a scene. It lights nothing. */
  loadSky(): Promise<Group>;
  /** Frees the geometry, materials and textures on the GPU. Lightmaps from `loadGroup` are the caller's. */
  dispose(): void;
}

/**
 * Loads the folder that `kiln bake` wrote, or the file that `kiln pack` wrote, from its URL.
 *
 * @example
 * const bake = await loadBake('/bakes/study.glb');
 * bake.applyLook(renderer);
 * renderer.render(new Scene().add(bake.scene), bake.cameras[0]);
 */
export async function loadBake(url: string | URL, options: LoadOptions = {}): Promise<LoadedBake> {
  const source = await openBake(String(url), options);
  const { json } = source;
  const [gltf, lightmaps, probes, shade] = await Promise.all([
    source.gltf,
    loadLightmaps(source, json),
    BakedProbes.load(source),
    loadShading(options.renderer),
  ]);
  const { scene, animations } = gltf;
  const meshes = lightMeshes(scene, { lightmaps, probes, shade, materials: options.materials });
  probes.anchor = scene;
  const bounds = new Box3().setFromObject(scene).getBoundingSphere(new Sphere());
  prepareShadows(scene, bounds);
  const own = scene.getObjectsByProperty('isMesh', true) as Mesh[];
  let sky: SkyBox | undefined;
  return {
    scene,
    animations,
    gltf,
    cameras: json.cameras.map((camera) => createCamera(camera, bounds)),
    json,
    lightmaps,
    meshes,
    applyLook: (renderer, camera = 0) => applyLook(renderer, json.exposure, json.cameras[camera]),
    applyProbes(object) {
      if (!probes.light && !probes.reflections) throw new OptionError('the bake has no probes; bake it with --probes');
      applyProbes(object, { probes, shade });
    },
    async mixProbes(factors) {
      const groups: (LightingFiles & { name: string })[] =
        json.groups.length > 0 ? json.groups : [{ ...json, name: DEFAULT_GROUP }];
      const given = new Map(Object.entries(factors).map(([name, factor]) => [findGroup(groups, name), factor]));
      const toRgb = (factor: number | Rgb = 1): Rgb => (typeof factor === 'number' ? [factor, factor, factor] : factor);
      return probes.mix(groups.map((files) => ({ files, factor: toRgb(given.get(files)) })));
    },
    listProbes: () => (probes.layout ? listProbes(probes.layout) : []),
    loadGroup: async (name) => loadLightmaps(source, findGroup(json.groups, name)),
    async loadSky() {
      sky ??= await SkyBox.load(source);
      return sky.object;
    },
    dispose() {
      sky?.dispose();
      probes.dispose();
      for (const { geometry, material } of own) {
        const textures = Object.values(material).filter((value) => value?.isTexture);
        for (const resource of [geometry, material as Material, ...textures]) resource.dispose();
      }
    },
  };
}

function findGroup<Group extends { name: string }>(groups: Group[], name: string): Group {
  const group = groups.find((each) => each.name === name);
  if (group) return group;
  const known = groups.map((each) => each.name).join(', ') || 'none';
  const hint = groups.length > 1 ? '' : ', and a packed file keeps its groups only with --groups';
  throw new OptionError(`the bake has no light group "${name}"; it has ${known}${hint}`);
}

/** Node shaders are fetched only by a page that has `three/webgpu`, which marks the classes of lights as it loads. */
async function loadShading(renderer?: Renderer): Promise<Shade> {
  const hasNodes = renderer ? isNodeRenderer(renderer) : '_lightNode' in PointLight.prototype;
  const nodes = hasNodes ? await import('./nodes.js') : undefined;
  return (material, light) => {
    shadeWithGlsl(material, light);
    nodes?.shadeWithNodes(material, light);
  };
}
