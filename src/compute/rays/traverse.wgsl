// The GPU's own walk of the hierarchy, and its test of a leaf. What a hit means comes from hit.kernel.ts.

var<private> lanes: array<vec4f, intersect_RAY_BYTES / 16>;
var<private> axes: vec3i;
var<private> inverse: vec3f;
// For each level, a node's address with a bit for each child that waits. Children are tested again when their turn
// comes, which takes an eighth of the memory that holding their distances would.
var<private> waiting: array<i32, 2 * build_MAX_DEPTH>;
var<private> reach: f32;
// Not in a lane, where a GPU might change its bits.
var<private> heldFace: i32;
var<private> depth: i32;

fn intersect_laneVector(at: i32) -> vec4f {
  return lanes[at / 16];
}

fn intersect_heldFace() -> i32 {
  return heldFace;
}

fn intersect_holdHit(face: i32, distance: f32, u: f32, v: f32) {
  heldFace = face;
  lanes[intersect_HIT / 16] = vec4f(0, distance, u, v);
  reach = min(reach, distance + bvh_tieReach());
}

fn intersect_lane(at: i32, index: i32) -> f32 {
  return intersect_laneVector(at)[index];
}

fn intersect_entryOf(leaf: i32, slot: i32) -> i32 {
  return readInts(bvh_leaves_start(), (leaf + node_LEAF_TRIANGLES) / 4 + slot);
}

fn invert(slopes: vec4f) -> vec4f {
  return 1 / select(slopes, vec4f(1e-20), abs(slopes) < vec4f(1e-20));
}

fn traverse_begin(origin: vec4f, direction: vec4f, limit: f32) {
  panes_forgetPanes();
  let size = abs(direction);
  let z = select(select(2, 1, size.y > size.z), 0, size.x > max(size.y, size.z));
  axes = (z + select(vec3i(1, 2, 0), vec3i(2, 1, 0), direction[z] < 0)) % 3;
  lanes[intersect_ORIGIN / 16] = origin;
  lanes[intersect_DIRECTION / 16] = direction;
  lanes[intersect_SHEAR / 16] = vec4f(direction[axes.x], direction[axes.y], 1, 0) / direction[z];
  inverse = invert(direction).xyz;
  reach = limit;
  heldFace = -1;
  waiting[0] = 255;
  depth = 1;
}

fn bitsOf(flags: vec4<bool>) -> i32 {
  return dot(vec4i(flags), vec4i(1, 2, 4, 8));
}

// One corner of a leaf's four triangles, in the ray's frame.
fn shearCorner(corner: i32) -> mat3x4f {
  let origin = intersect_laneVector(intersect_ORIGIN);
  let shear = intersect_laneVector(intersect_SHEAR);
  let start = bvh_leaves_start() + corner / 16;
  let z = readVectors(start, axes.z) - origin[axes.z];
  let x = fma(-shear.xxxx, z, readVectors(start, axes.x) - origin[axes.x]);
  let y = fma(-shear.yyyy, z, readVectors(start, axes.y) - origin[axes.y]);
  return mat3x4f(x, y, z);
}

fn testLeaf(leaf: i32) -> i32 {
  let a = shearCorner(leaf);
  let b = shearCorner(leaf + node_LEAF_CORNER);
  let c = shearCorner(leaf + 2 * node_LEAF_CORNER);
  // A GPU may fuse a difference of products, so that an edge's two triangles disagree. Comparing them stays watertight.
  let plus = mat3x4f(c[0] * b[1], a[0] * c[1], b[0] * a[1]);
  let minus = mat3x4f(c[1] * b[0], a[1] * c[0], b[1] * a[0]);
  let front = (plus[0] >= minus[0]) & (plus[1] >= minus[1]) & (plus[2] >= minus[2]);
  let back = (plus[0] <= minus[0]) & (plus[1] <= minus[1]) & (plus[2] <= minus[2]);
  // Nor need it honour the NaN of an unused lane.
  let used = (readVector(bvh_leaves_start() + leaf / 16 + axes.z) & vec4u(0x7fffffff)) < vec4u(0x7f800000);
  let inside = (front != back) & used;
  if !any(inside) { return 0; }
  let weights = plus - minus;
  let determinant = weights[0] + weights[1] + weights[2];
  let along = (weights[0] * a[2] + weights[1] * b[2] + weights[2] * c[2]) * intersect_laneVector(intersect_SHEAR).z;
  let distance = along / determinant;
  lanes[intersect_DISTANCES / 16] = distance;
  lanes[intersect_WEIGHTS_U / 16] = weights[1];
  lanes[intersect_WEIGHTS_V / 16] = weights[2];
  lanes[intersect_DETERMINANTS / 16] = determinant;
  return dot(vec4i(inside & (distance > vec4f(0)) & (distance < vec4f(reach))), vec4i(1, 1 << 8, 1 << 16, 1 << 24));
}

