// The light of bright tiles at each cell, whose shadow rays go mostly to the virtual lights that the tiles around it saw.
import { Floats, reserve, Vectors } from '../../compute/arrays.kernel';
import { patches } from '../atlas/tables.kernel';
import { guides, MAX_GUIDES } from './picks.kernel';
import { beginReceiver, moment, samplePatch, total, variance } from './receiver.kernel';
import { SIGHTINGS, scouts } from './scouts.kernel';
import { guide, NEIGHBOURS, neighbours } from './tables.kernel';

export declare namespace virtualGather {
  /** For each cell: how many samples to take. A fraction is the chance of one more. With none, it keeps its results. */
  const samples: Floats;
  /** For each cell: the irradiance, and a sample of its noise. */
  const irradiance: Vectors;
  /** For each cell: the moment of that, and its luminance. */
  const moments: Vectors;
  /** For each cell: the variance of its irradiance, summed over the channels. */
  const variances: Floats;
}

const POOLED_TILES = MAX_GUIDES / SIGHTINGS;
/** The tiles whose sightings guide a cell. */
const nearbyTiles = reserve<i32>(POOLED_TILES);

/** Lists the tiles of the cell and its neighbours, its own first, and returns how many. A sensor has none. */
function listNearbyTiles(cell: i32): i32 {
  let count = 0;
  for (let i = 0; i < neighbours.counts[cell] && count < POOLED_TILES; i++) {
    const tile = guide.ofTexel[patches.anchors[neighbours.cells[cell * NEIGHBOURS + i]]];
    let known = tile < 0;
    for (let k = 0; k < count; k++) known = known || nearbyTiles[k] === tile;
    if (!known) nearbyTiles[count++] = tile;
  }
  return count;
}

/** @job For each cell. */
export function gatherVirtualLights(cell: i32): void {
  if (virtualGather.samples[cell] === 0) return;
  beginReceiver(cell);
  const tiles = listNearbyTiles(cell);
  let guideCount = 0;
  for (let i = 0; i < tiles; i++) {
    const tile = nearbyTiles[i];
    for (let k = 0; k < scouts.counts[tile]; k++) guides[guideCount++] = scouts.sightings[tile * SIGHTINGS + k];
  }
  samplePatch(cell, virtualGather.samples[cell], guideCount);
  virtualGather.irradiance[cell] = total;
  virtualGather.moments[cell] = moment;
  virtualGather.variances[cell] = variance;
}
