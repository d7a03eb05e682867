// Turns the cutter's polygons into pieces, in new tables of triangles and vertices, and plants the trees that lead rays
// to them. Each triangle is gone through twice: to count what it gives, and then to write that.
import { Bytes, Floats, Ints, reserve, thread, Vectors } from '../../compute/arrays.kernel';
import { pieces } from '../../compute/rays/pieces.kernel';
import { interpolate, THINNEST, vertexOf } from '../../compute/rays/surface.kernel';
import { triangles, vertices } from '../../compute/rays/tables.kernel';
import { cross, dot, length, sub, xOf, yOf, zOf } from '../../compute/vector.kernel';
import { middleOf, positionOf, weightsOf } from './cutter.kernel';
import { MAX_CORNERS, placeBelow, planeAlong } from './plans.kernel';
import { components, cuts, plans, sides } from './tables.kernel';
import { pointOf } from './topology.kernel';

declare namespace tally {
  const writing: i32;
  /** For each triangle, from index 1: its pieces and its new vertices. Summed up, they tell where its own start. */
  const pieces: Ints;
  const blends: Ints;
  /** Each thread has two numbers for each new point: the last triangle that used it, plus 1, and its blend there. */
  const uses: Ints;
  const pointCount: i32;
}

/** The tables after the cuts. Each surface's new vertices follow its old ones. */
declare namespace recut {
  /** Where each surface's vertices started, and how far they move. */
  const firstVertex: Ints;
  const shifts: Ints;
  const positions: Vectors;
  const normals: Vectors;
  const uvs: Vectors;
  const colors: Vectors;
  /** Three for each new vertex: its parents, numbered within their surface, and their weights. */
  const parents: Ints;
  const weights: Floats;
  const indices: Ints;
  const surface: Ints;
  const material: Ints;
  const holes: Bytes;
  const planes: Vectors;
  const components: Ints;
  const backs: Bytes;
  /** As in `pieces`. The new nodes follow the old ones. */
  const roots: Ints;
  const splits: Vectors;
  const children: Ints;
  /** What takes each triangle's place in an older tree: a node, or the complement of a piece. */
  const references: Ints;
}

/** In place of a reference, where a part has no piece that is thick enough for a ray to meet. */
const NOTHING = i32.MIN_VALUE;

const ring = reserve<i32>(2 * MAX_CORNERS);

// The triangle in hand, and the numbers that its next piece, blend and node will have.
let whole = 0;
let piece = 0;
let blend = 0;
let node = 0;

function addVertex(point: i32): void {
  const surface = triangles.surface[whole];
  const vertex = recut.firstVertex[surface + 1] + blend;
  const weights = weightsOf(point, whole);
  recut.positions[vertex] = positionOf(point);
  recut.normals[vertex] = interpolate(vertices.normals, whole, yOf(weights), zOf(weights));
  if (vertices.textured) recut.uvs[vertex] = interpolate(vertices.uvs, whole, yOf(weights), zOf(weights));
  if (vertices.colored) recut.colors[vertex] = interpolate(vertices.colors, whole, yOf(weights), zOf(weights));
  for (let corner = 0; corner < 3; corner++) {
    recut.parents[3 * blend + corner] = vertexOf(whole, corner) - recut.firstVertex[surface];
    recut.weights[3 * blend + corner] = corner === 0 ? xOf(weights) : corner === 1 ? yOf(weights) : zOf(weights);
  }
}

/** The blend that stands for a new point, in the triangle in hand. */
function blendAt(point: i32): i32 {
  const use = 2 * (thread.index * tally.pointCount + ~point);
  const stamp = tally.writing ? ~whole : whole + 1;
  if (tally.uses[use] !== stamp) {
    tally.uses[use] = stamp;
    tally.uses[use + 1] = blend;
    if (tally.writing) addVertex(point);
    blend++;
  }
  return tally.uses[use + 1];
}

function setCorner(corner: i32, point: i32): void {
  const own = point < 0 ? blendAt(point) : point === pointOf(3 * whole) ? 0 : point === pointOf(3 * whole + 1) ? 1 : 2;
  if (!tally.writing) return;
  const surface = triangles.surface[whole];
  recut.indices[3 * piece + corner] =
    point < 0 ? recut.firstVertex[surface + 1] + own : vertexOf(whole, own) + recut.shifts[surface];
}

function addPiece(a: i32, b: i32, c: i32): i32 {
  setCorner(0, a);
  setCorner(1, b);
  setCorner(2, c);
  if (tally.writing) {
    recut.surface[piece] = triangles.surface[whole];
    recut.material[piece] = triangles.material[whole];
    recut.holes[piece] = triangles.holes[whole];
    recut.planes[piece] = triangles.planes[whole];
    recut.components[piece] = components.ofTriangle[whole];
    recut.backs[piece] = sides.backs[whole];
    recut.roots[piece] = -1;
  }
  return ~piece++;
}

function addNode(plane: v128, below: i32, above: i32): i32 {
  if (below === NOTHING || above === NOTHING) return max(below, above);
  if (tally.writing) {
    recut.splits[node] = plane;
    recut.children[2 * node] = below;
    recut.children[2 * node + 1] = above;
  }
  return node++;
}

