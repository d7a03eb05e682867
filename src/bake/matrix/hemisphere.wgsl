// `shootPatch` on the GPU. Each ray finds its own place in the patch's sequences, and a work group makes the row.
// Where a patch's texels weigh the same, these are the very rays that the CPU shoots.

const GOLDEN = 0x9e3779b9u;

// As `nextOrigin`, but a ray that refuses its first texel draws others at random, since it cannot move later rays on.
fn originOf(item: i32, turn: u32) -> i32 {
  let first = patches_first(item);
  let count = patches_first(item + 1) - first;
  var place = sampling_toUnit(turn);
  loop {
    let texel = patches_members(first + min(i32(place * f32(count)), count - 1));
    if origins_takes(texel, shooting_heaviest(item)) { return texel; }
    place = origins_nextUnit();
  }
}

// The point of the spiral that `drawSpiral` reaches with this ray. The first arms are longer by one.
fn pointOf(ray: i32, rays: i32) -> i32 {
  var arms = vec2i(1, 1);
  while arms.x * arms.x < rays { arms = vec2i(arms.x + arms.y, arms.x); }
  let long = rays / arms.x + 1;
  let past = ray - long * (rays % arms.x);
  if past < 0 { return ray / long + arms.x * (ray % long); }
  return rays % arms.x + past / (long - 1) + arms.x * (past % (long - 1));
}

// A landing: twice the target, plus 1 if it counts as negative; its weight in the row; its tint; its weight on the spiral.
fn trace(item: i32, ray: i32) -> vec4u {
  origins_seedRandom(item);
  let turn = origins_nextRandom() + u32(ray + 1) * GOLDEN;
  let offset = origins_nextUnit();
  openings_beginViews(item, raysOf(item));
  let onSpiral = openings_spiralRays;
  let point = pointOf(min(ray, onSpiral - 1), onSpiral);
  let angle = vector_PI / 2147483648 * f32(bitcast<i32>(origins_nextRandom()) + point * spiral_GOLDEN_TURN);
  origins_random += u32(ray) * GOLDEN;
  let bits = origins_nextRandom();
  let negative = u32(shooting_signed() & select(point, ray, ray >= onSpiral));
  origins_random = ~bits;
  var texel = patches_anchors(item);
  var origin = patches_centers(item);
  if shooting_centered(item) == 0 {
    texel = originOf(item, turn);
    origin = texels_origins(texel);
  }

  let mean = patches_normals(item);
  let even = vector_tangentOf(mean);
  spiral_aimSpiral(hemisphere_leanOf(item, mean, even));
  spiral_liftPoints(vec4f((f32(point) + offset) / f32(onSpiral)), vec4f(angle));
  var local = vec4f(spiral_liftedX.x, spiral_liftedY.x, spiral_liftedZ.x, spiral_liftedWeights.x);
  let normal = texels_normals(texel);
  let tangent = vector_carryTangent(even, normal).xyz;
  var direction = vec4f(mat3x3f(tangent, cross(normal.xyz, tangent), normal.xyz) * local.xyz, 0);
  if ray >= onSpiral {
    direction = openings_towardOpening(origin, ray, sampling_seedOf(item));
    local.w = 1;
  }
  if onSpiral < raysOf(item) { local.w *= openings_balanceOf(origin, normal, direction); }

  let met = hemisphere_sendFrom(texel_departureFrom(origin, texel, direction), direction, 1e15, bits);
  var tint = 0;
  if rows_tinted() != 0 { tint = tints_packTint(optics_rayTint); }
  let weight = local.w * hemisphere_gainOf(met);
  let distance = hemisphere_nearDistance();
  let column = hemisphere_targetOf(texel, met, hit_hitU, hit_hitV);
  let counted = weight * hemisphere_shareOf(column, distance);
  return vec4u(2 * u32(column) + negative, bitcast<u32>(counted), u32(tint), bitcast<u32>(local.w));
}

// Landings are merged this many at a time. A target may so have several entries, which add up.
const WINDOW = 1024;
// Weights are added as whole numbers of these steps, so that their order does not matter.
const WEIGHT_STEPS = 16384f;

// For each hash of a target: WINDOW less the first landing with that hash, or 0.
var<workgroup> claims: array<atomic<i32>, 2 * WINDOW>;
// For each landing: the weight of the later ones that have joined it.
var<workgroup> joined: array<atomic<u32>, WINDOW>;
var<workgroup> counts: array<i32, GROUP_SIZE>;

fn claimOf(landing: vec4u, size: i32) -> u32 {
  return sampling_hash(landing.x + GOLDEN * landing.z) % u32(2 * size);
}

// Appends the entries of some landings to a row that ends at `end`, and returns its new end.
fn mergeWindow(first: i32, size: i32, lane: i32, factor: f32, end: i32) -> i32 {
  for (var i = lane; i < 2 * size; i += GROUP_SIZE) { atomicStore(&claims[i], 0); }
  for (var i = lane; i < size; i += GROUP_SIZE) { atomicStore(&joined[i], 0); }
  workgroupBarrier();
  for (var i = lane; i < size; i += GROUP_SIZE) {
    if landings[first + i].y != 0 { atomicMax(&claims[claimOf(landings[first + i], size)], WINDOW - i); }
  }
  workgroupBarrier();
  // A bit for each of this lane's landings that stays an entry.
  var kept = 0u;
  for (var i = lane; i < size; i += GROUP_SIZE) {
    let landing = landings[first + i];
    if landing.y == 0 { continue; }
    let owner = WINDOW - atomicLoad(&claims[claimOf(landing, size)]);
    if owner == i || any(landings[first + owner].xz != landing.xz) { kept |= 1u << u32(i / GROUP_SIZE); }
    else { atomicAdd(&joined[owner], u32(round(bitcast<f32>(landing.y) * WEIGHT_STEPS))); }
  }
  counts[lane] = i32(countOneBits(kept));
  workgroupBarrier();
  var at = end;
  var after = end;
  for (var other = 0; other < GROUP_SIZE; other++) {
    at += select(0, counts[other], other < lane);
    after += counts[other];
  }
  for (; kept != 0; kept &= kept - 1) {
    let i = lane + GROUP_SIZE * i32(countTrailingZeros(kept));
    let landing = landings[first + i];
    let weight = bitcast<f32>(landing.y) + f32(atomicLoad(&joined[i])) / WEIGHT_STEPS;
    at = sparserows_appendToRow(at, i32(landing.x >> 1), weight * select(factor, -factor, (landing.x & 1) != 0), i32(landing.z));
  }
  return after;
}

fn sum(item: i32, lane: i32) {
  let rays = raysOf(item);
  let first = firstLanding(item);
  var weight = 0f;
  for (var ray = lane; ray < rays; ray += GROUP_SIZE) { weight += bitcast<f32>(landings[first + ray].w); }
  let total = sumLanes(lane, vec4f(weight)).x;
  // The tiles' counts must stay whole, and on a GPU n / n need not be 1.
  let factor = select(f32(rays) / total, 1, total == f32(rays));
  var end = items_starts(item);
  for (var done = 0; done < rays; done += WINDOW) {
    end = mergeWindow(first + done, min(WINDOW, rays - done), lane, factor, end);
  }
  if lane == 0 { rows_ends_set(item, end); }
}
