import { dot, type Vector } from '../../model/geometry/vector.js';
import type { FloatImage, LightSource, Sky } from '../../model/scene.js';
import type { View } from '../camera/view.js';

/** What a pixel sees where it meets no surface: the sum of the skies. */
export class Background {
  /** After `read`, or always unless it `varies`: RGB in cd/m². */
  readonly light = new Float64Array(3);
  readonly #uniform = new Float64Array(3);
  /** The other skies, each with the view's `corner`, `stepX` and `stepY` in its own frame. */
  readonly #varying: { sky: Sky; rays: Float64Array }[] = [];

  constructor(lights: readonly LightSource[], { corner, stepX, stepY }: Pick<View, 'corner' | 'stepX' | 'stepY'>) {
    for (const sky of lights) {
      if (sky.kind !== 'sky') continue;
      if (sky.image || sky.model === 'overcast') {
        const inFrame = (vector: Vector): number[] => sky.axes.map((axis) => dot(axis, vector));
        this.#varying.push({ sky, rays: Float64Array.from([corner, stepX, stepY].flatMap(inFrame)) });
      } else {
        for (let c = 0; c < 3; c++) this.#uniform[c] += sky.radiance[c];
      }
    }
    this.light.set(this.#uniform);
  }

  /** Whether one pixel may see other light than the next. */
  get varies(): boolean {
    return this.#varying.length > 0;
  }

  read(pixelX: number, pixelY: number): void {
    const { light } = this;
    for (let c = 0; c < 3; c++) light[c] = this.#uniform[c];
    for (let i = 0; i < this.#varying.length; i++) {
      const { sky, rays } = this.#varying[i];
      const x = rays[0] + rays[3] * pixelX + rays[6] * pixelY;
      const y = rays[1] + rays[4] * pixelX + rays[7] * pixelY;
      const z = rays[2] + rays[5] * pixelX + rays[8] * pixelY;
      const rise = y / Math.sqrt(x * x + y * y + z * z);
      if (sky.image) this.#addImage(sky, sky.image, 0.5 + Math.atan2(z, x) / (2 * Math.PI), Math.acos(rise) / Math.PI);
      else if (rise > 0) for (let c = 0; c < 3; c++) light[c] += (sky.radiance[c] * (1 + 2 * rise)) / 3;
    }
  }

  #addImage({ radiance }: Sky, { width, height, pixels }: FloatImage, u: number, v: number): void {
    const x = u * width - 0.5;
    const y = v * height - 0.5;
    for (let corner = 0; corner < 4; corner++) {
      const column = Math.floor(x) + (corner & 1);
      const row = Math.floor(y) + (corner >> 1);
      const weight = (1 - Math.abs(x - column)) * (1 - Math.abs(y - row));
      const at = (Math.max(0, Math.min(height - 1, row)) * width + ((column + width) % width)) * 3;
      for (let c = 0; c < 3; c++) this.light[c] += weight * radiance[c] * pixels[at + c];
    }
  }
}
