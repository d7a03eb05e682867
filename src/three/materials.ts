import { Color, MeshLambertMaterial, MeshPhongMaterial, type MeshStandardMaterial } from 'three';
import type { MaterialExtras } from '../formats/glb/extras.js';
import { isBlack } from '../model/color.js';
import { lookOf } from '../model/material.js';
import { roughnessOf } from '../model/reflections.js';

export type LitMaterial = MeshLambertMaterial | MeshPhongMaterial | MeshStandardMaterial;

/** Below this, the glow of clear glass could not be kept by dividing by its opacity. */
const LEAST_OPACITY = 0.01;

export type MaterialChoice = 'diffuse' | 'gltf';

/** A new material for one of `scene.glb`. With no choice made, it is physical if it has anything to reflect. */
export function chooseMaterial(
  source: MeshStandardMaterial,
  choice: MaterialChoice | undefined,
  reflects: boolean,
): LitMaterial {
  const { kiln } = source.userData as Partial<MaterialExtras>;
  if (!kiln) return source.clone();
  // An unlit material would multiply its colour by the lux.
  if (!source.isMeshStandardMaterial || !(reflects || choice === 'gltf')) return toDiffuse(source);
  if (choice === 'diffuse') return kiln.mirror ? source.clone() : toDiffuse(source);
  if (choice || kiln.gltf) return source.clone();
  const roughness = roughnessOf(kiln);
  return roughness < 1 ? Object.assign(source.clone(), { roughness }) : toDiffuse(source);
}

/**
 * The material that the bake assumed: it reflects `color * irradiance / pi`. The one from the file would not, since
 * a metal has no diffuse part, and a dielectric gives some of it to a reflection that nothing lights.
 */
function toDiffuse(source: MeshStandardMaterial): LitMaterial {
  const { kiln } = source.userData as MaterialExtras;
  const look = lookOf(kiln);
  const opacity = Math.max(LEAST_OPACITY, look.opacity);
  const transparent = kiln.transmission > 0 || (kiln.alphaBlend && kiln.alphaCutoff === undefined);
  const parameters = {
    name: source.name,
    userData: source.userData,
    color: new Color(...look.color),
    map: source.map,
    vertexColors: source.vertexColors,
    side: source.side,
    emissive: new Color(...kiln.emission),
    emissiveIntensity: 1 / opacity,
    emissiveMap: source.emissiveMap ?? null,
    ...(source.normalMap && { normalMap: source.normalMap, normalScale: source.normalScale }),
    opacity,
    transparent,
    depthWrite: !transparent,
    alphaTest: (kiln.alphaCutoff ?? 0) * opacity,
  };
  return isBlack(kiln.specular)
    ? new MeshLambertMaterial(parameters)
    : new MeshPhongMaterial({ ...parameters, specular: new Color(...kiln.specular), shininess: kiln.shininess });
}
