import { FileLoader, type LoadingManager, type WebGLRenderer } from 'three';
import { type GLTF, GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import type { WebGPURenderer } from 'three/webgpu';
import { LIGHTMAP_FORMAT, LIGHTMAP_VERSION, type LightmapJson } from '../formats/lightmap-format.js';
import { PACK_EXTENSION, type PackJson } from '../formats/pack-format.js';
import { InputError } from '../model/errors.js';

export type Renderer = WebGLRenderer | WebGPURenderer;

export interface SourceOptions {
  /** Reads the scene: give one with the decoders or plugins that your copy of `scene.glb` needs. */
  loader?: GLTFLoader;
  manager?: LoadingManager;
  /** With it, KTX2 lightmaps stay compressed on the GPU. A `WebGPURenderer` must have finished `init()`. */
  renderer?: Renderer;
}

/** A bake's folder, or its packed file. */
export interface BakeSource extends Pick<SourceOptions, 'renderer'> {
  json: LightmapJson;
  /** Decodes a file that `json` names. Any failure is an `InputError` that names the file. */
  read<T>(file: string, decode: (bytes: ArrayBuffer) => T | Promise<T>): Promise<T>;
}

type OpenBake = BakeSource & { gltf: Promise<GLTF> };

export function openBake(url: string, options: SourceOptions): Promise<OpenBake> {
  return /^(blob|data):|\.glb([?#]|$)/i.test(url) ? openPack(url, options) : openFolder(url, options);
}

/** The files of a folder, whose URL ends in a slash. */
export function folderOf(folder: string, json: LightmapJson, { manager, renderer }: SourceOptions = {}): BakeSource {
  const files = new FileLoader(manager).setResponseType('arraybuffer');
  const read: BakeSource['read'] = (file, decode) =>
    files
      .loadAsync(folder + encodeURIComponent(file))
      .then((bytes) => decode(bytes as ArrayBuffer))
      .catch(blame(folder + file));
  return { json, renderer, read };
}

async function openFolder(url: string, options: SourceOptions): Promise<OpenBake> {
  const { manager, loader = new GLTFLoader(manager) } = options;
  const folder = url.replace(/([^/])$/, '$1/');
  const [jsonFile, sceneFile] = [`${folder}lightmap.json`, `${folder}scene.glb`];
  const json = (await new FileLoader(manager)
    .setResponseType('json')
    .loadAsync(jsonFile)
    .catch(blame(jsonFile, 'give the URL of the folder that kiln bake wrote'))) as unknown as LightmapJson | null;
  checkVersion(json, jsonFile);
  const advice = 'if you compressed it, give loadBake a loader that has the decoders';
  return { ...folderOf(folder, json, options), gltf: loader.loadAsync(sceneFile).catch(blame(sceneFile, advice)) };
}

async function openPack(url: string, options: SourceOptions): Promise<OpenBake> {
  const { manager, loader = new GLTFLoader(manager), renderer } = options;
  if (!loader.meshoptDecoder)
    loader.setMeshoptDecoder((await import('three/addons/libs/meshopt_decoder.module.js')).MeshoptDecoder);
  const gltf = await loader.loadAsync(url).catch(blame(url, 'give the URL of a file that kiln pack wrote'));
  const pack: PackJson | undefined = gltf.parser.json.extensions?.[PACK_EXTENSION];
  if (!pack) {
    const message = "it holds no lightmaps; give the URL of the bake's folder, or of a file that kiln pack wrote";
    throw new InputError({ message, place: { file: url } });
  }
  checkVersion(pack.lightmap, url);
  return {
    json: pack.lightmap,
    renderer,
    gltf: Promise.resolve(gltf),
    // A decoder may take its bytes away to a worker, and the parser keeps what it hands out.
    read: (file, decode) =>
      gltf.parser
        .getDependency('bufferView', pack.files[file])
        .then((bytes: ArrayBuffer) => decode(bytes.slice(0)))
        .catch(blame(`${url} (${file})`)),
  };
}

function checkVersion(json: LightmapJson | null, file: string): asserts json is LightmapJson {
  if (json?.format === LIGHTMAP_FORMAT && json.version === LIGHTMAP_VERSION) return;
  throw new InputError({ message: `this is not a version ${LIGHTMAP_VERSION} Kiln bake; bake again`, place: { file } });
}

function blame(file: string, advice = 'copy it again, or bake again'): (cause: Error) => never {
  return (cause) => {
    throw new InputError({ message: `cannot load it (${cause.message}); ${advice}`, place: { file } }, { cause });
  };
}
