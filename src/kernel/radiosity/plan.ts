// Cuts each square into the cells of the gather: small where indirect light changes quickly and matters, large elsewhere.
import { labelLit } from '../atlas/regions';
import { isLit, isSensor, Square, squareAt } from '../atlas/texel';
import { Floats, Ints } from '../core/arrays';
import { charts, plan, texels, thread } from '../core/data';
import { cosineDirection, golden, hash, seedOf, sobolU, sobolV } from '../core/sampling';
import { dot } from '../core/vector';
import { targetDistance, targetOf } from './hemisphere';

const PROBES = 32;
/** Cells no wider than this are not cut again. */
const SMALLEST = 2;
/** The cosine of the widest angle between the normals of one cell. */
const FLAT: f32 = 0.96;

// The thread's work space.
function members(): Ints {
  return changetype<Ints>(thread.work);
}
function brightness(): Floats {
  return changetype<Floats>(thread.work + 1024);
}
function nearness(): Floats {
  return changetype<Floats>(thread.work + 2048);
}
function quarterAt(depth: i32): Square {
  return changetype<Square>(thread.work + 3072 + 16 * depth);
}

// What the last `probe` found, each relative to all the light at the cell.
/** About how much the gathered light changes across the cell. */
let change: f32 = 0;
/** The variance of one ray. */
let variance: f32 = 0;

/** Sends a few rays from the listed texels to the solved tiles. */
function probe(count: i32, size: f32, seed: u32): void {
  let mean: f32 = 0;
  for (let ray = 0; ray < PROBES; ray++) {
    const texel = members()[(golden(ray, seed) * (count as f32)) as i32];
    const direction = cosineDirection(texels.normals[texel], sobolU(ray, hash(seed + 1)), sobolV(ray, hash(seed + 2)));
    brightness()[ray] = plan.radiosity[targetOf(texel, direction, hash(seed + 3 + ray))];
    nearness()[ray] = min<f32>(1, size / targetDistance);
    mean += brightness()[ray] / (PROBES as f32);
  }
  let relevance: f32 = 0;
  for (let i = 0; i < count; i++) relevance += 1 / (mean + plan.direct[members()[i]] + plan.darkness) / (count as f32);
  change = 0;
  variance = 0;
  for (let ray = 0; ray < PROBES; ray++) {
    const deviation = abs(brightness()[ray] - mean) * relevance;
    change += (deviation * nearness()[ray]) / (PROBES as f32);
    variance += (deviation * deviation) / (PROBES as f32);
  }
}

function isCurved(count: i32): bool {
  const middle = texels.normals[members()[count >> 1]];
  for (let i = 0; i < count; i++) if (dot(texels.normals[members()[i]], middle) < FLAT) return true;
  return false;
}

function planCells(square: Square, depth: i32, inherited: f32): void {
  let count = 0;
  for (let place = 0; place < square.size; place++)
    if (isLit(square.texel(place))) members()[count++] = square.texel(place);
  const side = max(square.width, square.height);
  let pooled = inherited;
  if (count > 0 && (side > SMALLEST || depth === 0) && !isSensor(members()[0])) {
    probe(count, (side as f32) * charts.texelSize[square.chart], seedOf(square.first * 8 + depth));
    pooled = depth ? (variance + inherited) / 2 : variance;
    if (side > SMALLEST && (change > plan.tolerance || isCurved(count))) {
      const columns = 2 * square.width > side && square.width > SMALLEST ? 2 : 1;
      const rows = 2 * square.height > side && square.height > SMALLEST ? 2 : 1;
      const quarter = quarterAt(depth);
      for (let part = 0; part < columns * rows; part++) {
        const left = ((part % columns) * square.width) / columns;
        const top = ((part / columns) * square.height) / rows;
        quarter.first = square.first + top * square.stride + left;
        quarter.chart = square.chart;
        quarter.width = (((part % columns) + 1) * square.width) / columns - left;
        quarter.height = ((part / columns + 1) * square.height) / rows - top;
        planCells(quarter, depth + 1, pooled);
      }
      return;
    }
  }
  labelLit(square, plan.labels);
  for (let i = 0; i < count; i++) plan.variances[members()[i]] = pooled;
}

/** Job, for each square. */
export function planSquare(index: i32): void {
  planCells(squareAt(index), 0, 0);
}
