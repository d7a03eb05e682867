import { light } from '../model/color.js';
import { dot, normalize, X_AXIS, Y_AXIS, Z_AXIS } from '../model/geometry/vector.js';
import type { Sky } from '../model/scene.js';

/** The mean over all directions, in cd/m². */
export const DEFAULT_SKY_RADIANCE = 1000;

/** High, and to the front. It leans unequally along the axes, so no two sides of a box get the same light. */
const BRIGHTEST = normalize([0.15, 0.8, 0.5]);
/** The darkest direction's radiance, as a share of the mean. */
const FILL = 0.25;
const WIDTH = 64;
const HEIGHT = 32;

/** For a model with no light of its own: white and soft. It shows shape, as an even sky cannot, and leaves no side black. */
export function createDefaultSky(): Sky {
  const pixels = new Float32Array(WIDTH * HEIGHT * 3);
  for (let pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
    const polar = (Math.PI * (Math.floor(pixel / WIDTH) + 0.5)) / HEIGHT;
    const azimuth = 2 * Math.PI * (((pixel % WIDTH) + 0.5) / WIDTH - 0.5);
    const level = Math.sin(polar);
    const cosine = dot(BRIGHTEST, [level * Math.cos(azimuth), Math.cos(polar), level * Math.sin(azimuth)]);
    // This lobe averages 1 over the sphere.
    const lobe = (1 + cosine) ** 3 / 2;
    pixels.fill(FILL + (1 - FILL) * lobe, pixel * 3, pixel * 3 + 3);
  }
  return {
    kind: 'sky',
    radiance: light(DEFAULT_SKY_RADIANCE),
    model: 'uniform',
    image: { width: WIDTH, height: HEIGHT, pixels },
    axes: [X_AXIS, Y_AXIS, Z_AXIS],
    shadows: true,
    direct: true,
  };
}
