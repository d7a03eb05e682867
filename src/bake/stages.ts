import type { StageTime } from '../model/diagnostics.js';
import { totalOf } from '../model/total.js';

export interface Progress {
  /** The stage that is running. */
  stage: string;
  /** Of the whole bake, from 0 to 1. It never goes back. */
  fraction: number;
}

/** Each stage's usual share of a bake's time, in their order. */
const SHARES = {
  load: 5,
  charts: 8,
  texels: 8,
  'direct light': 15,
  'form factors': 8,
  solve: 3,
  'gather rays': 35,
  gather: 8,
  probes: 0,
  export: 10,
} as const;

type StageName = keyof typeof SHARES;

/** Times the stages of one bake, and reports its progress. */
export class Stages {
  readonly times: StageTime[] = [];
  readonly #onProgress?: (progress: Progress) => void;
  readonly #shares: Record<StageName, number> = { ...SHARES };
  #stage: StageName = 'load';
  #fraction = 0;

  constructor(onProgress?: (progress: Progress) => void) {
    this.#onProgress = onProgress;
  }

  /** Says that a stage will take this many times its usual share. */
  stretch(name: StageName, factor: number): void {
    this.#shares[name] = factor * SHARES[name];
  }

  /** Enters a stage that times itself. */
  begin(name: StageName): void {
    this.#stage = name;
    this.report(0);
  }

  async run<T>(name: StageName, work: () => Promise<T>): Promise<T> {
    const started = performance.now();
    this.begin(name);
    const result = await work();
    this.times.push({ name, seconds: (performance.now() - started) / 1000 });
    this.report(1);
    return result;
  }

  /** Says that this share of the running stage is done. */
  report(share: number): void {
    const shares = Object.values(this.#shares);
    const total = (end?: number): number => totalOf(shares.slice(0, end));
    const done = total(Object.keys(SHARES).indexOf(this.#stage)) + share * this.#shares[this.#stage];
    this.#fraction = Math.max(this.#fraction, done / total());
    this.#onProgress?.({ stage: this.#stage, fraction: this.#fraction });
  }
}
