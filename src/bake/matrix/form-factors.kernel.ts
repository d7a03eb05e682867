// Sparse rows: making the tiles' rays into a symmetric matrix, and multiplying by one.
import { assembly, hits, product, rows } from '../../compute/data.kernel';
import { addToRow } from './hemisphere.kernel';

/** Rows in one item of `multiply`. */
const BATCH = 64;

/** Job, once: makes room in each row for its own hits and for the hits on it, and puts the latter there. */
export function transposeHits(_: i32): void {
  const size = assembly.size;
  for (let tile = 0; tile < size; tile++) {
    for (let at = hits.starts[tile]; at < hits.ends[tile]; at++) {
      if (hits.columns[at] < size) rows.ends[hits.columns[at]]++;
    }
  }
  for (let tile = 0; tile < size; tile++) {
    rows.starts[tile + 1] = rows.starts[tile] + rows.ends[tile] + hits.ends[tile] - hits.starts[tile];
    rows.ends[tile] = rows.starts[tile];
  }
  for (let tile = 0; tile < size; tile++) {
    for (let at = hits.starts[tile]; at < hits.ends[tile]; at++) {
      const other = hits.columns[at];
      if (other >= size || other === tile) continue;
      const slot = rows.ends[other];
      rows.ends[other] = slot + 1;
      rows.columns[slot] = tile;
      rows.values[slot] = hits.values[at];
    }
  }
}

/** Rays for each m². */
function densityOf(tile: i32): f64 {
  return ((hits.starts[tile + 1] - hits.starts[tile]) as f64) / (assembly.areas[tile] as f64);
}

/**
 * Job, for each tile. G[i][j] is the number of rays between the two, either way, over the sum of their densities:
 * whole numbers and a sum, so G[j][i] is the very same float. The diagonal makes the row add up to the tile's area
 * times the share of its own rays that met a front.
 */
export function assembleRow(tile: i32): void {
  const start = rows.starts[tile];
  let end = start;
  for (let at = start, incoming = rows.ends[tile]; at < incoming; at++)
    end = addToRow(start, end, rows.columns[at], rows.values[at]);
  let fronts: f64 = 0;
  for (let at = hits.starts[tile]; at < hits.ends[tile]; at++) {
    const other = hits.columns[at];
    if (other === assembly.size)
      assembly.backShares[tile] = hits.values[at] / ((hits.starts[tile + 1] - hits.starts[tile]) as f32);
    if (other >= assembly.size) continue;
    fronts += hits.values[at];
    if (other !== tile) end = addToRow(start, end, other, hits.values[at]);
  }
  const density = densityOf(tile);
  let diagonal = fronts / density;
  for (let at = start; at < end; at++) {
    rows.values[at] = ((rows.values[at] as f64) / (density + densityOf(rows.columns[at]))) as f32;
    diagonal -= rows.values[at];
  }
  rows.ends[tile] = end;
  rows.diagonal[tile] = diagonal;
  assembly.frontShares[tile] = (fronts / ((hits.starts[tile + 1] - hits.starts[tile]) as f64)) as f32;
}

/**
 * Job, for each batch of rows: y = rows times x, where both hold four doubles an element. The first three take each
 * entry's magnitude, and the fourth its sign too. A gather's entries have random signs, so that lane is its noise.
 */
export function multiply(batch: i32): void {
  for (let row = batch * BATCH; row < min(product.size, (batch + 1) * BATCH); row++) {
    const diagonal = f64x2.splat(rows.diagonal.exists ? rows.diagonal[row] : 0);
    let first = f64x2.mul(v128.load(product.x.address(4 * row)), diagonal);
    let second = f64x2.mul(v128.load(product.x.address(4 * row), 16), diagonal);
    for (let at = rows.starts[row], end = rows.ends[row]; at < end; at++) {
      const value = f64x2.splat(rows.values[at] as f64);
      const magnitude = f64x2.abs(value);
      const element = product.x.address(4 * rows.columns[at]);
      first = f64x2.add(first, f64x2.mul(v128.load(element), magnitude));
      second = f64x2.add(second, f64x2.mul(v128.load(element, 16), f64x2.shuffle(magnitude, value, 0, 2)));
    }
    v128.store(product.y.address(4 * row), first);
    v128.store(product.y.address(4 * row), second, 16);
  }
}
