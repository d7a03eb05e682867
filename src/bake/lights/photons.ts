import type { Triangles } from '../../compute/rays/triangles.js';
import {
  add,
  normalize,
  ORIGIN,
  scale,
  subtract,
  tangentsOf,
  type UnitVector,
  type Vector,
  Y_AXIS,
} from '../../model/geometry/vector.js';
import { coneOf } from './direct-light.js';
import type { Emitter } from './emitters.js';
import { powerOf } from './facets.js';
import type { Lamp } from './layers.js';

/** Something that sends light out, as a maker of rays that each carry an even share of it. */
export interface PhotonSource {
  /** What to call it in a warning. */
  name: string;
  /** In lumens. For a sun, it is all that crosses the sphere around the scene. */
  flux: Vector;
  /** Whether it shines from outside the scene, so that only what lands counts. */
  distant: boolean;
  /** Photon `index` of `count`: its origin and direction. */
  emit(index: number, count: number): [Vector, Vector];
}

/** Irrational steps, whose multiples fill a cube evenly. */
const STEPS = [(Math.sqrt(5) - 1) / 2, Math.SQRT2 - 1, Math.sqrt(3) - 1, Math.E - 2];

function even(index: number, dimension: number): number {
  return ((index + 0.5) * STEPS[dimension]) % 1;
}

function around(axis: UnitVector): (cosine: number, turn: number) => Vector {
  const [tangent, bitangent] = tangentsOf(axis);
  return (cosine, turn) => {
    const sine = Math.sqrt(Math.max(0, 1 - cosine * cosine));
    const level = add(scale(tangent, Math.cos(2 * Math.PI * turn)), scale(bitangent, Math.sin(2 * Math.PI * turn)));
    return add(scale(level, sine), scale(axis, cosine));
  };
}

/** Even in all directions, and with no light: for finding what a place looks at. */
export function probeAt(name: string, position: Vector): PhotonSource {
  const toward = around(Y_AXIS);
  return {
    name,
    flux: ORIGIN,
    distant: false,
    emit: (i, count) => [position, toward(1 - (2 * i + 1) / count, even(i, 0))],
  };
}

export function lampSource(lamp: Lamp, { origin, radius }: Triangles): PhotonSource {
  const name = lamp.id
    ? `the light "${lamp.id}"`
    : lamp.kind === 'sun'
      ? 'the sun'
      : `the light at ${lamp.position.join(' ')}`;
  if (lamp.kind === 'sun') {
    const toward = around(lamp.direction);
    const emit = (i: number, count: number): [Vector, Vector] => {
      const offset = scale(toward(0, even(i, 0)), radius * Math.sqrt((i + 0.5) / count));
      return [add(offset, scale(lamp.direction, -1.01 * radius)), lamp.direction];
    };
    return { name, flux: scale(lamp.irradiance, Math.PI * radius ** 2), distant: true, emit };
  }
  const position = subtract(lamp.position, origin);
  if (lamp.kind === 'point') return { ...probeAt(name, position), flux: scale(lamp.intensity, 4 * Math.PI) };
  // Over the cosine from the axis, the cone factor is a square that rises for `ramp`, and then 1.
  const [steepness, offset] = coneOf(lamp);
  const [ramp, outer] = [1 / steepness, -offset / steepness];
  const total = ramp / 3 + (1 - outer - ramp);
  const toward = around(lamp.direction);
  const emit = (i: number, count: number): [Vector, Vector] => {
    const share = ((i + 0.5) / count) * total;
    const cosine = outer + (share < ramp / 3 ? ramp * Math.cbrt((3 * share) / ramp) : share + (2 * ramp) / 3);
    return [position, toward(cosine, even(i, 0))];
  };
  return { name, flux: scale(lamp.intensity, 2 * Math.PI * total), distant: false, emit };
}

/** Photons must be asked for in order. */
export function emitterSource(name: string, { facets }: Emitter, { planes }: Triangles): PhotonSource {
  const power = facets.reduce((sum, facet) => sum + powerOf(facet), 0);
  let [next, reached] = [0, 0];
  let toward = around(facets[0].normal);
  const emit = (i: number, count: number): [Vector, Vector] => {
    while (reached < ((i + 0.5) / count) * power && next < facets.length) {
      toward = around(facets[next].normal);
      reached += powerOf(facets[next++]);
    }
    const {
      corners: [a, b, c],
      normal,
      triangle,
    } = facets[next - 1];
    const [along, across] = [Math.sqrt(even(i, 2)), even(i, 3)];
    const point = add(scale(a, 1 - along), add(scale(b, along * (1 - across)), scale(c, along * across)));
    return [add(point, scale(normal, planes[4 * triangle + 3])), normalize(toward(Math.sqrt(even(i, 1)), even(i, 0)))];
  };
  const flux = facets.reduce((sum, { radiance, area }) => add(sum, scale(radiance, Math.PI * area)), ORIGIN);
  return { name, flux, distant: false, emit };
}
