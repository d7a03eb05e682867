import type { Data } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { add, boundsOf, dot, length, normalize, ORIGIN, scale, subtract } from '../../model/geometry/vector.js';
import type { Emitter, Facet } from './emitters.js';

export type FacetTable = Data['emitters'];

export type ClusterTable = Data['clusters'];

/** Facets in a cluster that takes long enough for events to be let in first. */
const LONG = 500;

export function powerOf({ area, radiance }: Facet): number {
  return area * (radiance[0] + radiance[1] + radiance[2]);
}

/** Returns the cluster's radius. */
function describe(clusters: ClusterTable, cluster: number, facets: Facet[]): number {
  const power = facets.reduce((sum, facet) => sum + powerOf(facet), 0);
  const center = facets.reduce((sum, facet) => add(sum, scale(facet.center, powerOf(facet) / power)), ORIGIN);
  const mean = facets.reduce((sum, facet) => add(sum, scale(facet.normal, powerOf(facet) / power)), ORIGIN);
  const axis = length(mean) > 1e-6 ? normalize(mean) : facets[0].normal;
  let [radius, thickness, cosine, area, intensity] = [0, 0, 1, 0, ORIGIN];
  for (const facet of facets) {
    for (const corner of facet.corners) {
      const span = subtract(corner, center);
      radius = Math.max(radius, length(span));
      thickness = Math.max(thickness, Math.abs(dot(span, axis)));
    }
    cosine = Math.min(cosine, dot(facet.normal, axis));
    area += facet.area;
    intensity = add(intensity, scale(facet.radiance, facet.area * Math.max(0, dot(facet.normal, axis))));
  }
  clusters.centers.set([...center, radius], 4 * cluster);
  clusters.axes.set([...axis, cosine > 1 - 1e-9 ? 0 : Math.sqrt(1 - Math.max(0, cosine) ** 2)], 4 * cluster);
  clusters.intensities.set([...intensity, area], 4 * cluster);
  clusters.thicknesses[cluster] = thickness;
  return radius;
}

/** Two halves, across whichever of the facets' three coordinates and three normal components spreads the widest. */
function halve(facets: Facet[], radius: number): [Facet[], Facet[]] {
  const places = boundsOf(facets.map(({ center }) => center));
  const normals = boundsOf(facets.map(({ normal }) => normal));
  const spreads = [
    ...scale(subtract(places.max, places.min), 1 / radius),
    ...scale(subtract(normals.max, normals.min), 2),
  ];
  const widest = spreads.indexOf(Math.max(...spreads));
  const keyOf = ({ center, normal }: Facet): number => (widest < 3 ? center[widest] : normal[widest - 3]);
  const sorted = facets.toSorted((a, b) => keyOf(a) - keyOf(b));
  return [sorted.slice(0, facets.length >> 1), sorted.slice(facets.length >> 1)];
}

export async function clusterEmitters(
  { arena, workers }: Kernel,
  list: readonly Emitter[],
): Promise<{ emitters: FacetTable; clusters: ClusterTable }> {
  const count = list.reduce((sum, { facets }) => sum + facets.length, 0);
  const emitters: FacetTable = {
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
  let nextFacet = 0;
  const pending = list.map(({ facets }, cluster) => ({ cluster, facets })).reverse();
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { cluster, facets } = next;
    if (facets.length > LONG) await workers.breathe();
    const radius = describe(clusters, cluster, facets);
    clusters.starts[cluster] = nextFacet;
    clusters.ends[cluster] = nextFacet + facets.length;
    if (facets.length > 1) {
      const [first, second] = halve(facets, radius);
      clusters.children[cluster] = nextCluster;
      pending.push({ cluster: nextCluster + 1, facets: second }, { cluster: nextCluster, facets: first });
      nextCluster += 2;
      continue;
    }
    const [facet] = facets;
    emitters.triangles[nextFacet] = facet.triangle;
    for (const [k, corner] of facet.corners.entries()) emitters.corners.set(corner, 4 * (3 * nextFacet + k));
    emitters.radiances.set(facet.radiance, 4 * nextFacet);
    emitters.cumulative[nextFacet + 1] = emitters.cumulative[nextFacet] + powerOf(facet);
    nextFacet++;
  }
  return { emitters, clusters };
}