function join(from: i32, to: i32, right: i32, left: i32): i32 {
  return addNode(planeAlong(positionOf(from), positionOf(to), triangles.planes[whole]), right, left);
}

function squaredSpan(a: i32, b: i32): f32 {
  const span = sub(positionOf(a), positionOf(b));
  return dot(span, span);
}

function isThick(a: i32, b: i32, c: i32): bool {
  const span = cross(sub(positionOf(b), positionOf(a)), sub(positionOf(c), positionOf(a)));
  return length(span) > THINNEST * (squaredSpan(a, b) + squaredSpan(a, c));
}

/** From the point on the edge from a to b. */
function cutAtMiddle(a: i32, b: i32, apex: i32, middle: i32): i32 {
  return join(middle, apex, plantTriangle(middle, b, apex), plantTriangle(a, middle, apex));
}

/** Cuts it at the point on its longest split edge, if it has any. */
function plantTriangle(a: i32, b: i32, c: i32): i32 {
  const ab = middleOf(a, b);
  const bc = middleOf(b, c);
  const ca = middleOf(c, a);
  if (!(ab | bc | ca)) return isThick(a, b, c) ? addPiece(a, b, c) : NOTHING;
  const first: f32 = ab ? squaredSpan(a, b) : -1;
  const second: f32 = bc ? squaredSpan(b, c) : -1;
  const third: f32 = ca ? squaredSpan(c, a) : -1;
  if (first >= max(second, third)) return cutAtMiddle(a, b, c, ab);
  return second >= third ? cutAtMiddle(b, c, a, bc) : cutAtMiddle(c, a, b, ca);
}

/** Cuts corners off the polygon in `ring`, along short diagonals. */
function plantRing(count: i32): i32 {
  if (count === 3) return plantTriangle(ring[0], ring[1], ring[2]);
  // A polygon is convex only to within the tolerance, so the line of a very short diagonal may run through the rest.
  let least: f32 = 0;
  for (let i = 0; i < count; i++) least = max(least, squaredSpan(ring[i], ring[(i + 2) % count]) / 100);
  let best = 0;
  let shortest: f32 = Infinity;
  for (let i = 0; i < count; i++) {
    const size = squaredSpan(ring[i], ring[(i + 2) % count]);
    if (size < least || size >= shortest) continue;
    shortest = size;
    best = i;
  }
  const from = ring[best];
  const to = ring[(best + 2) % count];
  const tip = plantTriangle(from, ring[(best + 1) % count], to);
  for (let i = (best + 1) % count; i < count - 1; i++) ring[i] = ring[i + 1];
  return join(from, to, tip, plantRing(count - 1));
}

function plantPlace(place: i32): i32 {
  const polygon = cuts.ofPlace[place];
  const split = plans.splits[place] - 1;
  if (polygon) {
    for (let i = 0; i < cuts.polygons[polygon]; i++) ring[i] = cuts.polygons[polygon + 1 + i];
    return plantRing(cuts.polygons[polygon]);
  }
  if (split < 0) return NOTHING;
  return addNode(plans.planes[split], plantPlace(placeBelow(split)), plantPlace(placeBelow(split) + 1));
}

/** Returns the reference of the triangle's tree, or of its only piece. */
function plant(triangle: i32): i32 {
  whole = triangle;
  const a = pointOf(3 * triangle);
  const b = pointOf(3 * triangle + 1);
  const c = pointOf(3 * triangle + 2);
  let reference = NOTHING;
  if (plans.splits[triangle]) reference = plantPlace(triangle);
  else if (cuts.touched[a] + cuts.touched[b] + cuts.touched[c] > 1) reference = plantTriangle(a, b, c);
  return reference === NOTHING ? addPiece(a, b, c) : reference;
}

/** @job For each triangle. */
export function triangulate(triangle: i32): void {
  piece = tally.writing ? tally.pieces[triangle] : 0;
  blend = tally.writing ? tally.blends[triangle] : 0;
  // A tree has one node fewer than it has pieces.
  node = pieces.count + piece - triangle * tally.writing;
  const reference = plant(triangle);
  if (tally.writing) {
    const older = pieces.count ? pieces.roots[triangle] : -1;
    recut.roots[tally.pieces[triangle]] = older >= 0 ? older : max(-1, reference);
    recut.references[triangle] = reference;
  } else {
    tally.pieces[triangle + 1] = piece;
    tally.blends[triangle + 1] = blend;
  }
}

/** @job For each surface: moves its old vertices. */
export function moveVertices(surface: i32): void {
  for (let vertex = recut.firstVertex[surface]; vertex < recut.firstVertex[surface + 1]; vertex++) {
    const moved = vertex + recut.shifts[surface];
    recut.positions[moved] = vertices.positions[vertex];
    recut.normals[moved] = vertices.normals[vertex];
    if (vertices.textured) recut.uvs[moved] = vertices.uvs[vertex];
    if (vertices.colored) recut.colors[moved] = vertices.colors[vertex];
  }
}
