import type { Arena } from '../../compute/arena.js';
import { type Data, WEB_NODES } from '../../compute/boundary.js';
import type { Geometry } from '../../compute/rays/bvh.js';
import { totalOf } from '../../model/total.js';
import { type Body, bodyOf } from './bodies.js';
import { cornersOf, findContents } from './contents.js';
import { frameOf, isCopy, type Likeness, likenessOf } from './copies.js';
import { areaOf, type Facet, powerOf, sphereOf } from './facets.js';

/** An opaque emitter that shades itself. `fittings.kernel.ts` measures its light. */
export interface Fitting {
  facets: Facet[];
  body: Body;
}

/** Its web would blur the shadow of a part that has less than this share of its mean radiance. */
const DIMMEST = 0.1;
/** One with less area, for its squared radius, would cover too few of the photometer's pixels. */
const SPARSEST = 0.5;
/** Past this many in a light group, the rest are sampled like any emitter. A web takes up to 216 kB. */
export const MAX_FITTINGS = 1024;

/** The fitting that the facets of an emitter make up, if they do. They are not convex. */
export function findFitting(facets: Facet[], { triangles, materials }: Geometry): Fitting | undefined {
  const [body, area] = [bodyOf(facets), areaOf(facets)];
  if (area < SPARSEST * sphereOf(facets).radius ** 2) return undefined;
  const mean = totalOf(facets.map(powerOf)) / area;
  const isPlain = (facet: Facet): boolean =>
    powerOf(facet) > DIMMEST * mean * facet.area && !triangles.holes[facet.triangle];
  if (!body || materials.transmission[triangles.material[body[0]]] > 0 || !facets.every(isPlain)) return undefined;
  return { facets, body };
}

/** Copies of a fitting share the web of the first. */
export function tabulateFittings(
  arena: Arena,
  scene: Geometry & Pick<Data, 'components'>,
  all: Fitting[],
): Data['fittings'] {
  const ints = (): Int32Array => arena.array(Int32Array, all.length + 1);
  const table = { firstRuns: ints(), roots: ints(), models: ints(), firstNodes: ints() };
  const frames = arena.vectors(3 * all.length);
  const twoSided = arena.array(Uint8Array, all.length);
  const runs: Body[] = [];
  const models = new Map<number, Likeness>();
  all.forEach(({ facets, body }, fitting) => {
    const contents = findContents(scene, facets, body);
    table.firstRuns[fitting + 1] = runs.push(body, ...contents);
    twoSided[fitting] = Number(facets.some(({ share }) => share === 0));
    const likeness = likenessOf(cornersOf(scene, [body]), facets, cornersOf(scene, contents));
    const [model, original] = [...models].find(([, other]) => isCopy(likeness, other)) ?? [fitting, likeness];
    if (model === fitting) table.firstNodes[fitting] = WEB_NODES * (models.set(fitting, likeness).size - 1);
    table.models[fitting] = model;
    for (const [k, axis] of frameOf(likeness.corners, original.anchors).entries())
      frames.set(axis, 4 * (3 * fitting + k));
  });
  const webs = arena.vectors(2 * WEB_NODES * models.size);
  return { ...table, frames, twoSided, runs: arena.copy(Int32Array, runs.flat()), webs };
}
