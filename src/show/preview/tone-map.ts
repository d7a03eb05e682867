import type { Camera } from '../../model/scene.js';

/** Exposed light up to here is shown as it is. */
export const SHOULDER_START = 0.5;

/** The gentle curve, for one channel: a straight line, then a shoulder of the same slope that nears 1. */
export function gentleCurve(exposed: number): number {
  if (exposed <= SHOULDER_START) return exposed;
  const room = 1 - SHOULDER_START;
  return 1 - (room * room) / (exposed - SHOULDER_START + room);
}

/**
 * What multiplies luminance (cd/m²) before the tone map. A gentle camera shows
 * `linearToSrgb(min(1, gentleCurve(gain * light) + flat))`, and a raw one `min(1, gain * light + flat)`.
 */
export function exposureGain(bakeExposure: number, camera: Pick<Camera, 'exposure' | 'toneMap'>): number {
  return 2 ** (camera.exposure + (camera.toneMap === 'raw' ? 0 : bakeExposure));
}
