import { sharedArray } from '../../compute/shared.js';
import type { Workers } from '../../compute/workers.js';
import { type AtlasMaps, listMaps, MAP_FORMATS, type MapKind } from '../../model/maps.js';
import type { Charts } from './charts.js';
import { GUTTER } from './limits.js';
import type { Packing } from './pack.js';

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

interface PageJob extends PageSet {
  charts: Charts;
  packing: Packing;
  values: Values;
  /** The numbers that `values` has for each texel. */
  stride: 1 | 4;
  /** Threads take the rows of each chart in turn. */
  share: { index: number; of: number };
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
  drawLight(charts: Charts, layer: number, values: Float32Array): Promise<void> {
    return this.#draw({ charts, values, stride: 4, channels: 3, pages: this.light[layer] });
  }

  /** `values` has a vector of levels for each texel. */
  drawMap(charts: Charts, kind: MapKind, values: Float32Array, layer?: number): Promise<void> {
    const maps = layer === undefined ? this.maps : this.layerMaps[layer];
    const { channels, blank } = MAP_FORMATS[kind];
    maps[kind] ??= this.tiles.map(({ length }) => sharedArray(Uint8Array, channels * length).fill(blank));
    return this.#draw({ charts, values, stride: 4, ...levelsOf(kind, maps[kind]) });
  }

  /** All that an engine will filter. */
  listSets(): PageSet[] {
    const maps = [this.maps, ...this.layerMaps].flatMap((each) => listMaps(each));
    return [...this.light.map((pages) => ({ pages, channels: 3 })), ...maps.map((each) => levelsOf(...each))];
  }

  drawTiles(charts: Charts, values: Int32Array): Promise<void> {
    return this.#draw({ charts, values, stride: 1, channels: 1, pages: this.tiles });
  }

  async #draw(job: Omit<PageJob, 'packing' | 'share'>): Promise<void> {
    const { threads } = this.#workers;
    const shares = Array.from({ length: threads }, (_, index) => ({ index, of: threads }));
    await Promise.all(shares.map((share) => this.#workers.run(DRAW_PAGES, { ...job, packing: this.#packing, share })));
  }
}

/** Copies each chart to its place, repeating its edge into its gutter. It runs on a worker. */
export function drawPages({ charts, packing, values, stride, channels, pages, share }: PageJob): void {
  for (let chart = 0; chart < charts.count; chart++) {
    const width = charts.width[chart];
    const height = charts.height[chart];
    const page = pages[packing.page[chart]];
    const pageWidth = packing.pages[packing.page[chart]].width;
    for (let y = share.index - GUTTER; width > 0 && y < height + GUTTER; y += share.of) {
      const from = stride * (charts.firstTexel[chart] + Math.min(height - 1, Math.max(0, y)) * width);
      const to = channels * ((packing.top[chart] + y) * pageWidth + packing.left[chart]);
      for (let c = 0; c < channels; c++) drawRow(values, from + c, stride, page, to + c, channels, width);
    }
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
  for (let x = -GUTTER; x < width + GUTTER; x++)
    page[to + channels * x] = values[from + stride * Math.max(0, Math.min(width - 1, x))];
}

const DRAW_PAGES = { url: import.meta.url, run: drawPages };
