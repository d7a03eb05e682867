import {
  CustomBlending,
  HalfFloatType,
  MeshBasicMaterial,
  OneFactor,
  type WebGLRenderer,
  WebGLRenderTarget,
} from 'three';
import { FullScreenQuad } from 'three/addons/postprocessing/Pass.js';
import type { MaterialExtras } from '../../formats/glb/extras.js';
import { DEFAULT_GROUP } from '../../model/bake.js';
import type { Rgb } from '../../model/color.js';
import type { Lightmap, LoadedBake } from '../../three/index.js';

/** What multiplies the light of a group. Lights and materials that name none are in the default group. */
export type Mix = (group: string | undefined) => Rgb;

/** A share of the bake's light that can be scaled on its own. */
export interface Layer {
  name: string;
  lightmaps: Lightmap[];
  /** For each surface: the irradiance of its tiles, three numbers a tile. */
  tiles: number[][];
}

/** One layer for each light group, or one for the whole of a bake that has none. */
export async function loadLayers({ json, lightmaps, loadGroup }: LoadedBake): Promise<Layer[]> {
  if (json.groups.length === 0) {
    return [{ name: DEFAULT_GROUP, lightmaps, tiles: json.surfaces.map(({ tiles }) => tiles.irradiance) }];
  }
  return Promise.all(json.groups.map(async ({ name, tiles }) => ({ name, tiles, lightmaps: await loadGroup(name) })));
}

/** The irradiance of every tile in a mix, three numbers a tile. */
export function mixTiles(layers: Layer[], mix: Mix): Float32Array {
  const sum = new Float32Array(layers[0].tiles.reduce((count, rgb) => count + rgb.length, 0));
  for (const { name, tiles } of layers) {
    const factor = mix(name);
    let at = 0;
    for (const rgb of tiles) for (let i = 0; i < rgb.length; i++) sum[at++] += factor[i % 3] * rgb[i];
  }
  return sum;
}

/** Adds the groups' atlases up on the GPU when the mix changes, so a frame costs the same for any number of groups. */
export class Mixer {
  readonly #bake: LoadedBake;
  readonly #layers: Layer[];
  readonly #sums: WebGLRenderTarget[];
  readonly #adding = new MeshBasicMaterial({ blending: CustomBlending, blendSrc: OneFactor, blendDst: OneFactor });

  constructor(bake: LoadedBake, layers: Layer[]) {
    this.#bake = bake;
    this.#layers = layers;
    this.#sums = bake.lightmaps.map(({ texture: { image } }) => {
      const sum = new WebGLRenderTarget(image.width, image.height, { type: HalfFloatType, depthBuffer: false });
      sum.texture.channel = 1;
      return sum;
    });
    // The quad that draws these has only the first set of UVs.
    for (const { texture } of layers.flatMap(({ lightmaps }) => lightmaps)) texture.channel = 0;
  }

  apply(renderer: WebGLRenderer, mix: Mix): void {
    const scales = this.#sums.map((_, atlas) => this.#addUp(renderer, atlas, mix));
    for (const { mesh, atlas } of this.#bake.meshes) {
      const { material } = mesh;
      const { emission, group } = (material.userData as MaterialExtras).kiln;
      material.lightMap = this.#sums[atlas].texture;
      material.lightMapIntensity = scales[atlas];
      material.emissive.fromArray(mix(group).map((factor, c) => factor * emission[c]));
    }
  }

  dispose(): void {
    const textures = this.#layers.flatMap(({ lightmaps }) => lightmaps.map(({ texture }) => texture));
    for (const resource of [...this.#sums, ...textures, this.#adding]) resource.dispose();
  }

  /** Returns the lux of a stored 1, chosen so that the sum fits half floats whenever its parts do. */
  #addUp(renderer: WebGLRenderer, atlas: number, mix: Mix): number {
    const parts = this.#layers.map(({ name, lightmaps }) => ({ ...lightmaps[atlas], factor: mix(name) }));
    const total = parts.reduce((sum, { scale, factor }) => sum + scale * Math.max(...factor), 0) || 1;
    const quad = new FullScreenQuad(this.#adding);
    renderer.setRenderTarget(this.#sums[atlas]);
    for (const [i, { texture, scale, factor }] of parts.entries()) {
      this.#adding.map = texture;
      this.#adding.color.setRGB(...factor).multiplyScalar(scale / total);
      renderer.autoClear = i === 0;
      quad.render(renderer);
    }
    renderer.autoClear = true;
    renderer.setRenderTarget(null);
    return total;
  }
}
