// `glsl-probes.ts` again, as nodes.
import {
  exp2,
  Fn,
  float,
  If,
  int,
  ivec2,
  Loop,
  log2,
  mix,
  select,
  smoothstep,
  step,
  texture,
  uniform,
  uniformArray,
  vec2,
  vec3,
  vec4,
} from 'three/tsl';
import type { Node } from 'three/webgpu';
import { BEHIND, PROBE_WEIGHT, WALLS_A_CELL } from '../model/probes.js';
import { LEAST_SIDE, LOBE_PIXELS } from '../model/reflections.js';
import { ROOM_CHOICE, ROUGH } from './baked-light.js';
import { LIGHT_TEXELS, PROBE_TEXELS, PROBES_A_ROW, type ProbeTexture } from './probes.js';

type Float = Node<'float'>;
type Vec3 = Node<'vec3'>;
type Vec4 = Node<'vec4'>;

function scaleOf({ scale }: ProbeTexture): Float {
  return uniform(scale.value).onRenderUpdate(() => scale.value);
}

/** The four vectors of the first grid or probe that has the least gap. */
function chooseNearest({ vectors }: ProbeTexture, gapOf: (vectors: Vec4[]) => Float): Vec4[] {
  const all = uniformArray<'vec4'>(vectors, 'vec4');
  const vectorsOf = (index: Node<'int'>): Vec4[] =>
    Array.from({ length: 4 }, (_, i) => all.element(index.mul(4).add(i)).toVar());
  const [least, chosen] = [float(1e30).toVar(), int(0).toVar()];
  Loop(vectors.length / 4, ({ i }) => {
    const gap = gapOf(vectorsOf(i)).toVar();
    If(gap.lessThan(least), () => {
      least.assign(gap);
      chosen.assign(i);
    });
  });
  return vectorsOf(chosen);
}

export function sampleProbes(light: ProbeTexture, position: Vec3, n: Vec3): Vec3 {
  return Fn(() => {
    const [origin, size, { xyz: counts }, sun] = chooseNearest(light, ([{ xyz: low }, { xyz: span }]) =>
      position.distance(position.clamp(low, low.add(span))),
    );
    const steps = size.xyz.div(counts.sub(1)).toVar();
    const within = position.sub(origin.xyz).clamp(vec3(0), size.xyz).toVar();
    const cell = within.div(steps).floor().min(counts.sub(2)).toVar();
    const data = texture(light.texture);
    const { x, y, z } = n;
    const harmonics = [float(1), y, z, x, x.mul(y), y.mul(z), z.mul(z).mul(3).sub(1), x.mul(z), x.mul(x).sub(y.mul(y))];
    const terms = [...harmonics, n.dot(sun.xyz).max(0)].map((term) => term.toVar());
    const [front, back] = [vec4(0).toVar(), vec4(0).toVar()];
    Loop(8, ({ i: corner }) => {
      const place = cell
        .add(
          vec3(float(corner))
            .div(vec3(1, 2, 4))
            .floor()
            .mod(2),
        )
        .toVar();
      const offset = within.sub(place.mul(steps)).toVar();
      const probe = int(origin.w.add(place.x).add(counts.x.mul(place.y.add(counts.y.mul(place.z))))).toVar();
      const at = ivec2(probe.mod(int(PROBES_A_ROW)).mul(PROBE_TEXELS), probe.div(PROBES_A_ROW)).toVar();
      const texel = (index: Node<'int'>): Vec4 => data.load(at.add(ivec2(index, int(0)))).toVar();
      const past = Array.from({ length: WALLS_A_CELL }, (_, i) =>
        texel(corner.mul(WALLS_A_CELL).add(LIGHT_TEXELS + i)),
      ).reduce((most: Float, wall) => most.max(wall.xyz.dot(offset).div(size.w).sub(wall.w)), float(0));
      const shares = offset.abs().div(steps).oneMinus().toVar();
      const fading = past.div(PROBE_WEIGHT.reach).add(1).pow(PROBE_WEIGHT.power);
      const weight = shares.x.mul(shares.y).mul(shares.z).add(PROBE_WEIGHT.floor).div(fading).toVar();
      const numbers = Array.from({ length: LIGHT_TEXELS }, (_, i) => texel(int(i))).flatMap(({ x, y, z, w }) => [
        x,
        y,
        z,
        w,
      ]);
      const parts = terms.map(
        (term, i): Vec3 => vec3(numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]).mul(term),
      );
      const weighed = vec4(parts.reduce((a, b) => a.add(b)).max(0), 1)
        .mul(weight)
        .toVar();
      const cosine = offset
        .dot(n)
        .negate()
        .div(offset.length().add(size.w.mul(1e-6)));
      const inFront = cosine
        .div(2 * BEHIND.edge)
        .add(0.5)
        .saturate()
        .toVar();
      front.addAssign(weighed.mul(inFront));
      back.addAssign(weighed.mul(inFront.oneMinus()));
    });
    const both = front.add(back).toVar();
    const ahead = front.add(both.mul(BEHIND.trust)).toVar();
    const most = ahead.rgb.div(ahead.w).mul(back.w).mul(BEHIND.brighter);
    return front.rgb.add(back.rgb.min(most)).div(both.w).mul(scaleOf(light));
  })();
}

