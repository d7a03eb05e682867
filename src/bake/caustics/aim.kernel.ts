// Sends a volley's photons from its sources to its caster.

import { hitDistance, hitTriangle } from '../../compute/rays/hit.kernel';
import {
  advanceRay,
  beginRay,
  followRay,
  rayDirection,
  rayOrigin,
  rayTint,
  rayTurns,
  turnChance,
} from '../../compute/rays/optics.kernel';
import { triangles } from '../../compute/rays/tables.kernel';
import { coneDirection, hash, onDisc, plasticU, plasticV, seedOf, toUnit } from '../../compute/sampling.kernel';
import { addScaled, dot, length, mul, PI, scale, splat, sub, sum, wOf } from '../../compute/vector.kernel';
import { components, density } from '../atlas/tables.kernel';
import { reachFrom } from '../lights/samples.kernel';
import {
  DIFFUSE_SOURCE,
  densityToward,
  directionFrom,
  pickSource,
  source,
  sourceFlux,
  sourcePoint,
} from '../photons/sources.kernel';
import { sources } from '../photons/tables.kernel';
import { casters, volleys } from './tables.kernel';

/** Along a side of a field, for the photons that try it out. @shared */
export const PILOT_STRATA = 4;
/** A photon starts this far on its way, as a share of the scene's radius, since its lamp may lie on a surface. */
const HEAD_START: f32 = 4e-6;

// The result of `launch`: what the whole volley would carry if all its photons were like this one, and its cross-section.
export let volleyFlux: v128 = splat(0);
let section: f32 = 0;

/** Photons fill a disc before the caster. With a taper, they thin out as 1 / (c + r²) from its middle. */
function launchFromSun(caster: i32, u: f32, v: f32, index: u32): void {
  const sphere = casters.sunSpheres[caster];
  const taper = casters.tapers[caster];
  const direction = directionFrom(plasticU(index), plasticV(index));
  const middle = addScaled(sphere, direction, -2.02 * triangles.radius);
  const offset = onDisc(direction, u, v);
  let radius = wOf(sphere);
  section = PI * radius * radius;
  if (taper > 0) {
    const within = max<f32>(1e-12, dot(offset, offset));
    const growth = Mathf.expm1(taper * within);
    const whole = Mathf.expm1(taper);
    radius *= sqrt(growth / (whole * within));
    section *= (taper * (1 + growth)) / whole;
  }
  volleyFlux = scale(sourceFlux, section);
  beginRay(addScaled(middle, offset, radius), direction);
}

function pointOfLamp(start: v128, axis: v128, index: u32): v128 {
  const offset = onDisc(axis, plasticU(index), toUnit(index * 0x3c6ef372));
  return reachFrom(start, scale(offset, sources.radii[source]));
}

/** Photons fill the cone about the caster or the source's own, whichever is narrower. */
function launchFromPoint(sphere: v128, u: f32, v: f32, index: u32): void {
  const distance = length(sub(sphere, sourcePoint));
  const toward = distance > 0 ? scale(sub(sphere, sourcePoint), 1 / distance) : sources.axes[source];
  const sine = (wOf(sphere) + sources.radii[source]) / distance;
  const own = sources.axes[source];
  const around: f32 = sine < 1 ? sqrt<f32>(1 - sine * sine) - 2e-7 : -1;
  const diffuse = (sources.traits[source] & DIFFUSE_SOURCE) !== 0;
  const wide = around <= (diffuse ? 0.5 : 1 - wOf(own));
  const cosine: f32 = wide ? 1 - wOf(own) - 2e-7 : around;
  const whole = wide && !sources.profile[source];
  const direction = whole ? directionFrom(u, v) : coneDirection(wide ? own : toward, max<f32>(-1, cosine), u, v);
  section = 2 * PI * (1 - cosine);
  volleyFlux = whole ? sourceFlux : scale(sourceFlux, densityToward(direction) * section);
  const start = addScaled(sourcePoint, direction, HEAD_START * triangles.radius);
  beginRay(sources.radii[source] > 0 ? pointOfLamp(start, direction, index) : start, direction);
}

/**
 * Sends a photon through one of a field's `strata` squared, and tells whether it meets its caster first. It makes its
 * other choices by `index`, so that photons with a run of those make them evenly.
 */
export function launch(field: i32, stratum: i32, strata: i32, index: u32): bool {
  const side = volleys.side;
  const volley = field / (side * side);
  const bits = hash(index);
  const width = (side * strata) as f32;
  const u = ((((field % side) * strata + (stratum % strata)) as f32) + toUnit(bits)) / width;
  const v = (((((field / side) % side) * strata + stratum / strata) as f32) + toUnit(bits << 16)) / width;
  pickSource(volleys.firstSource[volley], volleys.endSource[volley], ((index * 0x91e10da5) as f64) / 4294967296, index);
  const caster = volleys.caster[volley];
  if (source >= sources.firstSun) launchFromSun(caster, u, v, index);
  else launchFromPoint(casters.spheres[caster], u, v, index);
  return (
    sum(volleyFlux) > 0 &&
    advanceRay(Infinity, hash(bits) | 1) &&
    casters.ofComponent[components.ofTriangle[hitTriangle]] === caster
  );
}

/** @job For each field. */
export function pilotField(field: i32): void {
  volleys.stretches[field] = 1;
  const share: f32 = 1 / ((PILOT_STRATA * PILOT_STRATA * volleys.side * volleys.side) as f32);
  for (let stratum = 0; stratum < PILOT_STRATA * PILOT_STRATA; stratum++) {
    if (!launch(field, stratum, PILOT_STRATA, seedOf(~field) + stratum)) continue;
    const spread: f32 = source >= sources.firstSun ? 1 : hitDistance * hitDistance;
    volleys.fluxes[field] += share * turnChance() * sum(mul(volleyFlux, rayTint));
    const area = share * section * spread;
    if (followRay(rayOrigin, rayDirection, Infinity, seedOf(field) + stratum) && rayTurns > 0)
      volleys.sections[field] += area / (density.texelSizes[hitTriangle] * density.texelSizes[hitTriangle]);
    volleys.stretches[field] += (rayTurns as f32) / ((PILOT_STRATA * PILOT_STRATA) as f32);
  }
}
