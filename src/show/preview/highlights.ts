import { cross, dot, length, normalize, scale, subtract, type Vector, vectorAt } from '../../model/geometry/vector.js';
import { shareToward } from '../../model/photometry.js';
import type { LightSource, PointLight, SpotLight, Sun } from '../../model/scene.js';
import type { View } from '../camera/view.js';
import type { Paint } from './paint.js';
import type { PreviewScene } from './preview-scene.js';

type Lamp = PointLight | SpotLight | Sun;

/** The highlights that a pixel leaves out add up to less than this share of white. */
const NEGLIGIBLE = 2e-4;

export function isLamp(light: LightSource): light is Lamp {
  return light.kind !== 'sky';
}

/**
 * Phong highlights. Shadow rays are traced in bulk, so a band is drawn twice: first without `shadows`, which
 * collects `segments`; then with the share of light that gets along each of them, in the same order.
 */
export class Highlights {
  /** As the shadow tracer takes them. */
  segments: number[] = [];
  #shadows?: Float32Array;
  #next = 0;
  readonly #lamps: Lamp[];
  readonly #eye: Vector;
  readonly #threshold: number;
  readonly #sunDistance: number;

  /** `gain` turns cd/m² into shares of white. `sunDistance`, in metres, reaches out of the scene from anywhere in it. */
  constructor({ lights, origin }: PreviewScene, view: View, gain: number, sunDistance: number) {
    this.#lamps = lights
      .filter(isLamp)
      .map((lamp) => (lamp.kind === 'sun' ? lamp : { ...lamp, position: subtract(lamp.position, origin) }));
    this.#eye = view.eye;
    this.#threshold = NEGLIGIBLE / gain / this.#lamps.length;
    this.#sunDistance = sunDistance;
  }

  startBand(shadows: Float32Array | undefined): void {
    this.segments = [];
    this.#shadows = shadows;
    this.#next = 0;
  }

  /** Adds to `light` (cd/m²) the highlights at the point with these `weights` on the triangle at `first`. */
  add(light: Float64Array, { mesh, material }: Paint, first: number, weights: Float64Array): void {
    const a = mesh.indices[first] * 3;
    const b = mesh.indices[first + 1] * 3;
    const c = mesh.indices[first + 2] * 3;
    const blend = (values: Float32Array): Vector => [
      weights[0] * values[a] + weights[1] * values[b] + weights[2] * values[c],
      weights[0] * values[a + 1] + weights[1] * values[b + 1] + weights[2] * values[c + 1],
      weights[0] * values[a + 2] + weights[1] * values[b + 2] + weights[2] * values[c + 2],
    ];
    const point = blend(mesh.positions);
    const normal = normalize(blend(mesh.normals));
    const toEye = normalize(subtract(this.#eye, point));
    // R . V equals L . (V mirrored), and this is the same for every lamp.
    const mirrored = subtract(scale(normal, 2 * dot(normal, toEye)), toEye);
    let face: Vector | undefined;
    for (const lamp of this.#lamps) {
      const toLamp = lamp.kind === 'sun' ? scale(lamp.direction, -this.#sunDistance) : subtract(lamp.position, point);
      const distance = length(toLamp);
      const alignment = dot(mirrored, toLamp) / distance;
      if (!(alignment > 0 && dot(normal, toLamp) > 0)) continue;
      const power = lamp.kind === 'sun' ? lamp.irradiance : lamp.intensity;
      let share = (falloffOf(lamp, toLamp, distance) * alignment ** material.shininess) / Math.PI;
      if (share * Math.max(power[0], power[1], power[2]) <= this.#threshold) continue;
      if (lamp.shadows && this.#shadows) share *= this.#shadows[this.#next++];
      else if (lamp.shadows) {
        face ??= faceNormal(mesh.positions, a / 3, b / 3, c / 3);
        for (const vector of [point, face, toLamp]) this.segments.push(vector[0], vector[1], vector[2]);
      }
      for (let channel = 0; channel < 3; channel++)
        light[channel] += material.specular[channel] * power[channel] * share;
    }
  }
}

function falloffOf(lamp: Lamp, toLamp: Vector, distance: number): number {
  if (lamp.kind === 'sun') return 1;
  const spread =
    Math.max(0, 1 - (distance / (lamp.range ?? Infinity)) ** 4) /
    (lamp.falloff === 'linear' ? distance : distance * distance);
  if (lamp.kind === 'point')
    return lamp.photometry ? spread * shareToward(lamp.photometry, scale(toLamp, -1 / distance)) : spread;
  const inner = Math.cos((lamp.innerAngle * Math.PI) / 180);
  const outer = Math.cos((lamp.outerAngle * Math.PI) / 180);
  const inCone = (-dot(lamp.direction, toLamp) / distance - outer) / Math.max(inner - outer, 1e-9);
  return spread * Math.max(0, Math.min(1, inCone)) ** 2;
}

function faceNormal(positions: Float32Array, a: number, b: number, c: number): Vector {
  const corner = vectorAt(positions, a);
  return normalize(cross(subtract(vectorAt(positions, b), corner), subtract(vectorAt(positions, c), corner)));
}
