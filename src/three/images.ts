import { type CompressedTexture, DataTexture, DataUtils, HalfFloatType, LinearFilter, RGBAFormat } from 'three';
import type { LightingFiles } from '../formats/lightmap-format.js';
import { LOG_CODES, type LogScale, logCodeOf, logValueOf } from '../formats/log-image.js';
import type { PackedImage } from '../formats/pack-format.js';
import { MAX_HALF } from '../model/limits.js';
import type { FloatImage } from '../model/scene.js';
import { loadMaps, type MapTextures } from './maps.js';
import type { BakeSource, Renderer } from './source.js';

const HALF_ONE = 0x3c00;

/** One atlas, ready to be a material's `lightMap`. Its values times `scale` are irradiance in lux. */
export interface Lightmap {
  /**
   * Half-float RGBA, whose `image.data` runs from the bottom row up: `flipY` puts that right on the GPU.
   * One from KTX2 is a `CompressedTexture`.
   */
  texture: DataTexture | CompressedTexture;
  scale: number;
  /** The further maps on the same atlas, of those that the bake has. */
  maps?: MapTextures;
}

/** Loads an HDR image of a bake, with v = 0 at its top row. */
export async function loadImage(source: BakeSource, image: PackedImage): Promise<Lightmap> {
  const { file, log, scale } = image;
  const texture = await source.read<Lightmap['texture']>(file, (bytes) => {
    if (log) return decodeWebp(bytes, image, log);
    return file.endsWith('.ktx2') ? decodeKtx2(bytes, source.renderer) : decodeExr(bytes);
  });
  texture.name = file;
  return { texture, scale };
}

/** Loads an image that is not KTX2 as its true values. */
export async function loadPixels(source: BakeSource, image: PackedImage): Promise<FloatImage> {
  const { width, height } = image;
  const { texture } = await loadImage(source, image);
  const halves = (texture as DataTexture).image.data as Uint16Array;
  const pixels = new Float32Array(width * height * 3);
  for (let i = 0; i < width * height; i++) {
    const from = ((height - 1 - Math.floor(i / width)) * width + (i % width)) * 4;
    for (let c = 0; c < 3; c++) pixels[i * 3 + c] = image.scale * DataUtils.fromHalfFloat(halves[from + c]);
  }
  return { width, height, pixels };
}

/** Loads the atlases of a bake or of one light group: the exported ones, then those for previews. */
export async function loadLightmaps(
  source: BakeSource,
  { atlases, previewAtlases, maps }: { atlases: PackedImage[]; previewAtlases: PackedImage[] } & LightingFiles,
): Promise<Lightmap[]> {
  const [further, ...lightmaps] = await Promise.all([
    loadMaps(source, maps),
    ...[...atlases, ...previewAtlases].map((image) => loadImage(source, image)),
  ]);
  for (const { texture } of lightmaps) texture.channel = 1;
  return lightmaps.map((lightmap, atlas) => ({ ...lightmap, maps: further[atlas] }));
}

/** A filtered texture of half-float RGBA, which is flipped as it is uploaded. */
export function halfTexture(halves: Uint16Array, width: number, height: number): DataTexture {
  const texture = new DataTexture(halves, width, height, RGBAFormat, HalfFloatType);
  return Object.assign(texture, { flipY: true, magFilter: LinearFilter, minFilter: LinearFilter, needsUpdate: true });
}

export function toHalf(value: number): number {
  return DataUtils.toHalfFloat(Math.min(MAX_HALF, value));
}

async function decodeWebp(
  bytes: ArrayBuffer,
  { width, height, scale }: PackedImage,
  log: LogScale,
): Promise<DataTexture> {
  const bitmap = await createImageBitmap(new Blob([bytes]), { colorSpaceConversion: 'none' });
  // One half at a time, since phones allow a canvas no more pixels than the largest usual atlas has.
  const canvas = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
  if (!canvas) throw new Error(`the browser gives no canvas of ${width} by ${height}`);
  const [low, high] = [0, -height].map((top) => {
    canvas.drawImage(bitmap, 0, top);
    return canvas.getImageData(0, 0, width, height).data;
  });
  bitmap.close();
  const ofCode = Uint16Array.from({ length: LOG_CODES }, (_, code) => toHalf(logValueOf(code, log) / scale));
  const halves = new Uint16Array(low.length).fill(HALF_ONE);
  for (let y = 0; y < height; y++) {
    const shift = 4 * width * (height - 1 - 2 * y);
    for (let i = 4 * width * y; i < 4 * width * (y + 1); i++)
      if ((i & 3) < 3) halves[i + shift] = ofCode[logCodeOf(low[i], high[i])];
  }
  return halfTexture(halves, width, height);
}

let lastKtx2: Promise<unknown> = Promise.resolve();

async function decodeKtx2(bytes: ArrayBuffer, renderer?: Renderer): Promise<CompressedTexture> {
  const loader = new (await import('three/addons/loaders/KTX2Loader.js')).KTX2Loader();
  // Told of no format that the GPU takes, it unpacks to half floats.
  if (renderer) loader.detectSupport(renderer);
  else loader.workerConfig = {} as typeof loader.workerConfig;
  // Its transcoder would warn of any other loader that is at work.
  const decoded = lastKtx2.then(() => new Promise<CompressedTexture>((...ends) => loader.parse(bytes, ...ends)));
  lastKtx2 = decoded.then(
    () => loader.dispose(),
    () => loader.dispose(),
  );
  return decoded;
}

async function decodeExr(bytes: ArrayBuffer): Promise<DataTexture> {
  // three's loader never returns from a file that is cut short.
  if (!isWhole(bytes)) throw new Error('it is cut short or damaged');
  const { EXRLoader } = await import('three/addons/loaders/EXRLoader.js');
  const { data, width, height } = new EXRLoader().parse(bytes);
  return halfTexture(data as Uint16Array, width as number, height as number);
}

/** Whether the blocks of an EXR that Kiln wrote end where the file does. Each is a row's number, a size and its data. */
function isWhole(buffer: ArrayBuffer): boolean {
  const [bytes, view] = [new Uint8Array(buffer), new DataView(buffer)];
  try {
    // Each attribute of the header is a name, a type, a size and a value. The blocks' offsets follow them.
    let at = 8;
    while (view.getUint8(at) !== 0) {
      const size = bytes.indexOf(0, bytes.indexOf(0, at) + 1) + 1;
      if (size <= at) return false;
      at = size + 4 + view.getUint32(size, true);
    }
    const first = view.getUint32(at + 1, true);
    let blocks = (first - at - 1) / 8;
    for (at = first; blocks > 0; blocks--) at += 8 + view.getUint32(at + 4, true);
    return at === bytes.length;
  } catch {
    return false;
  }
}
