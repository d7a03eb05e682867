import type { Arena } from '../../compute/arena.js';
import { type Data, WEB_NODES } from '../../compute/boundary.js';
import type { Geometry } from '../../compute/rays/bvh.js';
import { length, scale, type Vector, vectorAt } from '../../model/geometry/vector.js';
import { totalOf } from '../../model/total.js';
import { type Body, bodyOf } from './bodies.js';
import { cornersOf, findContents } from './contents.js';
import { frameOf, isCopy, type Likeness, likenessOf } from './copies.js';
import { areaOf, type Facet, powerOf, sphereOf } from './facets.js';

/** An emitter that shades itself. `fittings.kernel.ts` measures its light. */
export interface Fitting {
  facets: Facet[];
  body: Body;
  /** The share of each colour that passes its surface. */
  filter: Vector;
}

/** Its web would blur the shadow of a part that has less than this share of its mean radiance. */
const DIMMEST = 0.1;
/** One with less area, for its squared radius, would cover too few of the photometer's pixels. */
const SPARSEST = 0.5;
/** Past this many in a light group, or this many that are no copies, the rest are sampled like any emitter. */
const MAX_FITTINGS = 1024;
const MAX_WEBS = 64;

/** What passes a triangle, if that is the same all over it. */
function filterOf({ triangles, materials }: Geometry, triangle: number): Vector | undefined {
  const material = triangles.material[triangle];
  const [transmission, isPainted] = [materials.transmission[material], materials.tint[4 * material + 3] > 0];
  if (triangles.holes[triangle] || (transmission > 0 && isPainted)) return undefined;
  return scale(vectorAt(materials.tint, material, 4), transmission);
}

function isTwoSided(facets: Facet[]): boolean {
  return 2 * facets.filter(({ share }) => share === 0).length === facets.length;
}

/** The fitting that the facets of an emitter make up, if they do. They are not convex. */
export function findFitting(facets: Facet[], geometry: Geometry): Fitting | undefined {
  const [body, area, filter] = [bodyOf(facets), areaOf(facets), filterOf(geometry, facets[0].triangle)];
  if (!body || !filter || area < SPARSEST * sphereOf(facets).radius ** 2) return undefined;
  // Only samples on the nearest layer tell what else shades it, so that layer must glow.
  if (length(filter) > 0 && !isTwoSided(facets)) return undefined;
  const mean = totalOf(facets.map(powerOf)) / area;
  const isPlain = (facet: Facet): boolean =>
    powerOf(facet) > DIMMEST * mean * facet.area &&
    !!filterOf(geometry, facet.triangle)?.every((share, c) => share === filter[c]);
  return facets.every(isPlain) ? { facets, body, filter } : undefined;
}

/** A fitting that gets a web, or shares that of its model. */
interface Measured {
  fitting: Fitting;
  contents: Body[];
  likeness: Likeness;
  /** The place in the list of the fitting that it is a copy of, or its own. */
  model: number;
}

export function chooseFittings(scene: Geometry & Pick<Data, 'components'>, all: Fitting[]): Measured[] {
  const [chosen, models]: [Measured[], number[]] = [[], []];
  for (const fitting of all.slice(0, MAX_FITTINGS)) {
    const contents = findContents(scene, fitting.facets, fitting.body);
    const likeness = likenessOf(cornersOf(scene, [fitting.body]), fitting, cornersOf(scene, contents));
    const model = models.find((other) => isCopy(likeness, chosen[other].likeness)) ?? chosen.length;
    if (model === chosen.length) {
      if (models.length === MAX_WEBS) continue;
      models.push(model);
    }
    chosen.push({ fitting, contents, likeness, model });
  }
  return chosen;
}

export function tabulateFittings(arena: Arena, chosen: Measured[]): Data['fittings'] {
  const [firstRuns, roots, models, firstNodes] = [1, 0, 0, 0].map((more) =>
    arena.array(Int32Array, chosen.length + more),
  );
  const [frames, twoSided] = [arena.vectors(3 * chosen.length), arena.array(Uint8Array, chosen.length)];
  const runs: Body[] = [];
  let nodes = 0;
  chosen.forEach(({ fitting, contents, likeness, model }, i) => {
    firstRuns[i + 1] = runs.push(fitting.body, ...contents);
    twoSided[i] = Number(isTwoSided(fitting.facets));
    models[i] = model;
    firstNodes[i] = nodes;
    if (model === i) nodes += WEB_NODES;
    frames.set(
      frameOf(likeness.corners, chosen[model].likeness.anchors).flatMap((axis) => [...axis, 0]),
      12 * i,
    );
  });
  const webs = arena.vectors(2 * nodes);
  const filters = arena.copy(
    Float32Array,
    chosen.flatMap(({ fitting }) => [...fitting.filter, 0]),
  );
  return {
    firstRuns,
    roots,
    models,
    firstNodes,
    frames,
    twoSided,
    filters,
    runs: arena.copy(Int32Array, runs.flat()),
    webs,
  };
}
