import type { Kernel } from '../../compute/kernel.js';
import { add, boundsOf, dot, length, normalize, ORIGIN, scale, subtract } from '../../model/geometry/vector.js';
import type { Emitter, Piece } from './emitters.js';

/** The pieces of all emitters, in the order of the trees' leaves. */
export interface PieceTable {
  triangles: Int32Array;
  /** Three vectors a piece. */
  corners: Float32Array;
  radiances: Float32Array;
  /** The power of all the pieces before each, and of them all. */
  cumulative: Float64Array;
}

/** A binary tree for each emitter, whose root has the emitter's number. From afar, a cluster shines as one disc. */
export interface ClusterTable {
  /** The centre of its power, and the radius about that. */
  centers: Float32Array;
  /** Its mean normal, and the sine of the widest angle from that to a piece's, or 1 past a right angle. */
  axes: Float32Array;
  /** In cd along its axis, and its area. */
  intensities: Float32Array;
  /** How far its corners lie from the centre along the axis. */
  thicknesses: Float32Array;
  /** Its pieces. */
  starts: Int32Array;
  ends: Int32Array;
  /** The first of its two children. */
  children: Int32Array;
}

/** Pieces in a cluster that takes long enough for events to be let in first. */
const LONG = 500;

export function powerOf({ area, radiance }: Piece): number {
  return area * (radiance[0] + radiance[1] + radiance[2]);
}

/** Returns the cluster's radius. */
function describe(clusters: ClusterTable, cluster: number, pieces: Piece[]): number {
  const power = pieces.reduce((sum, piece) => sum + powerOf(piece), 0);
  const center = pieces.reduce((sum, piece) => add(sum, scale(piece.center, powerOf(piece) / power)), ORIGIN);
  const mean = pieces.reduce((sum, piece) => add(sum, scale(piece.normal, powerOf(piece) / power)), ORIGIN);
  const axis = length(mean) > 1e-6 ? normalize(mean) : pieces[0].normal;
  let [radius, thickness, cosine, area, intensity] = [0, 0, 1, 0, ORIGIN];
  for (const piece of pieces) {
    for (const corner of piece.corners) {
      const span = subtract(corner, center);
      radius = Math.max(radius, length(span));
      thickness = Math.max(thickness, Math.abs(dot(span, axis)));
    }
    cosine = Math.min(cosine, dot(piece.normal, axis));
    area += piece.area;
    intensity = add(intensity, scale(piece.radiance, piece.area * Math.max(0, dot(piece.normal, axis))));
  }
  clusters.centers.set([...center, radius], 4 * cluster);
  clusters.axes.set([...axis, cosine > 1 - 1e-9 ? 0 : Math.sqrt(1 - Math.max(0, cosine) ** 2)], 4 * cluster);
  clusters.intensities.set([...intensity, area], 4 * cluster);
  clusters.thicknesses[cluster] = thickness;
  return radius;
}

/** Two halves, across whichever of the pieces' three coordinates and three normal components spreads the widest. */
function halve(pieces: Piece[], radius: number): [Piece[], Piece[]] {
  const places = boundsOf(pieces.map(({ center }) => center));
  const normals = boundsOf(pieces.map(({ normal }) => normal));
  const spreads = [
    ...scale(subtract(places.max, places.min), 1 / radius),
    ...scale(subtract(normals.max, normals.min), 2),
  ];
  const widest = spreads.indexOf(Math.max(...spreads));
  const keyOf = ({ center, normal }: Piece): number => (widest < 3 ? center[widest] : normal[widest - 3]);
  const sorted = pieces.toSorted((a, b) => keyOf(a) - keyOf(b));
  return [sorted.slice(0, pieces.length >> 1), sorted.slice(pieces.length >> 1)];
}

export async function clusterEmitters(
  { arena, workers }: Kernel,
  list: readonly Emitter[],
): Promise<{ emitters: PieceTable; clusters: ClusterTable }> {
  const count = list.reduce((sum, { pieces }) => sum + pieces.length, 0);
  const emitters: PieceTable = {
    triangles: arena.array(Int32Array, count),
    corners: arena.vectors(3 * count),
    radiances: arena.vectors(count),
    cumulative: arena.array(Float64Array, count + 1),
  };
  const clusters: ClusterTable = {
    centers: arena.vectors(2 * count),
    axes: arena.vectors(2 * count),
    intensities: arena.vectors(2 * count),
    thicknesses: arena.array(Float32Array, 2 * count),
    starts: arena.array(Int32Array, 2 * count),
    ends: arena.array(Int32Array, 2 * count),
    children: arena.array(Int32Array, 2 * count),
  };
  let nextCluster = list.length;
  let nextPiece = 0;
  const pending = list.map(({ pieces }, cluster) => ({ cluster, pieces })).reverse();
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { cluster, pieces } = next;
    if (pieces.length > LONG) await workers.breathe();
    const radius = describe(clusters, cluster, pieces);
    clusters.starts[cluster] = nextPiece;
    clusters.ends[cluster] = nextPiece + pieces.length;
    if (pieces.length > 1) {
      const [first, second] = halve(pieces, radius);
      clusters.children[cluster] = nextCluster;
      pending.push({ cluster: nextCluster + 1, pieces: second }, { cluster: nextCluster, pieces: first });
      nextCluster += 2;
      continue;
    }
    const [piece] = pieces;
    emitters.triangles[nextPiece] = piece.triangle;
    for (const [k, corner] of piece.corners.entries()) emitters.corners.set(corner, 4 * (3 * nextPiece + k));
    emitters.radiances.set(piece.radiance, 4 * nextPiece);
    emitters.cumulative[nextPiece + 1] = emitters.cumulative[nextPiece] + powerOf(piece);
    nextPiece++;
  }
  return { emitters, clusters };
}