export interface Reflector {
  position: Vec3;
  /** Of the surface itself, without its normal map. */
  facing: Vec3;
  normal: Vec3;
  view: Vec3;
  roughness: Float;
  irradiance: Vec3;
}

export function sampleReflections(
  reflections: ProbeTexture,
  { position, facing, normal, view, roughness, irradiance }: Reflector,
): Vec3 {
  return Fn(() => {
    const [center, { xyz: low }, { xyz: high }, place] = chooseNearest(reflections, ([, least, most]) => {
      const gapAt = (share: number): Float => {
        const point = position.add(facing.mul(least.w.mul(share))).toVar();
        return point.distance(point.clamp(least.xyz, most.xyz)).div(least.w);
      };
      const gap = gapAt(ROOM_CHOICE.near).mul(ROOM_CHOICE.nearCost).min(gapAt(ROOM_CHOICE.far).add(ROOM_CHOICE.near));
      return select(least.w.greaterThan(0), gap, float(ROOM_CHOICE.open));
    });
    const [atlas, scale] = [texture(reflections.texture), scaleOf(reflections)];
    const read = (direction: Vec3, level: Float): Vec3 => {
      const on = direction.div(direction.abs().dot(vec3(1))).toVar();
      const folded = on.zx
        .abs()
        .oneMinus()
        .mul(step(vec2(0), on.xz).mul(2).sub(1));
      const at = mix(folded, on.xz, step(0, on.y));
      const side = center.w.div(exp2(level));
      const pixel = place.xy
        .add(vec2(center.w.sub(side).mul(2), 0))
        .add(0.5)
        .add(at.mul(0.5).add(0.5).mul(side.sub(1)));
      return atlas.sample(pixel.div(place.zw)).level(float(0)).rgb.mul(scale).toVar();
    };
    const ray = mix(view.negate().reflect(normal), normal, roughness.pow4()).normalize().toVar();
    const from = position.clamp(low, high).toVar();
    const reaches = low
      .add(high.sub(low).mul(step(vec3(0), ray)))
      .sub(from)
      .abs()
      .div(ray.abs().max(1e-6))
      .toVar();
    const direction = from
      .add(ray.mul(reaches.x.min(reaches.y).min(reaches.z).add(1e-6)))
      .sub(center.xyz)
      .toVar();
    const last = log2(center.w.div(LEAST_SIDE)).toVar();
    const level = log2(center.w.mul(roughness).mul(roughness).div(LOBE_PIXELS)).clamp(0, last).toVar();
    const seen = mix(
      read(direction, level.floor()),
      read(direction, level.floor().add(1).min(last)),
      level.fract(),
    ).toVar();
    const [here, there] = [irradiance.div(Math.PI), read(normal, last).add(1e-20)];
    const matched = seen.mul(here.div(there).min(1)).add(here.sub(there).max(0));
    return mix(seen, matched, smoothstep(ROUGH.from, ROUGH.to, roughness));
  })();
}
