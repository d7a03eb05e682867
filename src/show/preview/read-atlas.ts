import type { Atlas } from '../../model/bake.js';

/** Sets `result` to an RGB atlas at a position in texels, as a bilinear filter reads it. */
export function readAtlas(
  { width, height }: Pick<Atlas, 'width' | 'height'>,
  texels: Float32Array | Uint8Array,
  u: number,
  v: number,
  result: Float64Array,
): void {
  const x = u > 0.5 ? (u < width - 0.5 ? u - 0.5 : width - 1) : 0;
  const y = v > 0.5 ? (v < height - 0.5 ? v - 0.5 : height - 1) : 0;
  const left = x | 0;
  const top = y | 0;
  const across = x - left;
  const down = y - top;
  const a = (top * width + left) * 3;
  const b = across > 0 ? a + 3 : a;
  const below = down > 0 ? width * 3 : 0;
  const c = a + below;
  const d = b + below;
  const wd = across * down;
  const wc = down - wd;
  const wb = across - wd;
  const wa = (1 - across) * (1 - down);
  result[0] = wa * texels[a] + wb * texels[b] + wc * texels[c] + wd * texels[d];
  result[1] = wa * texels[a + 1] + wb * texels[b + 1] + wc * texels[c + 1] + wd * texels[d + 1];
  result[2] = wa * texels[a + 2] + wb * texels[b + 2] + wc * texels[c + 2] + wd * texels[d + 2];
}
