import type { BakedMesh } from '../../model/bake.js';
import { isBlack, type Rgb } from '../../model/color.js';
import { scale } from '../../model/geometry/vector.js';
import { albedoOf, largestOf, lookOf, type Material } from '../../model/material.js';
import { Bumps, type FilteredNormalMap } from './bumps.js';
import { type FilteredTexture, TextureSampler } from './texture-sampler.js';

/** A material as the preview's workers get it. */
export interface PreviewMaterial extends Omit<Material, 'texture' | 'emissionTexture' | 'gltf'> {
  texture?: FilteredTexture;
  emissionTexture?: FilteredTexture;
  /** Only in a directional bake. */
  normalMap?: FilteredNormalMap;
}

/** In pixels: the width of the patch of texture that one sample tests for a hole. */
const SAMPLE_SIZE = 0.5;

/** A mesh with its material. It gives the material's values at pixels of one triangle at a time. */
export class Paint {
  readonly mesh: BakedMesh;
  readonly material: PreviewMaterial;
  readonly hasHoles: boolean;
  readonly isGlass: boolean;
  readonly isShiny: boolean;
  readonly emits: boolean;
  /** Whether rays must find some of what it shows. */
  readonly isTraced: boolean;
  /** The share of what lies behind it that it hides, where it is there at all. */
  readonly opacity: number;
  /** Whether `read` gives other values at other pixels. If not, they are already set. */
  readonly varies: boolean;
  /** Albedo and alpha. */
  readonly color = new Float64Array(4);
  /** The texture times the vertex colours. */
  readonly texel = Float64Array.of(1, 1, 1);
  /** In cd/m². */
  readonly emission = new Float64Array(3);
  readonly flat: Float64Array;
  readonly bumps?: Bumps;
  readonly #texture?: TextureSampler;
  readonly #emissionTexture?: TextureSampler;
  readonly #albedo: Rgb;
  #edges: Float64Array = this.color;
  #first = 0;

  /** With no `tracing`, it stands in for what rays would find as `lookOf` does. */
  constructor(mesh: BakedMesh, material: PreviewMaterial, tracing = false) {
    const { texture, emissionTexture, alphaCutoff } = material;
    const hasAlpha = texture !== undefined || mesh.colors !== undefined;
    this.mesh = mesh;
    this.material = material;
    this.hasHoles = alphaCutoff !== undefined && (hasAlpha || alphaCutoff > 1);
    const look = lookOf(material);
    const solid = material.ior !== undefined && material.transmission > 0;
    this.isTraced = tracing && (solid || largestOf(material.mirror) + largestOf(material.translucency) > 0);
    this.opacity = tracing ? (solid ? 1 : 1 - material.transmission) : look.opacity;
    this.#albedo = tracing ? scale(albedoOf(material), solid ? 1 - material.transmission : 1) : look.color;
    this.isGlass = this.opacity < 1 || (material.alphaBlend && alphaCutoff === undefined && hasAlpha);
    this.isShiny = !isBlack(material.specular);
    this.emits = !isBlack(material.emission) && (!mesh.back || material.emits === 'both');
    this.#texture = texture && new TextureSampler(texture);
    this.#emissionTexture = emissionTexture && this.emits ? new TextureSampler(emissionTexture) : undefined;
    this.bumps = material.normalMap && new Bumps(mesh, material.normalMap);
    this.varies = hasAlpha || this.#emissionTexture !== undefined;
    this.color.set([...this.#albedo, 1]);
    if (this.emits) this.emission.set(material.emission);
    this.flat = Float64Array.from(material.flat);
  }

  /** The share of the pixel last read that the surface covers, whether or not light passes through it. */
  get coverage(): number {
    return this.material.alphaBlend && !this.hasHoles ? this.color[3] : 1;
  }

  /** Takes the triangle whose indices start at `first`, and whose edge functions `edges` holds. */
  load(edges: Float64Array, first: number): void {
    this.#edges = edges;
    this.#first = first;
    this.#texture?.load(edges, this.mesh.uvSets, this.mesh.indices, first);
    this.#emissionTexture?.load(edges, this.mesh.uvSets, this.mesh.indices, first);
  }

  /** Sets `color` and `emission` for the pixel about (x, y). */
  read(x: number, y: number): void {
    this.#readColor(x, y, 1);
    if (!this.#emissionTexture) return;
    this.#emissionTexture.read(x, y, 1);
    for (let c = 0; c < 3; c++) this.emission[c] = this.material.emission[c] * this.#emissionTexture.value[c];
  }

  isHole(x: number, y: number): boolean {
    this.#readColor(x, y, SAMPLE_SIZE);
    return this.color[3] < (this.material.alphaCutoff ?? 0);
  }

  #readColor(x: number, y: number, size: number): void {
    const { color, texel } = this;
    this.#readPaint(x, y, size);
    for (let c = 0; c < 3; c++) {
      texel[c] = color[c];
      color[c] *= this.#albedo[c];
    }
  }

  /** Sets `color` to the texture times the vertex colours. */
  #readPaint(x: number, y: number, size: number): void {
    const { color } = this;
    color[0] = color[1] = color[2] = color[3] = 1;
    if (this.#texture) {
      this.#texture.read(x, y, size);
      for (let c = 0; c < 4; c++) color[c] *= this.#texture.value[c];
    }
    const { colors, indices } = this.mesh;
    if (!colors) return;
    const edges = this.#edges;
    const w0 = edges[0] * x + edges[1] * y + edges[2];
    const w1 = edges[3] * x + edges[4] * y + edges[5];
    const w2 = edges[6] * x + edges[7] * y + edges[8];
    const a = indices[this.#first] * 4;
    const b = indices[this.#first + 1] * 4;
    const d = indices[this.#first + 2] * 4;
    for (let c = 0; c < 4; c++) {
      color[c] *= Math.max(0, (w0 * colors[a + c] + w1 * colors[b + c] + w2 * colors[d + c]) / (w0 + w1 + w2));
    }
  }
}
