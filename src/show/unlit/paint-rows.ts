import type { Task } from '../../compute/workers.js';
import type { Camera } from '../../model/scene.js';
import { Paint } from '../preview/paint.js';
import type { PreviewScene } from '../preview/preview-scene.js';
import { readAtlas } from '../preview/read-atlas.js';
import { displayLevel } from '../preview/tone-map.js';
import { AtlasTriangle } from './atlas-triangle.js';

/** In pixels: how far beyond a triangle a bilinear filter can read. */
const REACH = Math.SQRT2;
/** Below this, the glow of clear glass could not be kept by dividing by its opacity. */
const LEAST_OPACITY = 1 / 255;

/** Some rows of the picture of one atlas. */
export interface PaintJob {
  scene: Pick<PreviewScene, 'meshes' | 'materials'>;
  /** The atlas's size in texels, its irradiance, and its directions if it has them. */
  width: number;
  height: number;
  irradiance: Float32Array;
  directions?: Uint8Array;
  /** The picture has this many pixels across each texel. */
  zoom: number;
  /** RGBA bytes in shared memory. A cut-out's edge lies at half alpha. */
  pixels: Uint8Array;
  top: number;
  bottom: number;
  gain: number;
  toneMap: Camera['toneMap'];
}

export const PAINT_ROWS: Task<PaintJob, void> = { url: import.meta.url, run: paintRows };

/** Gives each pixel that a filter can read the preview's colour for the nearest point of a triangle. */
export function paintRows(job: PaintJob): void {
  const { scene, irradiance, directions, zoom, top, bottom } = job;
  const light = new Float64Array(3);
  const width = job.width * zoom;
  const distances = new Float32Array(width * (bottom - top)).fill(REACH);
  const triangle = new AtlasTriangle(width, job.height * zoom);
  for (const { mesh, material } of scene.meshes) {
    const paint = new Paint(mesh, scene.materials[material]);
    for (let first = 0; first < mesh.indices.length; first += 3) {
      triangle.load(mesh, first);
      const firstRow = Math.max(top, Math.floor(triangle.top - 1));
      const endRow = Math.min(bottom, triangle.bottom + 1);
      if (firstRow >= endRow) continue;
      if (paint.varies) paint.load(triangle.edges, first);
      paint.bumps?.load(triangle.edges, first);
      for (let y = firstRow; y < endRow; y++) {
        triangle.span(y - 0.5, y + 1.5);
        for (let x = Math.max(0, Math.floor(triangle.left - 1)); x < Math.min(width, triangle.right + 1); x++) {
          const at = (y - top) * width + x;
          const distance = distances[at] > 0 ? triangle.approach(x + 0.5, y + 0.5) : 0;
          if (distance >= distances[at]) continue;
          distances[at] = distance;
          if (paint.varies) paint.read(triangle.nearX, triangle.nearY);
          readAtlas(job, irradiance, (x + 0.5) / zoom, (y + 0.5) / zoom, light);
          if (directions) paint.bumps?.tilt(light, job, directions, triangle.nearX, triangle.nearY);
          paintPixel(job, paint, light, y * width + x);
        }
      }
    }
  }
}

function paintPixel({ pixels, gain, toneMap }: PaintJob, paint: Paint, light: Float64Array, pixel: number): void {
  const { color, emission, flat, opacity } = paint;
  // A viewer scales all of a pane's colour by its alpha, but the glow of glass does not fade with its clearness.
  const glow = 1 / Math.max(LEAST_OPACITY, opacity);
  for (let c = 0; c < 3; c++) {
    const exposed = gain * ((light[c] * color[c]) / Math.PI + emission[c] * glow);
    pixels[4 * pixel + c] = displayLevel(toneMap, exposed, flat[c]) + 0.5;
  }
  pixels[4 * pixel + 3] = 255 * alphaOf(paint) + 0.5;
}

function alphaOf({ hasHoles, isGlass, coverage, color, opacity, material }: Paint): number {
  const margin = hasHoles ? color[3] - (material.alphaCutoff as number) : 1;
  if (isGlass) return margin < 0 ? 0 : Math.min(1, coverage) * opacity;
  return Math.max(0, Math.min(1, 0.5 + margin));
}
