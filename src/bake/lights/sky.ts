import { light, luminance, type Rgb } from '../../model/color.js';
import {
  add,
  dot,
  length,
  normalize,
  scale,
  type UnitVector,
  type Vector,
  vectorAt,
} from '../../model/geometry/vector.js';
import type { FloatImage, LightSource, Sky, Sun } from '../../model/scene.js';

/** How rays that escape are sorted by direction. `skyBin` in `hemisphere.kernel.ts` gives the mapping. */
export interface SkyGrid {
  rows: number;
  columns: number;
}

/** A sky, as smooth light that gather rays find, and bright spots that are traced as suns. */
export interface SplitSky {
  /** π times the radiance of each bin, as RGB. */
  bins: Float32Array;
  suns: Sun[];
}

const FINE_GRID: SkyGrid = { rows: 64, columns: 128 };
/** Enough, under an even sky, to tell where the openings are. */
const COARSE_GRID: SkyGrid = { rows: 16, columns: 16 };
/** Images are averaged down to this many columns, which still places a sun to half a degree. */
const IMAGE_COLUMNS = 1024;
/** What is this many times the sky's mean luminance is too bright to be found by chance. */
const BRIGHT = 12;
const MAX_SUNS = 24;
const SUN_REACH = Math.cos((8 * Math.PI) / 180);
/** Suns that stand in for a sky without shadows. */
const UNSHADOWED_SUNS = 256;

export function skyGridFor(lights: readonly LightSource[]): SkyGrid {
  const varies = lights.some((one) => one.kind === 'sky' && (one.image || one.model !== 'uniform'));
  return varies ? FINE_GRID : COARSE_GRID;
}

function shrink(image: FloatImage): FloatImage {
  const step = Math.ceil(image.width / IMAGE_COLUMNS);
  const [width, height] = [Math.ceil(image.width / step), Math.ceil(image.height / step)];
  const pixels = new Float32Array(3 * width * height);
  const share = (width * height) / (image.width * image.height);
  for (let y = 0, from = 0; y < image.height; y++) {
    for (let x = 0; x < image.width; x++) {
      const to = 3 * (Math.floor(y / step) * width + Math.floor(x / step));
      for (let channel = 0; channel < 3; channel++) pixels[to + channel] += image.pixels[from++] * share;
    }
  }
  return { width, height, pixels };
}

/** The world direction and solid angle of a pixel. */
function pixelCone({ axes }: Sky, { width, height }: FloatImage, pixel: number): [UnitVector, number] {
  const row = Math.floor(pixel / width);
  const [polar, azimuth] = [(Math.PI * (row + 0.5)) / height, 2 * Math.PI * (((pixel % width) + 0.5) / width - 0.5)];
  const level = add(scale(axes[0], Math.cos(azimuth)), scale(axes[2], Math.sin(azimuth)));
  const band = Math.cos((Math.PI * row) / height) - Math.cos((Math.PI * (row + 1)) / height);
  return [normalize(add(scale(level, Math.sin(polar)), scale(axes[1], Math.cos(polar)))), (2 * Math.PI * band) / width];
}

function sunFrom({ group, shadows, direct, radiance }: Sky, toward: Vector, power: Rgb, angle: number): Sun {
  const irradiance = light(power[0] * radiance[0], power[1] * radiance[1], power[2] * radiance[2]);
  return { kind: 'sun', group, shadows, direct, direction: normalize(scale(toward, -1)), irradiance, angle };
}

