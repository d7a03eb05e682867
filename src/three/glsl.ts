import { Color, type Material, type WebGLProgramParametersWithUniforms } from 'three';
import { once } from '../model/once.js';
import { type BakedLight, probesFor } from './baked-light.js';
import { addMaps } from './glsl-maps.js';
import { LIGHT_PROBES, REFLECTION_PROBES } from './glsl-probes.js';
import { MAP_PROPERTIES, maskChannelOf } from './maps.js';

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

const FUNCTIONS = `
centroid in vec2 vBakedUv;
uniform mat4 toProbes;
${BICUBIC}
#if PROBE_GRIDS > 0
  ${LIGHT_PROBES}
#endif
#if REFLECTION_PROBES > 0
  ${REFLECTION_PROBES}
#endif

vec3 toProbeDirection(vec3 inView) {
  return normalize(mat3(toProbes) * (inView * mat3(viewMatrix)));
}
`;

/** It leaves the baked irradiance in `bakedLight`. Releases of three.js use `getIBLIrradiance` in different places. */
const LIGHTING = `
vec3 bakedLight = vec3(0.0);
vec3 probePosition = (toProbes * vec4((geometryPosition - viewMatrix[3].xyz) * mat3(viewMatrix), 1.0)).xyz;
#ifdef USE_LIGHTMAP
  bakedLight = readBicubic(lightMap, vBakedUv) * lightMapIntensity;
  #undef USE_LIGHTMAP
  #define getIBLIrradiance(normal) vec3(0.0)
#elif PROBE_GRIDS > 0
  bakedLight = sampleProbes(probePosition, toProbeDirection(geometryNormal));
  #define getIBLIrradiance(normal) vec3(0.0)
#endif
irradiance += bakedLight;
#include <lights_fragment_maps>
#if REFLECTION_PROBES > 0
  int bakedRoom = chooseRoom(probePosition, toProbeDirection(nonPerturbedNormal));
  #define bakedReflection(normal, roughness) sampleReflections(bakedRoom, probePosition, toProbeDirection(normal), toProbeDirection(geometryViewDir), roughness, bakedLight)
  radiance = bakedReflection(geometryNormal, material.roughness);
  #ifdef USE_CLEARCOAT
    clearcoatRadiance = bakedReflection(geometryClearcoatNormal, material.clearcoatRoughness);
  #endif
#endif
`;

/** The hooks that each material had before any bake changed them. */
const ownHooks = new WeakMap<Material, Pick<Material, 'onBeforeCompile' | 'customProgramCacheKey'>>();

/** Makes a material draw the baked light on a `WebGLRenderer`. `nodes.ts` does the same on a `WebGPURenderer`. */
export function shadeWithGlsl(material: Material, baked: BakedLight): void {
  const { onBeforeCompile, customProgramCacheKey } = material;
  Object.assign(
    material,
    once(ownHooks, material, () => ({ onBeforeCompile, customProgramCacheKey })),
  );
  const { flat, probes, maskedLights = [] } = baked;
  const { light, reflections } = probesFor(material, baked);
  const counts = `#define PROBE_GRIDS ${(light?.vectors.length ?? 0) / 4}
#define REFLECTION_PROBES ${(reflections?.vectors.length ?? 0) / 4}`;
  // A node material's program holds its textures, so the key tells bakes apart.
  extendShader(material, `baked ${light?.texture.id} ${reflections?.texture.id}`, (shader) => {
    Object.assign(
      shader.uniforms,
      {
        toProbes: {
          get value() {
            return probes.toProbes;
          },
        },
      },
      light && {
        probeLight: { value: light.texture },
        probeLightScale: light.scale,
        probeGrids: { value: light.vectors },
      },
      reflections && {
        reflections: { value: reflections.texture },
        reflectionScale: reflections.scale,
        reflectionProbes: { value: reflections.vectors },
      },
    );
    shader.vertexShader = shader.vertexShader
      .replace('void main()', 'centroid out vec2 vBakedUv;\n$&')
      .replace('#include <uv_vertex>', '$&\n#ifdef USE_LIGHTMAP\nvBakedUv = vLightMapUv;\n#endif');
    shader.fragmentShader = shader.fragmentShader
      .replace('void main()', `${counts}${FUNCTIONS}$&`)
      .replace('#include <lights_fragment_maps>', LIGHTING);
  });
  const maps = Object.values(MAP_PROPERTIES).filter((name) => name in material);
  if (maps.length > 0)
    extendShader(material, `${maps} ${maskedLights.map(maskChannelOf)}`, (shader) =>
      addMaps(shader, material, maskedLights),
    );
  if (!flat) return;
  extendShader(material, `flat ${flat}`, (shader) => {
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
  const { onBeforeCompile, customProgramCacheKey } = material;
  const own = `${onBeforeCompile} ${name}`;
  material.customProgramCacheKey = (): string => `${customProgramCacheKey.call(material)} ${own}`;
  material.onBeforeCompile = (shader, renderer): void => {
    onBeforeCompile.call(material, shader, renderer);
    change(shader);
  };
}
