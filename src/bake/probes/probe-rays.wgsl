// `addProbeRays` on the GPU, but it sets the coefficients. Each lane of a work group sums some of a probe's rays.

fn trace(item: i32, ray: i32) -> vec4u {
  let seed = sampling_seedOf(item);
  let direction = place_sphereDirection(ray, raysOf(item), seed);
  let place = probes_places(item);
  openings_beginViews(item, raysOf(item));
  let seen = scenery_seenAlong(place, direction, sampling_hash(seed + u32(ray)));
  return bitcast<vec4u>(seen * views_balanceOnSphere(place, direction, raysOf(item)));
}

var<private> terms: array<vec4f, light_TERMS>;

fn light_addTerm(term: i32, irradiance: vec4f, factor: f32) {
  terms[term] += irradiance * factor;
}

fn sum(item: i32, lane: i32) {
  let rays = raysOf(item);
  for (var ray = lane; ray < rays; ray += GROUP_SIZE) {
    let seen = bitcast<vec4f>(landings[firstLanding(item) + ray]);
    light_addLight(place_sphereDirection(ray, rays, sampling_seedOf(item)), seen * 4 / f32(rays));
  }
  for (var term = 0; term < light_TERMS; term++) {
    let total = sumLanes(lane, terms[term]);
    if lane == 0 { harmonics_coefficients_set(light_TERMS * item + term, total); }
  }
}
