import { BEHIND, PROBE_WEIGHT, WALLS_A_CELL } from '../model/probes.js';
import { LEAST_SIDE, LOBE_PIXELS } from '../model/reflections.js';
import { ROOM_CHOICE, ROUGH } from './baked-light.js';
import { LIGHT_TEXELS, PROBE_TEXELS, PROBES_A_ROW } from './probes.js';

const float = (value: number): string => value.toFixed(6);

/** `sampleProbes`. It needs `PROBE_GRIDS`, their number. */
export const LIGHT_PROBES = `
uniform highp sampler2D probeLight;
uniform float probeLightScale;
uniform vec4 probeGrids[4 * PROBE_GRIDS];

vec3 sampleProbes(vec3 position, vec3 n) {
  int grid = 0;
  float least = 1e30;
  for (int i = 0; i < 4 * PROBE_GRIDS; i += 4) {
    vec3 from = position - probeGrids[i].xyz;
    float gap = length(from - clamp(from, vec3(0.0), probeGrids[i + 1].xyz));
    if (gap < least) { least = gap; grid = i; }
  }
  vec4 origin = probeGrids[grid], size = probeGrids[grid + 1];
  vec3 counts = probeGrids[grid + 2].xyz, steps = size.xyz / (counts - 1.0);
  vec3 within = clamp(position - origin.xyz, vec3(0.0), size.xyz), cell = min(floor(within / steps), counts - 2.0);
  float sun = max(0.0, dot(n, probeGrids[grid + 3].xyz));
  vec4 front = vec4(0.0), back = vec4(0.0);
  for (int corner = 0; corner < 8; corner++) {
    vec3 place = cell + vec3(corner & 1, (corner >> 1) & 1, corner >> 2), offset = within - place * steps;
    int probe = int(origin.w + place.x + counts.x * (place.y + counts.y * place.z));
    ivec2 at = ivec2(${PROBE_TEXELS} * (probe % ${PROBES_A_ROW}), probe / ${PROBES_A_ROW});
    float past = 0.0;
    for (int i = 0; i < ${WALLS_A_CELL}; i++) {
      vec4 wall = texelFetch(probeLight, at + ivec2(${LIGHT_TEXELS} + ${WALLS_A_CELL} * corner + i, 0), 0);
      past = max(past, dot(wall.xyz, offset) / size.w - wall.w);
    }
    vec3 shares = 1.0 - abs(offset) / steps;
    float weight = (shares.x * shares.y * shares.z + ${float(PROBE_WEIGHT.floor)})
      / pow(1.0 + past / ${float(PROBE_WEIGHT.reach)}, ${float(PROBE_WEIGHT.power)});
    vec4 t[${LIGHT_TEXELS}];
    for (int i = 0; i < ${LIGHT_TEXELS}; i++) t[i] = texelFetch(probeLight, at + ivec2(i, 0), 0);
    vec3 light = t[0].xyz + n.y * vec3(t[0].w, t[1].xy) + n.z * vec3(t[1].zw, t[2].x) + n.x * t[2].yzw
      + n.x * n.y * t[3].xyz + n.y * n.z * vec3(t[3].w, t[4].xy) + (3.0 * n.z * n.z - 1.0) * vec3(t[4].zw, t[5].x)
      + n.x * n.z * t[5].yzw + (n.x * n.x - n.y * n.y) * t[6].xyz + sun * vec3(t[6].w, t[7].xy);
    float inFront = saturate(0.5 - dot(offset, n) / (length(offset) + 1e-6 * size.w) / ${float(2 * BEHIND.edge)});
    front += weight * inFront * vec4(max(light, 0.0), 1.0);
    back += weight * (1.0 - inFront) * vec4(max(light, 0.0), 1.0);
  }
  vec4 both = front + back, ahead = front + ${float(BEHIND.trust)} * both;
  return (front.rgb + min(back.rgb, ${float(BEHIND.brighter)} * ahead.rgb / ahead.w * back.w)) / both.w * probeLightScale;
}
`;

/** It needs `REFLECTION_PROBES`, their number. */
export const REFLECTION_PROBES = `
uniform highp sampler2D reflections;
uniform float reflectionScale;
uniform vec4 reflectionProbes[4 * REFLECTION_PROBES];

float gapToRoom(int probe, vec3 point) {
  return distance(point, clamp(point, reflectionProbes[probe + 1].xyz, reflectionProbes[probe + 2].xyz));
}

int chooseRoom(vec3 position, vec3 normal) {
  int room = 0;
  float least = 1e30;
  for (int i = 0; i < 4 * REFLECTION_PROBES; i += 4) {
    float width = reflectionProbes[i + 1].w;
    float near = gapToRoom(i, position + ${float(ROOM_CHOICE.near)} * width * normal) / width;
    float far = gapToRoom(i, position + ${float(ROOM_CHOICE.far)} * width * normal) / width;
    float gap = width > 0.0 ? min(${float(ROOM_CHOICE.nearCost)} * near, ${float(ROOM_CHOICE.near)} + far) : ${float(ROOM_CHOICE.open)};
    if (gap < least) { least = gap; room = i; }
  }
  return room;
}

vec3 readReflection(int room, vec3 direction, float level) {
  vec3 on = direction / dot(abs(direction), vec3(1.0));
  vec2 at = on.y < 0.0 ? (1.0 - abs(on.zx)) * (2.0 * step(0.0, on.xz) - 1.0) : on.xz;
  float first = reflectionProbes[room].w, side = first / exp2(level);
  vec4 place = reflectionProbes[room + 3];
  vec2 pixel = place.xy + vec2(2.0 * (first - side), 0.0) + 0.5 + (0.5 * at + 0.5) * (side - 1.0);
  return textureLod(reflections, pixel / place.zw, 0.0).rgb * reflectionScale;
}

vec3 sampleReflections(int room, vec3 position, vec3 normal, vec3 view, float roughness, vec3 irradiance) {
  vec3 ray = normalize(mix(reflect(-view, normal), normal, pow4(roughness)));
  vec3 low = reflectionProbes[room + 1].xyz, high = reflectionProbes[room + 2].xyz, from = clamp(position, low, high);
  vec3 reaches = abs(mix(low, high, step(0.0, ray)) - from) / max(abs(ray), 1e-6);
  vec3 direction = from + ray * min(reaches.x, min(reaches.y, reaches.z)) - reflectionProbes[room].xyz + 1e-6 * ray;
  float side = reflectionProbes[room].w, last = log2(side / ${float(LEAST_SIDE)});
  float level = clamp(log2(side * roughness * roughness / ${float(LOBE_PIXELS)}), 0.0, last);
  vec3 seen = mix(readReflection(room, direction, floor(level)), readReflection(room, direction, min(floor(level) + 1.0, last)), fract(level));
  vec3 here = irradiance * RECIPROCAL_PI, there = readReflection(room, normal, last) + 1e-20;
  vec3 matched = seen * min(here / there, 1.0) + max(here - there, 0.0);
  return mix(seen, matched, smoothstep(${float(ROUGH.from)}, ${float(ROUGH.to)}, roughness));
}
`;
