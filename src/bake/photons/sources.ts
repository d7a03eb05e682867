import type { Arena } from '../../compute/arena.js';
import { type Data, DIFFUSE_SOURCE, LINEAR_SOURCE, UNSHADOWED_SOURCE } from '../../compute/boundary.js';
import type { Triangles } from '../../compute/rays/triangles.js';
import { add, scale, subtract, type Vector, vectorAt, Y_AXIS } from '../../model/geometry/vector.js';
import { totalOf } from '../../model/total.js';
import type { Emitter } from '../lights/emitters.js';
import { liftOf } from '../lights/facets.js';
import type { Lamp } from '../lights/layers.js';
import { coneOf, depthOf, type Profiles, tabulateProfiles } from '../lights/profiles.js';

export type Light = Lamp | Emitter;

/** Sources in runs, with the first of each run and one more for the end. */
export type SourceRuns = Data['sources'] & { firstSource: Int32Array };

/** With the light that each run is. */
export type SourceTable = SourceRuns & { lights: Light[] };

/** The sources that stand for all virtual lights. */
const BOUNCES = { count: 2 ** 13, runs: 16 };

/** One row of the table. */
interface Source {
  traits: number;
  corners: Vector[];
  axis: Vector;
  depth: number;
  ramp: number;
  range?: number;
  radius?: number;
  profile?: number;
  flux: Vector;
  boost?: number;
}

export function isSun(light: Light): boolean {
  return 'kind' in light && light.kind === 'sun';
}

function lampSource(lamp: Lamp, { origin }: Triangles, { ofLamp }: Profiles): Source {
  const traits = lamp.shadows ? 0 : UNSHADOWED_SOURCE;
  if (lamp.kind === 'sun') {
    return {
      traits,
      corners: [],
      axis: lamp.direction,
      depth: depthOf(lamp.angle / 2),
      ramp: 0,
      flux: lamp.irradiance,
    };
  }
  const cone = coneOf(lamp);
  const depth = cone ? Math.max(1e-9, depthOf(cone.outerAngle)) : 2;
  const ramp = cone ? depth - depthOf(cone.innerAngle) : 0;
  const { profile, solidAngle = 2 * Math.PI * (depth - (2 * ramp) / 3) } = ofLamp.get(lamp) ?? {};
  return {
    traits: traits | (lamp.falloff === 'linear' ? LINEAR_SOURCE : 0),
    corners: Array(3).fill(subtract(lamp.position, origin)),
    axis: cone?.direction ?? Y_AXIS,
    depth,
    ramp,
    range: lamp.range,
    radius: lamp.radius,
    profile,
    flux: scale(lamp.intensity, solidAngle),
  };
}

function facetSources({ facets }: Emitter, triangles: Triangles): Source[] {
  return facets.map(({ triangle, corners, normal, radiance, area }) => ({
    traits: DIFFUSE_SOURCE,
    corners: corners.map((corner) => add(corner, scale(normal, liftOf(triangles, triangle)))),
    axis: normal,
    depth: 1,
    ramp: 0,
    flux: scale(radiance, Math.PI * area),
  }));
}

function fillTable(arena: Arena, rows: Source[], profiles: Float32Array): Omit<Data['sources'], 'firstSun'> {
  const count = rows.length;
  const table = {
    count,
    traits: arena.array(Uint8Array, count),
    ranges: arena.array(Float32Array, count),
    radii: arena.array(Float32Array, count),
    profiles,
    profile: arena.array(Int32Array, count),
    corners: arena.vectors(3 * count),
    axes: arena.vectors(count),
    fluxes: arena.vectors(count),
    cumulative: arena.array(Float64Array, count + 1),
  };
  rows.forEach(
    ({ traits, corners, axis, depth, ramp, range = Infinity, radius = 0, profile = 0, flux, boost = 1 }, i) => {
      table.traits[i] = traits;
      table.ranges[i] = range;
      table.radii[i] = radius;
      table.profile[i] = profile;
      for (const [k, corner] of corners.entries()) table.corners.set(corner, 4 * (3 * i + k));
      table.axes.set([...axis, depth], 4 * i);
      table.fluxes.set([...flux, ramp], 4 * i);
      table.cumulative[i + 1] = table.cumulative[i] + boost * (flux[0] + flux[1] + flux[2]);
    },
  );
  return table;
}

/** A source is picked as often as its flux, times any of the `boosts` for its light. */
export function tabulateSources(
  arena: Arena,
  triangles: Triangles,
  list: readonly Light[],
  boosts?: Map<Light, number>,
): SourceTable {
  const lights = list.toSorted((a, b) => Number(isSun(a)) - Number(isSun(b)));
  const firstSource = arena.array(Int32Array, lights.length + 1);
  for (const [i, light] of lights.entries())
    firstSource[i + 1] = firstSource[i] + ('kind' in light ? 1 : light.facets.length);
  const profiles = tabulateProfiles(
    arena,
    lights.filter((light) => 'kind' in light),
  );
  const rows = lights.flatMap((light) =>
    'kind' in light ? lampSource(light, triangles, profiles) : facetSources(light, triangles),
  );
  for (const [i, light] of lights.entries())
    for (let row = firstSource[i]; row < firstSource[i + 1]; row++) rows[row].boost = boosts?.get(light);
  const firstSun = rows.length - lights.filter(isSun).length;
  return { ...fillTable(arena, rows, profiles.table), lights, firstSource, firstSun };
}

/**
 * A choice of the virtual lights: half by their flux, and half by their number, which keeps those of a dim room.
 * Each run of them lies close together, as in their tree.
 */
export function tabulateBounces(
  arena: Arena,
  { count, points, normals, fluxes, cumulative }: Data['virtualLights'],
): SourceRuns {
  const shareBefore = (light: number): number => (cumulative[light] / cumulative[count] + light / count) / 2;
  let light = 0;
  const rows = Array.from({ length: BOUNCES.count }, (_, i): Source => {
    while (shareBefore(light + 1) < (i + 0.5) / BOUNCES.count) light++;
    const [point, axis, own] = [points, normals, fluxes].map((values) => vectorAt(values, light, 4));
    const flux = scale(own, 1 / (BOUNCES.count * (shareBefore(light + 1) - shareBefore(light))));
    const boost = cumulative[count] / BOUNCES.count / totalOf(flux);
    return { traits: DIFFUSE_SOURCE, corners: [point, point, point], axis, depth: 1, ramp: 0, flux, boost };
  });
  const firstSource = Int32Array.from({ length: BOUNCES.runs + 1 }, (_, run) => (run * BOUNCES.count) / BOUNCES.runs);
  return { ...fillTable(arena, rows, arena.array(Float32Array, 0)), firstSource, firstSun: BOUNCES.count };
}
