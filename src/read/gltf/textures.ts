import { basename } from 'node:path';
import { unescape as unescapeUri } from 'node:querystring';
import type { GLTF } from '@gltf-transform/core';
import type { Place } from '../../model/errors.js';
import type { Texture, TextureImage, Wrap } from '../../model/material.js';
import { once } from '../../model/once.js';
import { carryImage, decodeTextureImage, sketchTextureImage } from '../images/texture-image.js';
import { extensionOf, type GltfFile, nameOf } from './gltf-file.js';
import { type ImageFile, type SourceMap, type TextureInfo, uvSetOf, WRAP_MODES } from './source-material.js';

/** Extensions that give a texture an image in a format that Kiln decodes. */
export const IMAGE_EXTENSIONS = ['EXT_texture_webp', 'EXT_texture_avif', 'KHR_texture_basisu'];

/** A file's textures. Each image is read once, and decoded only if the bake needs its pixels. */
export class Textures {
  readonly #file: GltfFile;
  readonly #views: Uint8Array[];
  readonly #carried = new Map<number, Promise<ImageFile>>();
  readonly #sketched = new Map<ImageFile, Promise<TextureImage>>();
  readonly #decoded = new Map<ImageFile, Promise<TextureImage>>();

  constructor(file: GltfFile, views: Uint8Array[]) {
    this.#file = file;
    this.#views = views;
  }

  /** Whether a texture's image is a file that is not there. The reading notes each such file. */
  async isMissing(info: TextureInfo, path: string): Promise<boolean> {
    const { reading, place } = this.#file;
    const { source, image } = this.#find(info, path);
    if (image.uri === undefined || /^data:/i.test(image.uri)) return false;
    return !(await this.#file.within(`images[${source}]`, reading.locateTexture(unescapeUri(image.uri), place)));
  }

  /** A texture as the export carries it. */
  async map(info: TextureInfo, path: string): Promise<SourceMap> {
    const file = this.#file;
    const { texture, source, image } = this.#find(info, path);
    const at = `textures[${info.index}]`;
    const [placement, placed] = [info.extensions?.KHR_texture_transform, `${path}.extensions.KHR_texture_transform`];
    file.numbers(placement?.offset, [0, 0], `${placed}.offset`);
    file.numbers(placement?.scale, [1, 1], `${placed}.scale`);
    file.number(placement?.rotation, 0, `${placed}.rotation`, -Infinity);
    const { magFilter, minFilter, wrapS, wrapT } =
      texture.sampler === undefined ? ({} as GLTF.ISampler) : file.get('samplers', texture.sampler, `${at}.sampler`);
    const carried = once(this.#carried, source, () => this.#carry(image, `images[${source}]`));
    return { image: await carried, sampler: { magFilter, minFilter, wrapS, wrapT } };
  }

  /** A texture as the bake reads it; or with `sketch`, only enough of it to take a mean. */
  async texture(info: TextureInfo, path: string, sketch = false): Promise<Texture> {
    const file = this.#file;
    const { image, sampler } = await this.map(info, path);
    const decode = async (place: Place): Promise<TextureImage> => ({
      ...(await (sketch ? sketchTextureImage : decodeTextureImage)(image.file.bytes, image.name, place)),
      ...image,
    });
    return {
      image: await once(sketch ? this.#sketched : this.#decoded, image, () => decode(file.place)),
      ...placeTexture(info, sampler),
    };
  }

  #find({ index }: TextureInfo, path: string): { texture: GLTF.ITexture; source: number; image: GLTF.IImage } {
    const texture = this.#file.get('textures', index, path);
    const others = IMAGE_EXTENSIONS.map((name) => extensionOf<GLTF.ITexture>(texture, name)?.source);
    const source = [texture.source, ...others].find((each) => each !== undefined) as number;
    return { texture, source, image: this.#file.get('images', source, `textures[${index}].source`) };
  }

  async #carry(image: GLTF.IImage, path: string): Promise<ImageFile> {
    const file = this.#file;
    const { uri, bufferView } = image;
    const bytes =
      uri === undefined
        ? file.pick(this.#views, 'bufferViews', bufferView, `${path}.bufferView`)
        : await file.readUri(uri, path);
    const fileName = uri === undefined || uri.startsWith('data:') ? undefined : basename(unescapeUri(uri));
    return file.within(path, carryImage(bytes, nameOf(image) ?? fileName ?? path, file.place));
  }
}

/** How a texture lies on a mesh. */
export function placeTexture(info: TextureInfo, sampler: GLTF.ISampler): Omit<Texture, 'image'> {
  const { offset, scale, rotation } = info.extensions?.KHR_texture_transform ?? {};
  const [width, height] = scale ?? [1, 1];
  const [cos, sin] = [Math.cos(rotation ?? 0), Math.sin(rotation ?? 0)];
  return {
    uvSet: uvSetOf(info),
    // Adding 0 turns -0, which JSON cannot hold, into 0.
    transform: [cos * width, -sin * width + 0, sin * height + 0, cos * height, ...(offset ?? [0, 0])],
    wrapU: wrapOf(sampler.wrapS),
    wrapV: wrapOf(sampler.wrapT),
  };
}

function wrapOf(mode?: number): Wrap {
  return (Object.keys(WRAP_MODES) as Wrap[]).find((wrap) => WRAP_MODES[wrap] === mode) ?? 'repeat';
}
