// Work is cut twice: into parts that fit the device's buffers, and those into dispatches that are soon over.
import type { RayWork } from '../device.js';
import type { NumberArray } from '../shared.js';
import { bankVectors, bytesOf } from './banks.js';
import { fieldOf, GROUP_RAYS, type Shader, VECTOR_BYTES } from './program.js';

/** Whole items, from `item` up to `end`. */
export interface Part {
  item: number;
  end: number;
}

/** A written array, with the bytes that it has for each ray or else for each item. */
export interface Output {
  key: string;
  bytes: Uint8Array;
  eachRay: number;
  eachItem: number;
}

/** Enough to fill a large GPU many times over. */
const MAX_PART_RAYS = 1 << 22;
/** For a dispatch, with its wait for the one before. A driver gives up on one after about two seconds, and Ctrl-C waits for those under way. */
const TARGET_MILLISECONDS = 60;
const FIRST_RAYS = 2048;
/** A short dispatch is mostly overhead, so it says little of how long a far larger one would take. */
const MAX_GROWTH = 8;

export function outputsOf({ writes }: Shader, data: object, { starts, byRay = [] }: RayWork): Output[] {
  return Object.keys(writes).map((key) => {
    const bytes = bytesOf(fieldOf<NumberArray>(data, key));
    const eachRay = byRay.includes(key) ? 4 : 0;
    return { key, bytes, eachRay, eachItem: eachRay ? 0 : bytes.length / (starts.length - 1) };
  });
}

/** Parts whose rays and outputs each fit a buffer. An item with more rays than that is a part by itself. */
export function cutParts(device: GPUDevice, starts: Int32Array, outputs: Output[]): Part[] {
  const half = (bankVectors(device) * VECTOR_BYTES) / 2;
  const groups = device.limits.maxComputeWorkgroupsPerDimension;
  const rays = Math.min(MAX_PART_RAYS, groups * GROUP_RAYS, half / VECTOR_BYTES);
  const items = Math.min(groups, half / outputs.reduce((sum, { eachItem }) => sum + eachItem, 0));
  const parts: Part[] = [];
  for (let item = 0, end = 1; end < starts.length; end++) {
    if (end + 1 - item <= items && starts[end + 1] - starts[item] <= rays) continue;
    parts.push({ item, end });
    item = end;
  }
  return parts;
}

/** Sizes dispatches to take about the same time, however fast the device is. */
export class Pace {
  /** For the next dispatch. */
  rays = FIRST_RAYS;

  /** Learns from a dispatch that is done. */
  learn(rays: number, milliseconds: number): void {
    const fitting = Math.ceil((rays * TARGET_MILLISECONDS) / milliseconds);
    const grown = Math.max(this.rays, Math.min(MAX_GROWTH * rays, fitting));
    this.rays = Math.min(MAX_PART_RAYS, Math.max(FIRST_RAYS, milliseconds > TARGET_MILLISECONDS ? fitting : grown));
  }
}
