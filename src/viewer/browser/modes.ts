import { DataTexture, FloatType, IntType, RedIntegerFormat, RGBAFormat, Vector2 } from 'three';
import { luminance } from '../../model/color.js';
import { FALSE_COLORS, type LuxScale } from '../../show/preview/false-color.js';
import { PREVIEW_MODES, type PreviewMode } from '../../show/preview/modes.js';
import { tileTint } from '../../show/preview/tile-tint.js';
import { extendShader } from '../../three/glsl.js';
import type { LitMaterial, LitMesh, LoadedBake } from '../../three/index.js';

/** Tiles lie in rows of this many in the texture of their tinted light. Every WebGL 2 device allows it. */
const TILE_ROW = 2048;

const FUNCTIONS = `
uniform int mode;
uniform bool hasTiles;
uniform vec2 logLuxRange;
uniform highp isampler2D tileMap;
uniform sampler2D tileLight;

vec3 falseColor(vec3 irradiance) {
  const int last = ${FALSE_COLORS.length - 1};
  vec3 stops[last + 1] = vec3[](${FALSE_COLORS.map((color) => `vec3(${color})`)});
  float lux = dot(irradiance, vec3(${[luminance(1, 0, 0), luminance(0, 1, 0), luminance(0, 0, 1)]}));
  float at = saturate((log(max(lux, 1e-30)) - logLuxRange.x) / (logLuxRange.y - logLuxRange.x)) * float(last);
  int below = min(int(at), last - 1);
  return mix(stops[below], stops[below + 1], at - float(below)) / 255.0;
}

vec3 tintedTile(vec2 uv) {
  ivec2 size = textureSize(tileMap, 0);
  int tile = texelFetch(tileMap, clamp(ivec2(uv * vec2(size)), ivec2(0), size - 1), 0).r;
  if (tile < 0) return vec3(0.0);
  return texelFetch(tileLight, ivec2(tile % ${TILE_ROW}, tile / ${TILE_ROW}), 0).rgb;
}

vec3 onWhite(vec3 irradiance) {
  return linearToOutputTexel(vec4(toneMapping(irradiance * RECIPROCAL_PI), 1.0)).rgb;
}
`;

/** It runs last, over the lit colour, so cut-outs and glass keep their shape in every mode. */
const OVERRIDE = `
if (mode == ${PREVIEW_MODES.indexOf('light')}) gl_FragColor.rgb = onWhite(bakedLight);
if (mode == ${PREVIEW_MODES.indexOf('false-color')}) gl_FragColor.rgb = falseColor(bakedLight);
if (mode == ${PREVIEW_MODES.indexOf('tiles')}) gl_FragColor.rgb = onWhite(hasTiles ? tintedTile(vBakedUv) : bakedLight);
`;

/** Teaches a bake's materials the view modes. A change of mode then sets a uniform, and compiles nothing. */
export class Modes {
  readonly #mode = { value: 0 };
  readonly #logLuxRange = { value: new Vector2() };
  readonly #tileLight: DataTexture;
  readonly #tileMaps: DataTexture[];

  /** `tileMaps` holds the tile of each texel, for each atlas. `props` are the viewer's own materials. */
  constructor({ json, scene, meshes, lightmaps }: LoadedBake, tileMaps: Int32Array[], props: LitMaterial[]) {
    const rows = Math.floor(json.solve.tiles / TILE_ROW) + 1;
    this.#tileLight = new DataTexture(new Float32Array(rows * TILE_ROW * 4), TILE_ROW, rows, RGBAFormat, FloatType);
    this.#tileMaps = lightmaps.map(({ texture: { image } }, atlas) => {
      const map = new DataTexture(tileMaps[atlas], image.width, image.height, RedIntegerFormat, IntType);
      map.needsUpdate = true;
      return map;
    });
    const atlases = new Map(meshes.map(({ mesh, atlas }) => [mesh.material, atlas]));
    const all = (scene.getObjectsByProperty('isMesh', true) as LitMesh['mesh'][]).map(({ material }) => material);
    for (const material of new Set([...all, ...props])) this.#extend(material, atlases.get(material));
  }

  /** `tiles` is the irradiance of each, which only their own mode needs. */
  show(mode: PreviewMode, { min, max }: LuxScale, tiles: Float32Array): void {
    this.#mode.value = PREVIEW_MODES.indexOf(mode);
    this.#logLuxRange.value.set(Math.log(min), Math.log(max));
    if (mode === 'tiles') this.#tint(tiles);
  }

  dispose(): void {
    for (const texture of [this.#tileLight, ...this.#tileMaps]) texture.dispose();
  }

  /** What has no atlas has no tiles, and shows its own light in their mode. */
  #extend(material: LitMaterial, atlas?: number): void {
    extendShader(material, 'modes', (shader) => {
      Object.assign(shader.uniforms, {
        mode: this.#mode,
        logLuxRange: this.#logLuxRange,
        tileLight: { value: this.#tileLight },
        tileMap: { value: this.#tileMaps[atlas ?? 0] },
        hasTiles: { value: atlas !== undefined },
      });
      shader.fragmentShader = shader.fragmentShader
        .replace('void main()', `${FUNCTIONS}$&`)
        .replace('#include <colorspace_fragment>', `$&${OVERRIDE}`);
    });
  }

  #tint(tiles: Float32Array): void {
    const rgba = this.#tileLight.image.data as Float32Array;
    for (let tile = 0; 3 * tile < tiles.length; tile++)
      for (let c = 0; c < 3; c++) rgba[4 * tile + c] = tiles[3 * tile + c] * tileTint(tile, c);
    this.#tileLight.needsUpdate = true;
  }
}
