// The tiles around a cell, whose own rays tell it what to expect.
import { reserve } from '../../compute/arrays.kernel';
import { patches } from '../atlas/tables.kernel';
import { guide, neighbours } from './tables.kernel';

export const MAX_NEARBY_TILES = 12;

export const nearbyTiles = reserve<i32>(MAX_NEARBY_TILES);

/** Lists the tiles of the cell and its neighbours, its own first, and returns how many. A sensor has none. */
export function listNearbyTiles(cell: i32, most: i32): i32 {
  let count = 0;
  for (let i = 0; i < neighbours.counts[cell] && count < most; i++) {
    const tile = guide.ofTexel[patches.anchors[neighbours.cells[cell * neighbours.capacity + i]]];
    let known = tile < 0;
    for (let k = 0; k < count; k++) known = known || nearbyTiles[k] === tile;
    if (!known) nearbyTiles[count++] = tile;
  }
  return count;
}
