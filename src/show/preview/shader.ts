import type { Atlas } from '../../model/bake.js';
import { luminance } from '../../model/color.js';
import type { View } from '../camera/view.js';
import type { Highlights } from './highlights.js';
import type { Paint } from './paint.js';
import type { PreviewScene } from './preview-scene.js';
import { readAtlas } from './read-atlas.js';
import { ScreenTriangle } from './screen-triangle.js';
import { tileTint } from './tile-tint.js';

/** How surfaces are drawn. */
export interface Look {
  /** `white` drops every material for a plain white one; `tiles` gives each tile a tint of its own. */
  surfaces: 'materials' | 'white' | 'tiles';
  /** Whether light comes from each tile's own value, in place of the atlases. */
  flat: boolean;
}

const NONE = new Float64Array(3);

/** Finds the light that leaves a point of a triangle toward the camera. */
export class Shader {
  /** Where in the picture to shade. As arguments, these would each be boxed on the heap for every pixel. */
  x = 0.5;
  y = 0.5;
  /** After `shade`: RGB in cd/m², which allows for `opacity`, and the display colour to add to it. */
  readonly light = new Float64Array(3);
  flat: Float64Array = NONE;
  /** The share of what lies behind that the surface hides. */
  opacity = 0.5;
  /** What multiplies the rest. */
  readonly tint = Float64Array.of(1, 1, 1);
  /** The fragments of this band whose reflections are still to be traced, as the tracer takes them. */
  wanted: number[] = [];
  /** The illuminance on the surface. */
  lux = 0.5;
  readonly #weights = new Float64Array(3);
  readonly #triangle: ScreenTriangle;
  /** The lightmap position of each corner, in texels. */
  readonly #texels = new Float64Array(6);
  readonly #scene: PreviewScene;
  readonly #highlights: Highlights;
  readonly #surfaces: Look['surfaces'];
  readonly #readsTiles: boolean;
  #paint: Paint | undefined;
  #reflections?: Float32Array;
  #nextReflection = 0;
  #first = 0;
  #atlas: Atlas;
  #irradiance: Float32Array = new Float32Array(0);
  /** The directions of the atlas, if the paint's normal map is to be drawn. */
  #directions?: Uint8Array;

  constructor(scene: PreviewScene, view: View, look: Look, highlights: Highlights) {
    this.#scene = scene;
    this.#atlas = scene.atlases[0];
    this.#triangle = new ScreenTriangle(view);
    this.#highlights = highlights;
    this.#surfaces = look.surfaces;
    this.#readsTiles = look.flat;
  }

  /** As with highlights, a band is drawn once to find what is `wanted`, and again with the answers. */
  startBand(reflections: Float32Array | undefined): void {
    this.wanted = [];
    this.#reflections = reflections;
    this.#nextReflection = 0;
  }

  /** Takes the triangle whose indices start at `first`. */
  load(paint: Paint, first: number): void {
    const { mesh } = paint;
    if (paint !== this.#paint) {
      this.#paint = paint;
      this.tint.fill(1);
      this.#atlas = this.#scene.atlases[mesh.atlas];
      this.#irradiance = this.#scene.lighting.atlases[mesh.atlas];
      const isBumpy = paint.bumps && this.#surfaces === 'materials' && !this.#readsTiles;
      this.#directions = isBumpy ? this.#scene.lighting.maps?.direction?.[mesh.atlas] : undefined;
      this.flat = this.#surfaces === 'materials' ? paint.flat : NONE;
    }
    this.#first = first;
    this.#triangle.load(mesh, first);
    if (paint.varies) paint.load(this.#triangle.edges, first);
    if (this.#directions) paint.bumps?.load(this.#triangle.edges, first);
    for (let k = 0; k < 3; k++) {
      const vertex = mesh.indices[first + k];
      this.#texels[k * 2] = mesh.lightmapUvs[vertex * 2] * this.#atlas.width;
      this.#texels[k * 2 + 1] = mesh.lightmapUvs[vertex * 2 + 1] * this.#atlas.height;
    }
  }

  /** Shades the loaded triangle at `x`, `y`. */
  shade(): void {
    const { edges } = this.#triangle;
    const { light, x, y } = this;
    const paint = this.#paint as Paint;
    const texels = this.#texels;
    const w0 = edges[0] * x + edges[1] * y + edges[2];
    const w1 = edges[3] * x + edges[4] * y + edges[5];
    const w2 = edges[6] * x + edges[7] * y + edges[8];
    const perSum = 1 / (w0 + w1 + w2);
    const u = (w0 * texels[0] + w1 * texels[2] + w2 * texels[4]) * perSum;
    const v = (w0 * texels[1] + w1 * texels[3] + w2 * texels[5]) * perSum;
    let tile = -1;
    if (this.#readsTiles && this.#atlas.tileMap.length > 0) tile = this.#readTile(u, v);
    else readAtlas(this.#atlas, this.#irradiance, u, v, light);
    this.lux = luminance(light[0], light[1], light[2]);
    this.#weights[0] = w0 * perSum;
    this.#weights[1] = w1 * perSum;
    this.#weights[2] = w2 * perSum;
    if (this.#directions) paint.bumps?.tilt(light, this.#atlas, this.#directions, x, y);

    if (paint.varies) paint.read(x, y);
    const coverage = paint.isGlass ? paint.coverage : 1;
    const opacity = paint.isGlass ? coverage * paint.opacity : 1;
    const reflected = opacity / Math.PI;
    this.opacity = opacity;
    if (this.#surfaces !== 'materials') {
      for (let c = 0; c < 3; c++) light[c] *= reflected * (this.#surfaces === 'tiles' ? tileTint(tile, c) : 1);
      return;
    }
    const { color, emission } = paint;
    light[0] = light[0] * color[0] * reflected + emission[0] * coverage;
    light[1] = light[1] * color[1] * reflected + emission[1] * coverage;
    light[2] = light[2] * color[2] * reflected + emission[2] * coverage;
    if (paint.isGlass && paint.material.tint) this.#findTint(paint, coverage);
    if (paint.isTraced && !this.#reflections) this.wanted.push(x, y, this.#triangle.volume * perSum);
    else if (paint.isTraced)
      for (let c = 0; c < 3; c++) light[c] += (this.#reflections as Float32Array)[this.#nextReflection++];
    if (paint.isShiny) this.#highlights.add(light, paint, this.#first, this.#weights);
  }

  /** Only the light that goes through the surface is tinted, and not what goes through its holes. */
  #findTint({ material: { tint }, texel }: Paint, coverage: number): void {
    const share = 1 - (1 - coverage) / Math.max(1e-9, 1 - this.opacity);
    for (let c = 0; tint && c < 3; c++) this.tint[c] = 1 - share * (1 - tint.color[c] * (tint.textured ? texel[c] : 1));
  }

  /** Sets `light` to the irradiance of the tile at a position in texels, and returns that tile. */
  #readTile(u: number, v: number): number {
    const x = Math.max(0, Math.min(this.#atlas.width - 1, u | 0));
    const y = Math.max(0, Math.min(this.#atlas.height - 1, v | 0));
    const tile = this.#atlas.tileMap[y * this.#atlas.width + x];
    for (let c = 0; c < 3; c++) this.light[c] = tile < 0 ? 0 : this.#scene.lighting.tiles[tile * 3 + c];
    return tile;
  }
}
