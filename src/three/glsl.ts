import { Color, type Material, type WebGLProgramParametersWithUniforms } from 'three';
import type { BakedLight } from './baked-light.js';

const BICUBIC = `
vec3 limitedSlope(vec3 before, vec3 after) {
  return (before * abs(after) + abs(before) * after) / (abs(before) + abs(after) + 1e-20);
}

vec3 monotoneCubic(vec3 p[4], float t) {
  vec3 rise = p[2] - p[1], first = limitedSlope(p[1] - p[0], rise), last = limitedSlope(rise, p[3] - p[2]);
  return p[1] + t * (first + t * (3.0 * rise - 2.0 * first - last + t * (first + last - 2.0 * rise)));
}

vec3 readBicubic(sampler2D atlas, vec2 uv) {
  ivec2 size = textureSize(atlas, 0);
  vec2 at = uv * vec2(size) - 0.5;
  vec3 row[4], column[4];
  for (int y = 0; y < 4; y++) {
    for (int x = 0; x < 4; x++)
      row[x] = texelFetch(atlas, clamp(ivec2(floor(at)) + ivec2(x - 1, y - 1), ivec2(0), size - 1), 0).rgb;
    column[y] = monotoneCubic(row, fract(at.x));
  }
  return monotoneCubic(column, fract(at.y));
}
`;

/** It leaves the baked irradiance in `bakedLight`. Releases of three.js use `getIBLIrradiance` in different places. */
const LIGHTING = `
vec3 bakedLight = vec3(0.0);
#ifdef USE_LIGHTMAP
  bakedLight = readBicubic(lightMap, vBakedUv) * lightMapIntensity;
  #undef USE_LIGHTMAP
#endif
irradiance += bakedLight;
#define getIBLIrradiance(normal) vec3(0.0)
`;

/** Makes a material draw the baked light on a `WebGLRenderer`. `nodes.ts` does the same on a `WebGPURenderer`. */
export function shadeWithGlsl(material: Material, { flat }: BakedLight): void {
  extendShader(material, 'baked', (shader) => {
    shader.vertexShader = shader.vertexShader
      .replace('void main()', 'centroid out vec2 vBakedUv;\n$&')
      .replace('#include <uv_vertex>', '$&\n#ifdef USE_LIGHTMAP\nvBakedUv = vLightMapUv;\n#endif');
    shader.fragmentShader = shader.fragmentShader
      .replace('void main()', `centroid in vec2 vBakedUv;${BICUBIC}$&`)
      .replace('#include <lights_fragment_maps>', `${LIGHTING}$&`);
  });
  if (!flat) return;
  extendShader(material, 'flat', (shader) => {
    const body = shader.fragmentShader.replace('#include <tonemapping_fragment>', '$&\ngl_FragColor.rgb += flatColor;');
    shader.uniforms.flatColor = { value: new Color(...flat) };
    shader.fragmentShader = `uniform vec3 flatColor;\n${body}`;
  });
}

/** Adds one change to a material's shader. `name` tells its program from those without the change. */
export function extendShader(
  material: Material,
  name: string,
  change: (shader: WebGLProgramParametersWithUniforms) => void,
): void {
  const { onBeforeCompile } = material;
  const key = `${material.customProgramCacheKey()} ${name}`;
  material.customProgramCacheKey = (): string => key;
  material.onBeforeCompile = (shader, renderer): void => {
    onBeforeCompile.call(material, shader, renderer);
    change(shader);
  };
}
