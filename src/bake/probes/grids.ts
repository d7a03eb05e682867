import { LimitError } from '../../model/errors.js';
import { type Bounds, boundsOf, eachAxis, subtract } from '../../model/geometry/vector.js';
import { LIMITS } from '../../model/limits.js';
import { type ProbeGrid, type ProbeRequest, probeCount, spacingOf } from '../../model/probes.js';
import type { Scene } from '../../model/scene.js';

/** About how many probes a grid gets if it is given no spacing. */
const FITTED_COUNT = 2000;
/** In metres: a grid over flat ground still reaches this high, if it is twice as wide. */
const HEADROOM = 2;
/** What lies within this share of a scene's width, on ground that spans it all, gets a grid of its own. */
const SMALL = 1 / 4;

function sizeOf({ min, max }: Bounds): number {
  return Math.max(...subtract(max, min));
}

function around(boxes: readonly Bounds[]): Bounds {
  return boundsOf(boxes.map(({ min, max }) => Float64Array.from([...min, ...max])));
}

function withHeadroom({ min, max }: Bounds): Bounds {
  return { min, max: [max[0], Math.max(max[1], min[1] + Math.min(HEADROOM, sizeOf({ min, max }) / 2)), max[2]] };
}

function gridOver({ min, max }: Bounds, spacing: number): ProbeGrid {
  // A flat grid keeps a sliver of depth, so that its cells have a size.
  const high = eachAxis((k) => Math.max(max[k], min[k] + spacing / 100));
  return { min, max: high, counts: eachAxis((k) => 1 + Math.ceil((high[k] - min[k]) / spacing - 1e-4)) };
}

function fitGrid(box: Bounds, given?: number): ProbeGrid {
  let spacing = given ?? (sizeOf(box) || 1);
  while (
    given === undefined &&
    spacing > sizeOf(box) / 64 &&
    sizeOf(box) > 0 &&
    probeCount(gridOver(box, spacing / 1.05)) <= FITTED_COUNT
  )
    spacing /= 1.05;
  return gridOver(box, spacing);
}

/** The grids that a scene asks for, the finest first. Throws a `LimitError` if they hold too many probes. */
export function planGrids({ probes = [], surfaces, dynamic = [] }: Scene): ProbeGrid[] {
  if (probes.length === 0) return [];
  const boxes = [...surfaces, ...dynamic]
    .filter(({ mesh }) => mesh.positions.length > 0)
    .map(({ mesh }) => boundsOf([mesh.positions]));
  const whole = withHeadroom(around(boxes));
  const things = boxes.filter((box) => sizeOf(box) < sizeOf(whole) / 2);
  const busy = things.length > 0 ? withHeadroom(around(things)) : whole;
  const gridsFor = ({ spacing, min, max }: ProbeRequest): ProbeGrid[] => {
    const low = min ?? eachAxis((k) => Math.min(whole.min[k], max?.[k] ?? Infinity));
    const grid = fitGrid({ min: low, max: max ?? whole.max }, spacing);
    const suffices = spacing === undefined ? spacingOf(grid) <= HEADROOM : probeCount(grid) <= LIMITS.probes;
    if (min || max || suffices || sizeOf(busy) > SMALL * sizeOf(whole)) return [grid];
    return [fitGrid(busy, spacing), fitGrid(whole)];
  };
  const grids: ProbeGrid[] = [];
  for (const request of probes) {
    grids.push(...gridsFor(request));
    if (probeCount(...grids) <= LIMITS.probes) continue;
    const message = `there are more than ${LIMITS.probes.toLocaleString('en-US')} light probes; use a larger spacing, or give <probes> a smaller min and max`;
    throw new LimitError({ message, place: request.place });
  }
  return grids.sort((a, b) => spacingOf(a) - spacingOf(b));
}