// How far along the ray four children's planes lie, on three axes. `high` picks the side of their boxes.
fn alongPlanes(node: i32, high: vec3<bool>) -> mat3x4f {
  let origin = intersect_laneVector(intersect_ORIGIN);
  let at = (node + vec3i(high) * node_NODE_HIGH + vec3i(0, 1, 2) * node_NODE_AXIS) >> vec3u(4);
  return mat3x4f(
    (readVectors(bvh_nodes_start(), at.x) - origin.x) * inverse.x,
    (readVectors(bvh_nodes_start(), at.y) - origin.y) * inverse.y,
    (readVectors(bvh_nodes_start(), at.z) - origin.z) * inverse.z);
}

const MISSED = 0x7fffffff;
// A GPU's division is a few units in the last place off.
const SLACK = 1.000001;

// For each of four children that the ray meets, a number that orders as its distance does and ends in its slot.
fn testChildren(item: i32, first: i32) -> vec4i {
  let node = (item & ~255) + 4 * first;
  let slots = first + vec4i(0, 1, 2, 3);
  let near = alongPlanes(node, inverse < vec3f(0));
  let far = alongPlanes(node, inverse >= vec3f(0));
  let entry = max(max(near[0], near[1]), max(near[2], vec4f(0)));
  let exit = min(min(far[0], far[1]), min(far[2], vec4f(reach))) * SLACK;
  let exists = readVector(bvh_nodes_start() + ((node + node_NODE_CHILDREN) >> 4)) != vec4u(0);
  let waits = ((vec4i(item) >> vec4u(slots)) & vec4i(1)) != vec4i(0);
  var met = exists & waits & (entry <= exit);
  let slabs = readInts(bvh_nodes_start(), ((item & ~255) + node_NODE_SLABS) >> 2);
  if slabs != 0 { met &= meetsSlabs(slabs + 4 * first); }
  return select(vec4i(MISSED), (bitcast<vec4i>(entry) & vec4i(~7)) | slots, met);
}

// Which of four children's slabs the ray meets within `reach`.
fn meetsSlabs(first: i32) -> vec4<bool> {
  var entry = vec4f(0);
  var exit = vec4f(reach);
  for (var slab = first; slab < first + 3 * node_SLAB_BYTES; slab += node_SLAB_BYTES) {
    let at = bvh_slabs_start() + (slab >> 4);
    let normals = mat3x4f(readVectors(at, 0), readVectors(at, 2), readVectors(at, 4));
    let start = normals * intersect_laneVector(intersect_ORIGIN).xyz;
    let slope = normals * intersect_laneVector(intersect_DIRECTION).xyz;
    let low = (readVectors(at, node_SLAB_LOW / 16) - start) * invert(slope);
    let high = (readVectors(at, node_SLAB_HIGH / 16) - start) * invert(slope);
    entry = max(entry, min(low, high));
    exit = min(exit, max(low, high));
  }
  return entry <= exit * SLACK;
}

// The address of the next leaf whose box the ray meets within `reach`, nearest first; or -1.
fn nextLeaf() -> i32 {
  var item = 0;
  while item >= 0 {
    if item == 0 {
      if depth == 0 { return -1; }
      depth--;
      item = waiting[depth];
    }
    let node = item & ~255;
    var nearer = vec4i(MISSED);
    var hits = 0;
    for (var first = 0; first < 8; first += 4) {
      if ((item >> u32(first)) & 15) == 0 { continue; }
      let found = testChildren(item, first);
      nearer = min(nearer, found);
      hits |= bitsOf(found != vec4i(MISSED)) << u32(first);
    }
    item = 0;
    if hits == 0 { continue; }
    let slot = min(min(nearer.x, nearer.y), min(nearer.z, nearer.w)) & 7;
    let others = hits & ~(1 << u32(slot));
    if others != 0 {
      waiting[depth] = node | others;
      depth++;
    }
    let child = readInts(bvh_nodes_start(), ((node + node_NODE_CHILDREN) >> 2) + slot);
    item = select(child | 255, child, child < 0);
  }
  return ~item * node_LEAF_BYTES;
}

// Only `nearestHit` calls this. Neighbouring rays each go on to a leaf, and then test those together.
fn traverse_traverse(origin: vec4f, direction: vec4f, limit: f32, chance: u32) {
  loop {
    let leaf = nextLeaf();
    if leaf < 0 { return; }
    hit_acceptHits(leaf, testLeaf(leaf), chance);
  }
}

fn traverse_transmittance(origin: vec4f, direction: vec4f, limit: f32) -> f32 {
  traverse_begin(origin, direction, limit);
  var share = 1f;
  while share > 0 {
    let leaf = nextLeaf();
    if leaf < 0 { break; }
    let hits = testLeaf(leaf);
    if materials_porous() != 0 { share *= hit_passHits(leaf, hits); } else { share = f32(hits == 0); }
  }
  return hit_tintShare(share, limit);
}
