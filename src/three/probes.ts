import { type DataTexture, DataUtils, Matrix4, type Object3D, Vector3, Vector4 } from 'three';
import type { ExrJson, LightingFiles } from '../formats/lightmap-format.js';
import { decodeProbes } from '../formats/probes-bin.js';
import type { Rgb } from '../model/color.js';
import { ORIGIN, subtract, type Vector } from '../model/geometry/vector.js';
import { addScaled } from '../model/mix.js';
import { once } from '../model/once.js';
import {
  COEFFICIENTS,
  DISTANCE_UNIT,
  NORMAL_UNIT,
  type ProbeGrid,
  type Probes,
  probeCount,
  spacingOf,
  WALL_BYTES,
} from '../model/probes.js';
import type { ReflectionProbe } from '../model/reflections.js';
import { halfTexture, loadPixels, toHalf } from './images.js';
import type { BakeSource } from './source.js';

/** A light probe's texels lie in a row: its 30 numbers, and then its walls. */
export const LIGHT_TEXELS = 8;
export const PROBE_TEXELS = LIGHT_TEXELS + WALL_BYTES / 4;
export const PROBES_A_ROW = 51;
/** The box of a reflection probe in the open is this far from it, in metres. */
const FAR = 1e6;
/** What the largest value is stored as. */
const HIGH_HALF = 2 ** 15;

/** Light in a texture, whose values times `scale` are the true ones, and four vectors for each grid or probe in it. */
export interface ProbeTexture {
  texture: DataTexture;
  scale: { value: number };
  vectors: Vector4[];
}

type Share = { files: LightingFiles; factor: Rgb };

/** A bake's probes, as its shaders read them. Positions are measured from a point near them, to keep their precision. */
export class BakedProbes {
  /** For each grid: its least corner and first probe; its size and spacing; its counts; the way to the sun. */
  light?: ProbeTexture;
  /** For each probe: its position and side; its box's least corner and least width; its greatest corner; its place in the atlas. */
  reflections?: ProbeTexture;
  /** Where the light probes are. */
  layout?: Probes;
  /** The probes follow this, should it be moved, turned or scaled. */
  anchor?: Object3D;
  readonly #source: BakeSource;
  readonly #center: Vector;
  readonly #toProbes = new Matrix4();
  readonly #files = new Map<string, Promise<Float32Array>>();

  static async load(source: BakeSource): Promise<BakedProbes> {
    const probes = new BakedProbes(source);
    await probes.mix([{ files: source.json, factor: [1, 1, 1] }]);
    probes.#files.clear();
    return probes;
  }

  private constructor(source: BakeSource) {
    const { probes, reflections } = source.json;
    this.#source = source;
    this.#center = probes?.grids[0].min ?? reflections?.probes[0].position ?? ORIGIN;
    const create = (width: number, height: number, vectors: Vector4[]): ProbeTexture => {
      const texture = Object.assign(halfTexture(new Uint16Array(4 * width * height), width, height), { flipY: false });
      return { texture, scale: { value: 1 }, vectors };
    };
    if (probes) {
      const vectors = probes.grids.flatMap((grid, i) => [
        ...this.#describeGrid(grid, probeCount(...probes.grids.slice(0, i))),
        new Vector4(...probes.sun, 0),
      ]);
      this.light = create(PROBES_A_ROW * PROBE_TEXELS, Math.ceil(probeCount(...probes.grids) / PROBES_A_ROW), vectors);
    }
    if (reflections) {
      const vectors = reflections.probes.flatMap((probe) => this.#describeProbe(probe, reflections));
      this.reflections = create(reflections.width, reflections.height, vectors);
    }
  }

  /** From the world to the space of the probes' vectors. */
  get toProbes(): Matrix4 {
    const matrix = this.#toProbes.makeTranslation(new Vector3(...this.#center));
    return (this.anchor ? matrix.premultiply(this.anchor.matrixWorld) : matrix).invert();
  }

  /** Fills the textures with a sum of light. */
  async mix(shares: Share[]): Promise<void> {
    const sum = async (read: (files: LightingFiles) => Promise<Float32Array>): Promise<Float32Array> => {
      const parts = await Promise.all(shares.map(({ files }) => read(files)));
      const total = new Float32Array(parts[0].length);
      for (const [i, part] of parts.entries()) addScaled(total, part, shares[i].factor);
      return total;
    };
    const { light, reflections } = this;
    await Promise.all([
      light && sum((files) => this.#readLight(files)).then((values) => fillLight(light, values, this.layout as Probes)),
      reflections && sum((files) => this.#readReflections(files)).then((values) => fill(reflections, values, 3, 4)),
    ]);
  }

  dispose(): void {
    for (const each of [this.light, this.reflections]) each?.texture.dispose();
  }

  #readLight({ probes }: LightingFiles): Promise<Float32Array> {
    const { file } = probes as { file: string };
    const decode = (bytes: ArrayBuffer): Float32Array => {
      const decoded = decodeProbes(bytes, this.#source.json.probes as Pick<Probes, 'grids' | 'sun'>);
      this.layout = decoded.probes;
      return decoded.light;
    };
    return once(this.#files, file, () => this.#source.read(file, decode));
  }

  #readReflections({ reflections }: LightingFiles): Promise<Float32Array> {
    const image = reflections as ExrJson;
    return once(this.#files, image.file, async () => (await loadPixels(this.#source, image)).pixels);
  }

  #at(point: Vector, w: number): Vector4 {
    return new Vector4(...subtract(point, this.#center), w);
  }

  #describeGrid(grid: ProbeGrid, first: number): Vector4[] {
    return [
      this.#at(grid.min, first),
      new Vector4(...subtract(grid.max, grid.min), spacingOf(grid)),
      new Vector4(...grid.counts, 0),
    ];
  }

  #describeProbe({ position, min, max, x, y, side }: ReflectionProbe, { width, height }: ExrJson): Vector4[] {
    const box =
      min && max
        ? [this.#at(min, Math.min(...subtract(max, min))), this.#at(max, 0)]
        : [new Vector4(-FAR, -FAR, -FAR, 0), new Vector4(FAR, FAR, FAR, 0)];
    return [this.#at(position, side), ...box, new Vector4(x, y, width, height)];
  }
}

/** Puts each run of `size` values at the start of a run of `stride` halves. */
function fill({ texture, scale }: ProbeTexture, values: Float32Array, size: number, stride: number): void {
  const halves = texture.image.data as Uint16Array;
  scale.value = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0) / HIGH_HALF || 1;
  for (let i = 0; i < values.length; i++)
    halves[stride * Math.floor(i / size) + (i % size)] = toHalf(values[i] / scale.value);
  texture.needsUpdate = true;
}

function fillLight(light: ProbeTexture, values: Float32Array, { walls }: Probes): void {
  fill(light, values, 3 * COEFFICIENTS, 4 * PROBE_TEXELS);
  const halves = light.texture.image.data as Uint16Array;
  for (let i = 0; i < walls.length; i++) {
    const at = 4 * (PROBE_TEXELS * Math.floor(i / WALL_BYTES) + LIGHT_TEXELS) + (i % WALL_BYTES);
    if (walls[i]) halves[at] = DataUtils.toHalfFloat(walls[i] / (i % 4 < 3 ? NORMAL_UNIT : DISTANCE_UNIT));
  }
}
