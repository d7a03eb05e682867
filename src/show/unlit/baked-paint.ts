import type { Camera } from '../../model/scene.js';
import { srgbLevel } from '../../model/srgb-table.js';
import { Paint } from '../preview/paint.js';
import type { PreviewScene } from '../preview/preview-scene.js';
import { gentleCurve } from '../preview/tone-map.js';
import { AtlasTriangle } from './baked-triangle.js';

/** In pixels: how far beyond a triangle a bilinear filter can read. */
const REACH = Math.SQRT2;
/** Below this, the glow of clear glass could not be kept by dividing by its opacity. */
const LEAST_OPACITY = 1 / 255;

/** Some rows of the picture of one atlas. */
export interface PaintJob {
  scene: Pick<PreviewScene, 'meshes' | 'materials'>;
  /** The atlas's size in texels, and its irradiance. */
  width: number;
  height: number;
  irradiance: Float32Array;
  /** The picture has this many pixels across each texel. */
  zoom: number;
  /** RGBA bytes in shared memory. A cut-out's edge lies at half alpha. */
  pixels: Uint8Array;
  top: number;
  bottom: number;
  gain: number;
  toneMap: Camera['toneMap'];
}

export const PAINT_ROWS = { url: import.meta.url, run: paintRows };

/** Gives each pixel that a filter can read the preview's colour for the nearest point of a triangle. */
export function paintRows(job: PaintJob): void {
  const { scene, zoom, top, bottom } = job;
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
      for (let y = firstRow; y < endRow; y++) {
        triangle.span(y - 0.5, y + 1.5);
        for (let x = Math.max(0, Math.floor(triangle.left - 1)); x < Math.min(width, triangle.right + 1); x++) {
          const at = (y - top) * width + x;
          const distance = distances[at] > 0 ? triangle.approach(x + 0.5, y + 0.5) : 0;
          if (distance >= distances[at]) continue;
          distances[at] = distance;
          if (paint.varies) paint.read(triangle.nearX, triangle.nearY);
          paintPixel(job, paint, x, y);
        }
      }
    }
  }
}

function paintPixel(
  { width, height, irradiance, zoom, pixels, gain, toneMap }: PaintJob,
  paint: Paint,
  x: number,
  y: number,
): void {
  const u = Math.max(0, Math.min(width - 1, (x + 0.5) / zoom - 0.5));
  const v = Math.max(0, Math.min(height - 1, (y + 0.5) / zoom - 0.5));
  const across = u - (u | 0);
  const down = v - (v | 0);
  const right = across > 0 ? 3 : 0;
  const below = down > 0 ? width * 3 : 0;
  const { color, emission, flat, opacity } = paint;
  // A viewer scales all of a pane's colour by its alpha, but the glow of glass does not fade with its clearness.
  const glow = 1 / Math.max(LEAST_OPACITY, opacity);
  const out = (y * width * zoom + x) * 4;
  for (let c = 0, at = ((v | 0) * width + (u | 0)) * 3; c < 3; c++, at++) {
    const upper = irradiance[at] * (1 - across) + irradiance[at + right] * across;
    const lower = irradiance[at + below] * (1 - across) + irradiance[at + below + right] * across;
    const exposed = gain * (((upper + down * (lower - upper)) * color[c]) / Math.PI + emission[c] * glow);
    const level = toneMap === 'raw' ? 255 * Math.min(1, exposed + flat[c]) : srgbLevel(gentleCurve(exposed) + flat[c]);
    pixels[out + c] = level + 0.5;
  }
  pixels[out + 3] = 255 * alphaOf(paint) + 0.5;
}

function alphaOf({ hasHoles, isGlass, coverage, color, opacity, material }: Paint): number {
  const margin = hasHoles ? color[3] - (material.alphaCutoff as number) : 1;
  if (isGlass) return margin < 0 ? 0 : Math.min(1, coverage) * opacity;
  return Math.max(0, Math.min(1, 0.5 + margin));
}
