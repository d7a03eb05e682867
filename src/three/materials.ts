import {
  Color,
  type Material,
  MeshLambertMaterial,
  MeshPhongMaterial,
  type MeshStandardMaterial,
  type WebGLProgramParametersWithUniforms,
} from 'three';
import type { MaterialExtras } from '../formats/glb-extras.js';
import { isBlack, type Rgb } from '../model/color.js';

export type LitMaterial = MeshLambertMaterial | MeshPhongMaterial | MeshStandardMaterial;

/** Below this, the glow of clear glass could not be kept by dividing by its opacity. */
const LEAST_OPACITY = 0.01;

/**
 * The material that the bake assumed: it reflects `color * irradiance / pi`. The one from the file would not, since
 * a metal has no diffuse part, and a dielectric gives some of it to a reflection that nothing lights.
 */
export function toDiffuse(source: MeshStandardMaterial): LitMaterial {
  const { kiln } = source.userData as MaterialExtras;
  const opacity = Math.max(LEAST_OPACITY, 1 - kiln.transmission);
  const transparent = kiln.transmission > 0 || (kiln.alphaBlend && kiln.alphaCutoff === undefined);
  const parameters = {
    name: source.name,
    userData: source.userData,
    color: new Color(...kiln.color),
    map: source.map,
    vertexColors: source.vertexColors,
    emissive: new Color(...kiln.emission),
    emissiveIntensity: 1 / opacity,
    emissiveMap: source.emissiveMap ?? null,
    ...(source.normalMap && { normalMap: source.normalMap, normalScale: source.normalScale }),
    opacity,
    transparent,
    depthWrite: !transparent,
    alphaTest: (kiln.alphaCutoff ?? 0) * opacity,
  };
  const material = isBlack(kiln.specular)
    ? new MeshLambertMaterial(parameters)
    : new MeshPhongMaterial({ ...parameters, specular: new Color(...kiln.specular), shininess: kiln.shininess });
  if (!isBlack(kiln.flat)) addFlatColor(material, kiln.flat);
  return material;
}

/** `flat` is a display colour, so it goes in after exposure and the tone curve. */
function addFlatColor(material: Material, flat: Rgb): void {
  extendShader(material, 'flat', (shader) => {
    const body = shader.fragmentShader.replace('#include <tonemapping_fragment>', '$&\ngl_FragColor.rgb += flatColor;');
    shader.uniforms.flatColor = { value: new Color(...flat) };
    shader.fragmentShader = `uniform vec3 flatColor;\n${body}`;
  });
}

/** The lightmap holds the sky's diffuse light, with its shadows. `scene.environment` would add it again, without them. */
export function withoutDiffuseEnvironment(material: LitMaterial): LitMaterial {
  extendShader(material, 'baked', (shader) => {
    // Releases of three.js add this function's result in different places. Reflections do not use it.
    const silence = '#define getIBLIrradiance(normal) vec3(0.0)\n$&';
    shader.fragmentShader = shader.fragmentShader.replace('#include <lights_fragment_maps>', silence);
  });
  return material;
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
