// `castRays` on the GPU, with each ray as an item. It lets tests hold the GPU's traversal to brute force.

fn trace(item: i32, ray: i32) -> vec4u {
  let direction = rays_directions(item);
  let found = traverse_nearestHit(rays_origins(item), direction, direction.w, sampling_seedOf(item) | 1);
  let face = select(-1, hit_hitFace(), found);
  return vec4u(u32(face), bitcast<u32>(hit_hitDistance), 0, 0);
}

fn sum(item: i32, lane: i32) {
  if lane > 0 { return; }
  rays_faces_set(item, i32(landings[firstLanding(item)].x));
  rays_results_set(item, bitcast<f32>(landings[firstLanding(item)].y));
}
