import type { Light, Material, Texture } from 'three';
import { texture, uv, varying } from 'three/tsl';
import type { LightingModel, Node } from 'three/webgpu';
import { DIRECTION } from '../model/maps.js';
import { type MapProperties, maskChannelOf } from './maps.js';

type Vec3 = Node<'vec3'>;

/** Where a pixel reads the atlases. */
export function bakedUv(): Node<'vec2'> {
  return varying(uv(1)).setInterpolation('perspective', 'centroid') as Node<'vec2'>;
}

/** If the material has that map. It follows the material that is being drawn, since like materials share one program. */
export function readMap(material: Material, name: keyof MapProperties): Node<'vec4'> | undefined {
  const mapOf = (each: unknown): Texture | undefined => (each as MapProperties)[name];
  const first = mapOf(material);
  return first && texture(first, bakedUv()).onObjectUpdate((frame) => mapOf(frame.material) ?? first);
}

/** As `decodeDirection` and `tiltGain`. */
export function tiltGain(levels: Node<'vec4'>, own: Vec3, mapped: Vec3): Node<'float'> {
  const { zero, steps, least, flat } = DIRECTION;
  const stored = levels.rgb.mul(255).sub(zero).div(steps).toVar();
  const turned = mapped.distance(own).div(flat).sub(1).saturate();
  const rise = stored.dot(mapped).max(0).sub(stored.dot(own));
  return turned.mul(rise).div(stored.length().oneMinus().max(least)).add(1).max(0);
}

/** Makes a lighting model dim each of the bake's live lights by its channel of the shadow mask. */
export function maskLights(model: LightingModel, mask: Node<'vec4'>): void {
  const { direct } = model;
  model.direct = (input, builder): void => {
    const channel = maskChannelOf((input.lightNode as { light?: Light }).light);
    const share = channel === undefined ? 1 : [mask.r, mask.g, mask.b, mask.a][channel];
    direct.call(model, { ...input, lightColor: (input.lightColor as Vec3).mul(share) }, builder);
  };
}
