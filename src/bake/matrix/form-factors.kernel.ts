// Makes the tiles' rays into the symmetric matrix of form factors.

import { thread } from '../../compute/arrays.kernel';
import { addToRow, appendToRow, raysShotBy } from './sparse-rows.kernel';
import { assembly, hits, rows } from './tables.kernel';

/** Of the tiles whose hits are turned about together. Every band has about as many rays. */
function firstOfBand(band: i32): i32 {
  const rays = (((band as i64) * (hits.starts[assembly.size] as i64)) / (assembly.bands as i64)) as i32;
  let tile = 0;
  while (hits.starts[tile] < rays) tile++;
  return tile;
}

/** @job For each band: counts its hits on each tile. */
export function countHitsOn(band: i32): void {
  const size = assembly.size;
  for (let tile = firstOfBand(band), end = firstOfBand(band + 1); tile < end; tile++) {
    for (let at = hits.starts[tile]; at < hits.ends[tile]; at++) {
      if (hits.columns[at] < size && hits.columns[at] !== tile) assembly.places[band * size + hits.columns[at]]++;
    }
  }
}

/** @job Once: makes room in each row for the hits on it, band by band, and then for its own. */
export function layOutRows(_: i32): void {
  for (let tile = 0, end = 0; tile < assembly.size; tile++) {
    for (let at = tile; at < assembly.bands * assembly.size; at += assembly.size) {
      const count = assembly.places[at];
      assembly.places[at] = end;
      end += count;
    }
    rows.ends[tile] = end;
    end += hits.ends[tile] - hits.starts[tile];
    rows.starts[tile + 1] = end;
  }
}

/** @job For each band: puts its hits in the rows of the tiles that they met. */
export function transposeHits(band: i32): void {
  const size = assembly.size;
  for (let tile = firstOfBand(band), end = firstOfBand(band + 1); tile < end; tile++) {
    for (let at = hits.starts[tile]; at < hits.ends[tile]; at++) {
      const other = hits.columns[at];
      if (other >= size || other === tile) continue;
      appendToRow(assembly.places[band * size + other]++, tile, hits.values[at], rows.tinted ? hits.tints[at] : 0);
    }
  }
}

/** Tinted entries are never merged, so that two rows hold the very same ones for each other. @inline */
function addLink(start: i32, end: i32, other: i32, count: f32, tint: i32): i32 {
  if (tint) return appendToRow(end, other, count, tint);
  return addToRow(start, end, other, count, 0, assembly.hints.slot(thread.index * assembly.size + other));
}

/** Rays for each m². */
function densityOf(tile: i32): f64 {
  return (raysShotBy(tile) as f64) / (assembly.areas[tile] as f64);
}

/**
 * @job For each tile. G[i][j] is the number of rays between the two, either way, over the sum of their densities:
 * whole numbers and a sum, so G[j][i] is the very same float. The diagonal makes the row add up to the tile's area
 * times the share of its own rays that met a front. Tints only make entries smaller, so A stays definite.
 */
export function assembleRow(tile: i32): void {
  const start = rows.starts[tile];
  let end = start;
  for (let at = start, incoming = rows.ends[tile]; at < incoming; at++)
    end = addLink(start, end, rows.columns[at], rows.values[at], rows.tinted ? rows.tints[at] : 0);
  let fronts: f64 = 0;
  for (let at = hits.starts[tile]; at < hits.ends[tile]; at++) {
    const other = hits.columns[at];
    if (other === assembly.size) assembly.backShares[tile] += hits.values[at] / (raysShotBy(tile) as f32);
    if (other >= assembly.size) continue;
    fronts += hits.values[at];
    if (other !== tile) end = addLink(start, end, other, hits.values[at], rows.tinted ? hits.tints[at] : 0);
  }
  const density = densityOf(tile);
  let diagonal = fronts / density;
  for (let at = start; at < end; at++) {
    rows.values[at] = ((rows.values[at] as f64) / (density + densityOf(rows.columns[at]))) as f32;
    diagonal -= rows.values[at];
  }
  rows.ends[tile] = end;
  rows.diagonal[tile] = diagonal;
  assembly.frontShares[tile] = (fronts / (raysShotBy(tile) as f64)) as f32;
}
