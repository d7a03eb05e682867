import type { Camera } from '../../model/scene.js';
import { srgbLevel } from '../../model/srgb-table.js';

/** Exposed light up to here is shown as it is. */
export const SHOULDER_START = 0.5;

/** The gentle curve, for one channel: a straight line, then a shoulder of the same slope that nears 1. */
export function gentleCurve(exposed: number): number {
  if (exposed <= SHOULDER_START) return exposed;
  const room = 1 - SHOULDER_START;
  return 1 - (room * room) / (exposed - SHOULDER_START + room);
}

/** One channel from 0 to 255, not yet rounded, for exposed light and a material's display colour. */
export function displayLevel(toneMap: Camera['toneMap'], exposed: number, flat: number): number {
  return toneMap === 'raw' ? 255 * Math.min(1, exposed + flat) : srgbLevel(gentleCurve(exposed) + flat);
}

/** What multiplies luminance (cd/m²) before the tone map. */
export function exposureGain(bakeExposure: number, camera: Pick<Camera, 'exposure' | 'toneMap'>): number {
  return 2 ** (camera.exposure + (camera.toneMap === 'raw' ? 0 : bakeExposure));
}