/** Takes the light above a threshold out of the image, brightest spot first, and returns it as suns. */
function extractSuns(sky: Sky, image: FloatImage): Sun[] {
  const { width, height, pixels } = image;
  const brightness = (pixel: number): number =>
    luminance(pixels[3 * pixel], pixels[3 * pixel + 1], pixels[3 * pixel + 2]);
  let mean = 0;
  for (let row = 0; row < height; row++) {
    const share = pixelCone(sky, image, row * width)[1] / (4 * Math.PI);
    for (let pixel = row * width; pixel < (row + 1) * width; pixel++) mean += brightness(pixel) * share;
  }
  // Even where a sun makes up nearly all of the mean, the threshold must stay near the rest of the sky.
  const sample = Float32Array.from({ length: 1024 }, (_, i) =>
    brightness(Math.floor(((i + 0.5) * width * height) / 1024.7)),
  );
  const threshold = BRIGHT * Math.min(mean, sample.sort()[900]);
  let spots = Array.from({ length: width * height }, (_, pixel) => pixel)
    .filter((pixel) => brightness(pixel) > threshold)
    .sort((a, b) => brightness(b) - brightness(a))
    .map((pixel) => ({ pixel, cone: pixelCone(sky, image, pixel) }));
  const suns: Sun[] = [];
  while (spots.length > 0 && suns.length < MAX_SUNS) {
    const [middle] = spots[0].cone;
    let [power, toward, weight, blur]: [Vector, Vector, number, number] = [[0, 0, 0], [0, 0, 0], 0, 0];
    for (const {
      pixel,
      cone: [direction, solidAngle],
    } of spots.filter(({ cone }) => dot(cone[0], middle) > SUN_REACH)) {
      const excess = 1 - threshold / brightness(pixel);
      const taken = scale(vectorAt(pixels, pixel), excess * solidAngle);
      power = add(power, taken);
      toward = add(toward, scale(direction, luminance(...taken)));
      weight += luminance(...taken);
      blur = solidAngle / (2 * Math.PI);
      pixels.set(scale(vectorAt(pixels, pixel), 1 - excess), 3 * pixel);
    }
    // A disc of half angle a has a mean direction of length (1 + cos a) / 2.
    const angle = (360 / Math.PI) * Math.acos(Math.max(0, (2 * length(toward)) / weight - 1 - blur));
    suns.push(sunFrom(sky, toward, scale(power, length(toward) / weight), angle));
    spots = spots.filter(({ cone }) => dot(cone[0], middle) <= SUN_REACH);
  }
  return suns;
}

/** The sky's radiance in a direction, less its `radiance` factor. */
function lookUp(sky: Sky, image: FloatImage | undefined, direction: Vector): Rgb {
  const y = Math.max(-1, Math.min(1, dot(direction, sky.axes[1])));
  if (!image) return light(sky.model === 'uniform' ? 1 : y < 0 ? 0 : (1 + 2 * y) / 3);
  const u = 0.5 + Math.atan2(dot(direction, sky.axes[2]), dot(direction, sky.axes[0])) / (2 * Math.PI);
  const row = Math.min(image.height - 1, Math.floor((Math.acos(y) / Math.PI) * image.height));
  return vectorAt(image.pixels, row * image.width + (Math.floor(u * image.width) % image.width));
}

/** The direction at a place on the grid, each from 0 to 1. */
function gridDirection(across: number, down: number): Vector {
  const y = 1 - 2 * down;
  const x = Math.abs(4 * across - 2) - 1;
  const z = (1 - Math.abs(x)) * (across < 0.5 ? 1 : -1);
  const radius = Math.sqrt((1 - y * y) / (x * x + z * z));
  return [x * radius, y, z * radius];
}

/** The middle of each bin, as a flat list of vectors. */
export function binDirections({ rows, columns }: SkyGrid): number[] {
  return Array.from({ length: rows * columns }, (_, bin) => [
    ...gridDirection(((bin % columns) + 0.5) / columns, (Math.floor(bin / columns) + 0.5) / rows),
    0,
  ]).flat();
}

function toBins(sky: Sky, image: FloatImage | undefined, { rows, columns }: SkyGrid): Float32Array {
  const bins = new Float32Array(3 * rows * columns);
  const side = image ? 5 : 1;
  for (let bin = 0; bin < rows * columns; bin++) {
    for (let i = 0; i < side * side; i++) {
      const across = ((bin % columns) + ((i % side) + 0.5) / side) / columns;
      const down = (Math.floor(bin / columns) + (Math.floor(i / side) + 0.5) / side) / rows;
      const radiance = lookUp(sky, image, gridDirection(across, down));
      for (let k = 0; k < 3; k++) bins[3 * bin + k] += (Math.PI * radiance[k] * sky.radiance[k]) / side ** 2;
    }
  }
  return bins;
}

export function splitSky(sky: Sky, grid: SkyGrid): SplitSky {
  const image = sky.image && shrink(sky.image);
  const suns = image ? extractSuns(sky, image) : [];
  if (sky.shadows) return { bins: toBins(sky, image, grid), suns };
  // Gather rays cannot ignore occluders, but suns can: a spiral of them covers the sphere evenly.
  for (let i = 0; i < UNSHADOWED_SUNS; i++) {
    const [y, azimuth] = [1 - (2 * i + 1) / UNSHADOWED_SUNS, i * Math.PI * (3 - Math.sqrt(5))];
    const toward: Vector = [Math.sqrt(1 - y * y) * Math.cos(azimuth), y, Math.sqrt(1 - y * y) * Math.sin(azimuth)];
    suns.push(sunFrom(sky, toward, scale(lookUp(sky, image, toward), (4 * Math.PI) / UNSHADOWED_SUNS), 0));
  }
  return { bins: new Float32Array(0), suns };
}
