// A page for `WebGPURenderer` may map `three` to a build that has no `ShaderChunk` to import by name.
import * as THREE from 'three';
import {
  CustomToneMapping,
  LinearSRGBColorSpace,
  LinearToneMapping,
  PerspectiveCamera,
  type Sphere,
  SRGBColorSpace,
  Vector3,
} from 'three';
import type { Node, WebGPURenderer } from 'three/webgpu';
import type { Camera } from '../model/scene.js';
import { exposureGain, SHOULDER_START } from '../show/preview/tone-map.js';
import type { Renderer } from './source.js';

/** `gentleCurve` as a GLSL function of exposed RGB. */
const GENTLE_CURVE_GLSL = `vec3 gentleCurve(vec3 exposed) {
  const float start = ${SHOULDER_START.toFixed(6)};
  const float room = 1.0 - start;
  return min(exposed, start) + room - room * room / (max(exposed - start, 0.0) + room);
}`;

/** The same as nodes. It needs no import, since its arguments bring their methods. */
function gentleCurveNode(color: Node, exposure: Node): Node {
  const [exposed, room] = [(color as Node<'vec3'>).mul(exposure as Node<'float'>), 1 - SHOULDER_START];
  const shoulder = exposed.sub(SHOULDER_START).max(0).add(room).reciprocal();
  return exposed
    .min(SHOULDER_START)
    .add(room)
    .sub(shoulder.mul(room * room));
}

export function isNodeRenderer(renderer: Renderer): renderer is WebGPURenderer {
  return 'isWebGPURenderer' in renderer;
}

/** Sets a renderer's exposure, tone curve and output colour space to those of a camera's preview. */
export function applyLook(
  renderer: Renderer,
  bakeExposure: number,
  camera: Pick<Camera, 'exposure' | 'toneMap'>,
): void {
  const raw = camera.toneMap === 'raw';
  // `CustomToneMapping` is the slot that three.js leaves open for an application's own curve.
  if (!isNodeRenderer(renderer)) {
    THREE.ShaderChunk.tonemapping_pars_fragment = THREE.ShaderChunk.tonemapping_pars_fragment.replace(
      /vec3 CustomToneMapping\( vec3 color \) \{ return color; \}/,
      `${GENTLE_CURVE_GLSL}\nvec3 CustomToneMapping(vec3 color) { return gentleCurve(toneMappingExposure * color); }`,
    );
  } else if (!renderer.library.getToneMappingFunction(CustomToneMapping)) {
    renderer.library.addToneMapping(gentleCurveNode, CustomToneMapping);
  }
  renderer.toneMapping = raw ? LinearToneMapping : CustomToneMapping;
  renderer.toneMappingExposure = exposureGain(bakeExposure, camera);
  renderer.outputColorSpace = raw ? LinearSRGBColorSpace : SRGBColorSpace;
}

/** A preview's camera, with clipping planes that suit a scene inside `bounds`. */
export function createCamera(
  { id, position, lookAt, up, fov, width, height }: Camera,
  bounds: Sphere,
): PerspectiveCamera {
  const camera = new PerspectiveCamera(fov, width / height);
  camera.name = id ?? '';
  camera.position.set(...position);
  camera.up.fromArray(up);
  camera.lookAt(new Vector3(...lookAt));
  const reach = bounds.radius + camera.position.distanceTo(bounds.center);
  // A camera inside a huge scene may still stand close to things.
  camera.near = Math.min(reach / 1000, Math.max(0.05, bounds.distanceToPoint(camera.position) / 10));
  camera.far = reach * 20;
  camera.updateProjectionMatrix();
  return camera;
}
