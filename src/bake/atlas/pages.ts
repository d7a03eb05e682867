import { sharedArray } from '../../compute/shared.js';
import type { Workers } from '../../compute/workers.js';
import type { Charts } from './charts.js';
import type { Packing } from './pack.js';
import { GUTTER } from './unwrap.js';

type Values = Float32Array | Int32Array;

interface PageJob {
  charts: Charts;
  packing: Packing;
  values: Values;
  channels: 1 | 3;
  pages: Values[];
  /** Threads take the rows of each chart in turn. */
  share: { index: number; of: number };
}

/** A bake's atlases, in memory of their own. Charts are drawn into them all at once, or a part at a time. */
export class Pages {
  /** For each layer, as RGB. */
  readonly light: Float32Array[][];
  /** The tile of each texel, with -1 between the charts. */
  readonly tiles: Int32Array[];
  readonly #workers: Workers;
  readonly #packing: Packing;

  constructor(workers: Workers, packing: Packing, layers: number) {
    const sizes = packing.pages.map(({ width, height }) => width * height);
    this.light = Array.from({ length: layers }, () => sizes.map((size) => sharedArray(Float32Array, 3 * size)));
    this.tiles = sizes.map((size) => sharedArray(Int32Array, size).fill(-1));
    this.#workers = workers;
    this.#packing = packing;
  }

  /** `values` has a vector for each texel. */
  drawLight(charts: Charts, layer: number, values: Float32Array): Promise<void> {
    return this.#draw({ charts, values, channels: 3, pages: this.light[layer] });
  }

  drawTiles(charts: Charts, values: Int32Array): Promise<void> {
    return this.#draw({ charts, values, channels: 1, pages: this.tiles });
  }

  async #draw(job: Omit<PageJob, 'packing' | 'share'>): Promise<void> {
    const { threads } = this.#workers;
    const shares = Array.from({ length: threads }, (_, index) => ({ index, of: threads }));
    await Promise.all(shares.map((share) => this.#workers.run(DRAW_PAGES, { ...job, packing: this.#packing, share })));
  }
}

/** Copies each chart to its place, repeating its edge into its gutter. It runs on a worker. */
export function drawPages({ charts, packing, values, channels, pages, share }: PageJob): void {
  for (let chart = 0; chart < charts.count; chart++) {
    const [width, height] = [charts.width[chart], charts.height[chart]];
    const page = pages[packing.page[chart]];
    const pageWidth = packing.pages[packing.page[chart]].width;
    for (let y = share.index - GUTTER; width > 0 && y < height + GUTTER; y += share.of) {
      const row = charts.firstTexel[chart] + Math.min(height - 1, Math.max(0, y)) * width;
      let to = channels * ((packing.top[chart] + y) * pageWidth + packing.left[chart] - GUTTER);
      for (let x = -GUTTER; x < width + GUTTER; x++) {
        const texel = row + (x < 0 ? 0 : x < width ? x : width - 1);
        if (channels === 1) page[to++] = values[texel];
        else {
          page[to++] = values[4 * texel];
          page[to++] = values[4 * texel + 1];
          page[to++] = values[4 * texel + 2];
        }
      }
    }
  }
}

const DRAW_PAGES = { url: import.meta.url, run: drawPages };
