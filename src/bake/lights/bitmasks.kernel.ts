// How much of the chosen light gets to a place, by bitmasks. They serve a light that is a few panels, wherever they are
// quicker than rays: not among fine meshes, behind a cut-out, or behind glass of many shades.

import { reserve } from '../../compute/arrays.kernel';
import { boxAt } from '../../compute/rays/box.kernel';
import { add, addScaled, mul, splat, sum, withW, wOf, xOf, yOf, zOf } from '../../compute/vector.kernel';
import { texels } from '../atlas/tables.kernel';
import { allowance, allowLeaves, chinkBox, drawPanel, encloseChink, measurePanes } from './bitmask-panel.kernel';
import { MAX_ROWS } from './bitmask-rows.kernel';
import { FACETS, has, PANEL, radianceOf, strengthAt, UNBROKEN } from './clusters.kernel';
import { gridBox, gridNormal, gridTexels, pointOf } from './grid.kernel';
import { clusters } from './tables.kernel';

/** As many triangles as a box shows. */
const MAX_PANELS = 6;
/** A row measures more truly than so many rays. */
const RAYS_A_ROW = 4;
const MIN_ROWS = 4;
/** In leaves of the hierarchy: what a panel's row costs with nothing before it, and what a ray is worth, through that or past a list. */
const ROW_LEAVES: f32 = 0.375;
const RAY_LEAVES: f32 = 2;
const LISTED_LEAVES: f32 = 0.5;
/** From this magnification on, a chink is nearly all the light there is. Too few bits lie in this share of a panel. */
const NARROW = 8;
const CHINK: f32 = 0.1;
/** Two points speak for a footprint if the light has this breadth, and no greater step lies between them. */
const BROAD: f32 = 0.25;
const MAX_STEP: f32 = 0.15;

let light: i32 = 0;
const panels = reserve<i32>(MAX_PANELS);
let panelCount: i32 = 0;
/** The greatest budget of leaves that has proved too small, or -1 until the panels are listed. */
let tooFew: i32 = -1;
/** What the last chink was magnified by, while masks draw it on its own and so have no noise to speak of. Else 1. */
export let zoom: i32 = 1;
/** The light of the last masks, and what arrived of it: by channel, and of all in the fourth lane. */
export let offered: v128 = splat(0);
export let received: v128 = splat(0);

/** For a light that gets `magnification` times its usual samples. */
export function prepareMasks(cluster: i32, magnification: i32): void {
  light = cluster;
  zoom = magnification < NARROW ? 1 : magnification;
  tooFew = -1;
}

/** False unless all of a cluster that lights the grid is a few panels. */
function listPanels(cluster: i32): bool {
  if (strengthAt(cluster, gridBox, gridNormal) === 0) return true;
  if (clusters.fittings[cluster] || !has(cluster, FACETS)) return false;
  // Few bits would lie on one that fills little of its box.
  if (!has(cluster, PANEL) || !has(cluster, UNBROKEN))
    return listPanels(clusters.children[cluster]) && listPanels(clusters.children[cluster] + 1);
  if (panelCount === MAX_PANELS) return false;
  panels[panelCount++] = cluster;
  return true;
}

function addPanel(panel: i32, point: v128, normal: v128, rows: i32): void {
  const box = boxAt(clusters.boxes, panel);
  const radiance = radianceOf(panel);
  let weights = drawPanel(panel, box, point, normal, rows);
  offered = addScaled(offered, withW(radiance, sum(radiance)), xOf(weights));
  if (zoom > 1 && yOf(weights) > 0 && yOf(weights) < CHINK * xOf(weights) && encloseChink(box))
    weights = drawPanel(panel, chinkBox, point, normal, max(MIN_ROWS, rows / 2));
  const filter = zOf(weights) > 0 ? measurePanes() : splat(0);
  const passed = mul(radiance, addScaled(splat(yOf(weights) - zOf(weights)), filter, zOf(weights)));
  received = add(received, withW(passed, sum(passed)));
}

/** Sets `offered` and `received` for a point of a place, if that is quicker than so many rays. `start` and `end` are as `tracePackets` takes them. */
export function maskPoint(place: i32, point: v128, rays: i32, start: i32, end: i32): bool {
  if (tooFew < 0) {
    panelCount = 0;
    tooFew = listPanels(light) ? 0 : i32.MAX_VALUE;
  }
  const rows = max(MIN_ROWS, min(MAX_ROWS, rays / RAYS_A_ROW));
  const budget = ((rays as f32) * (end >= 0 ? LISTED_LEAVES : RAY_LEAVES)) as i32;
  offered = received = splat(0);
  const overhead = (ROW_LEAVES * ((rows * panelCount) as f32)) as i32;
  allowLeaves(budget > tooFew ? budget - overhead : -1, start, end);
  for (let i = 0; i < panelCount && allowance >= 0; i++)
    addPanel(panels[i], point, texels.normals[gridTexels[place]], rows);
  // A corner that just peeps over the horizon may fall between the rows.
  if (allowance >= 0) return wOf(offered) > 0;
  tooFew = max(tooFew, budget);
  zoom = 1;
  return false;
}

/** The same for its whole footprint. */
export function maskFootprint(place: i32, breadth: f32, rays: i32, start: i32, end: i32): bool {
  if (breadth < BROAD || !maskPoint(place, pointOf(place, 0.25, 0.25), rays / 2, start, end)) return false;
  const firstOffered = offered;
  const firstReceived = received;
  if (!maskPoint(place, pointOf(place, 0.75, 0.75), rays / 2, start, end)) return false;
  const step = abs(wOf(received) / wOf(offered) - wOf(firstReceived) / wOf(firstOffered));
  offered = add(offered, firstOffered);
  received = add(received, firstReceived);
  return step < MAX_STEP;
}
