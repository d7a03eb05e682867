/** Whole items, from `item` up to `end`, whose rays the device holds at once. */
export interface Part {
  item: number;
  end: number;
}

/** For a dispatch. A driver gives up on one after about two seconds, and Ctrl-C waits for those under way. */
const TARGET_MILLISECONDS = 60;
const FIRST_RAYS = 2048;

/** Cuts work into parts that fit the device, and that take about the same time however fast it is. */
export class Parts {
  /** For the next dispatch. */
  rays: number;
  readonly #starts: Int32Array;
  readonly #most: { rays: number; items: number };
  #next = 0;

  constructor(starts: Int32Array, most: { rays: number; items: number }) {
    this.#starts = starts;
    this.#most = most;
    this.rays = Math.min(FIRST_RAYS, most.rays);
  }

  /** An item with more than `rays` is a part by itself. */
  take(): Part | undefined {
    const [starts, item] = [this.#starts, this.#next];
    const last = Math.min(starts.length - 1, item + this.#most.items);
    if (item === last) return undefined;
    do this.#next++;
    while (this.#next < last && starts[this.#next + 1] - starts[item] <= this.rays);
    return { item, end: this.#next };
  }

  /** Learns from a dispatch that is done. */
  pace(rays: number, milliseconds: number): void {
    const fitting = Math.ceil((rays * TARGET_MILLISECONDS) / milliseconds);
    const wanted = milliseconds > TARGET_MILLISECONDS ? fitting : Math.max(this.rays, Math.min(2 * rays, fitting));
    this.rays = Math.min(this.#most.rays, Math.max(FIRST_RAYS, wanted));
  }
}
