import type { Light, Material, WebGLProgramParametersWithUniforms } from 'three';
import { DIRECTION } from '../model/maps.js';
import { type MapProperties, maskChannelOf, placeOf } from './maps.js';

const { zero, steps, least, flat } = DIRECTION;

/** As `decodeDirection` and `tiltGain`. */
const TILT = `
vec3 stored = (texture(bakedDirection, vBakedUv).rgb * 255.0 - ${zero}.0) / ${steps}.0;
float turned = saturate(distance(geometryNormal, nonPerturbedNormal) / ${flat} - 1.0);
float rise = max(0.0, dot(stored, toProbeDirection(geometryNormal))) - dot(stored, toProbeDirection(nonPerturbedNormal));
bakedLight *= max(0.0, 1.0 + turned * rise / max(1.0 - length(stored), ${least}));
`;

/** three.js tells a shader nothing of which light is which, so each is known by its place. */
const maskFunction = (lights: Light[]): string => `
uniform vec4 maskedLights[${lights.length}];
float bakedShadow(vec4 place) {
  vec4 mask = texture(bakedShadowMask, vBakedUv);
  float share = -1.0;
  ${lights
    .map(
      (light, i) => `if (distance(viewMatrix * maskedLights[${i}], place) < 1e-3 + 1e-6 * length(maskedLights[${i}]))
    share = max(share, mask[${maskChannelOf(light)}]);`,
    )
    .join('\n  ')}
  return abs(share);
}
`;

/** A macro does not expand within itself, so each calls the function of its name. */
const MASKED = `
#define getPointLightInfo(lamp, at, info) getPointLightInfo(lamp, at, info); info.color *= bakedShadow(vec4(lamp.position, 1.0))
#define getSpotLightInfo(lamp, at, info) getSpotLightInfo(lamp, at, info); info.color *= bakedShadow(vec4(lamp.position, 1.0))
#define getDirectionalLightInfo(sun, info) getDirectionalLightInfo(sun, info); info.color *= bakedShadow(vec4(sun.direction, 0.0))
`;

/** Adds a material's further maps to a shader that `glsl.ts` has already changed. */
export function addMaps(
  shader: WebGLProgramParametersWithUniforms,
  material: Material & MapProperties & { normalMap?: unknown },
  maskedLights: Light[],
): void {
  const declare = (name: keyof MapProperties, code = ''): void => {
    shader.uniforms[name] = {
      get value() {
        return material[name];
      },
    };
    insertBefore('void main()', `uniform sampler2D ${name};${code}\n`);
  };
  const insertBefore = (mark: string, code: string): void => {
    shader.fragmentShader = shader.fragmentShader.replace(mark, `${code}$&`);
  };
  if (material.bakedDirection && material.normalMap) {
    declare('bakedDirection');
    insertBefore('irradiance += bakedLight;', TILT);
  }
  if (material.bakedOcclusion) {
    declare('bakedOcclusion');
    insertBefore(
      'irradiance += bakedLight;',
      'float bakedOpen = texture(bakedOcclusion, vBakedUv).r;\nirradiance *= bakedOpen;\n',
    );
    insertBefore(
      '#include <lights_fragment_end>',
      '#if defined(RE_IndirectSpecular) && REFLECTION_PROBES == 0\nradiance *= bakedOpen;\n#endif\n',
    );
  }
  if (material.bakedShadowMask && maskedLights.length > 0) {
    declare('bakedShadowMask', maskFunction(maskedLights) + MASKED);
    shader.uniforms.maskedLights = {
      get value() {
        return maskedLights.map(placeOf);
      },
    };
  }
}
