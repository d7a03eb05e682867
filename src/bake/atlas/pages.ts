import { together } from '../../compute/job.js';
import { sharedArray } from '../../compute/shared.js';
import type { Workers } from '../../compute/workers.js';
import { type AtlasMaps, listMaps, MAP_FORMATS, type MapKind } from '../../model/maps.js';
import { GUTTER } from './limits.js';
import type { Packing } from './pack.js';
import type { SampledScene } from './texels.js';

type Values = Float32Array | Int32Array;
type Page = Values | Uint8ClampedArray;

/** One image for each atlas, of so many numbers a texel. */
export interface PageSet {
  pages: Page[];
  channels: number;
}

/** Writing to these rounds a level, and keeps it within a byte. */
function levelsOf(kind: MapKind, maps: Uint8Array[]): PageSet {
  return { pages: maps.map(({ buffer }) => new Uint8ClampedArray(buffer)), channels: MAP_FORMATS[kind].channels };
}

type Drawn = Pick<SampledScene, 'charts' | 'bands'>;

interface PageJob extends PageSet, Drawn {
  packing: Packing;
  values: Values;
  /** The numbers that `values` has for each texel. */
  stride: 1 | 4;
  /** The next band that no thread has taken. */
  cursor: Int32Array;
}

/** A bake's atlases, in memory of their own. Charts are drawn into them all at once, or a part at a time. */
export class Pages {
  /** For each layer, as RGB. */
  readonly light: Float32Array[][];
  /** The tile of each texel, with -1 between the charts. */
  readonly tiles: Int32Array[];
  /** The further maps that have been drawn: of each layer, and of none. */
  readonly layerMaps: AtlasMaps[];
  readonly maps: AtlasMaps = {};
  readonly #workers: Workers;
  readonly #packing: Packing;

  constructor(workers: Workers, packing: Packing, layers: number) {
    const sizes = packing.pages.map(({ width, height }) => width * height);
    this.light = Array.from({ length: layers }, () => sizes.map((size) => sharedArray(Float32Array, 3 * size)));
    this.tiles = sizes.map((size) => sharedArray(Int32Array, size).fill(-1));
    this.layerMaps = this.light.map(() => ({}));
    this.#workers = workers;
    this.#packing = packing;
  }

  /** `values` has a vector for each texel. */
  drawLight(drawn: Drawn, layer: number, values: Float32Array): Promise<void> {
    return this.#draw(drawn, { values, stride: 4, channels: 3, pages: this.light[layer] });
  }

  /** `values` has a vector of levels for each texel. */
  drawMap(drawn: Drawn, kind: MapKind, values: Float32Array, layer?: number): Promise<void> {
    const maps = layer === undefined ? this.maps : this.layerMaps[layer];
    const { channels, blank } = MAP_FORMATS[kind];
    maps[kind] ??= this.tiles.map(({ length }) => sharedArray(Uint8Array, channels * length).fill(blank));
    return this.#draw(drawn, { values, stride: 4, ...levelsOf(kind, maps[kind]) });
  }

  /** All that an engine will filter. */
  listSets(): PageSet[] {
    const maps = [this.maps, ...this.layerMaps].flatMap((each) => listMaps(each));
    return [...this.light.map((pages) => ({ pages, channels: 3 })), ...maps.map((each) => levelsOf(...each))];
  }

  drawTiles(drawn: Drawn, values: Int32Array): Promise<void> {
    return this.#draw(drawn, { values, stride: 1, channels: 1, pages: this.tiles });
  }

  async #draw({ charts, bands }: Drawn, job: Pick<PageJob, 'values' | 'stride' | keyof PageSet>): Promise<void> {
    const input = { ...job, charts, bands, packing: this.#packing, cursor: sharedArray(Int32Array, 1) };
    await together(Array.from({ length: this.#workers.threads }, () => this.#workers.run(DRAW_PAGES, input)));
  }
}

/** Draws bands until none is left. Every thread runs this at once. */
export function drawPages(job: PageJob): void {
  const { bands, cursor } = job;
  for (let band = Atomics.add(cursor, 0, 1); band < bands.count; band = Atomics.add(cursor, 0, 1)) drawBand(job, band);
}

/** Copies a band to its chart's place, repeating the chart's edge into its gutter. */
function drawBand({ charts, bands, packing, values, stride, channels, pages }: PageJob, band: number): void {
  const chart = bands.rectangles[4 * band + 1];
  const width = charts.width[chart];
  const height = charts.height[chart];
  const top = (bands.rectangles[4 * band] - charts.firstTexel[chart]) / width;
  const bottom = top + bands.rectangles[4 * band + 3];
  const page = pages[packing.page[chart]];
  const pageWidth = packing.pages[packing.page[chart]].width;
  for (let y = top > 0 ? top : -GUTTER; y < (bottom < height ? bottom : height + GUTTER); y++) {
    const from = stride * (charts.firstTexel[chart] + Math.min(height - 1, Math.max(0, y)) * width);
    const to = channels * ((packing.top[chart] + y) * pageWidth + packing.left[chart]);
    for (let c = 0; c < channels; c++) drawRow(values, from + c, stride, page, to + c, channels, width);
  }
}

/** One channel of one row. */
function drawRow(
  values: Values,
  from: number,
  stride: number,
  page: Page,
  to: number,
  channels: number,
  width: number,
): void {
  const end = to + channels * width;
  for (let at = to; at < end; at += channels, from += stride) page[at] = values[from];
  for (let x = 1; x <= GUTTER; x++) {
    page[to - channels * x] = page[to];
    page[end + channels * (x - 1)] = page[end - channels];
  }
}

const DRAW_PAGES = { url: import.meta.url, run: drawPages };
