import { eachCorner } from '../graph/mesh-normals.js';
import type { ObjParser } from './parse-obj.js';

/** Some exporters put every face in one group. A corner that is 40° from the mean is on an edge like a box's. */
const CREASE = Math.cos((40 * Math.PI) / 180);

/** Gives each corner that has no normal the mean of the faces of its smoothing group around it. */
export function applySmoothingGroups({ positions, normals, corners, smoothingGroups }: ObjParser): void {
  if (smoothingGroups.size === 0) return;
  /** For each position, its normal in the last group that had it. */
  const slots = new Int32Array(positions.count).fill(-1);
  for (const members of smoothingGroups.values()) {
    const firstSlot = normals.count;
    const indices = Uint32Array.from(members, (corner) => corners.values[3 * corner]);
    const faces = { positions: positions.values, indices };
    eachCorner(faces, (member, x, y, z, angle) => {
      if (slots[indices[member]] < firstSlot) {
        slots[indices[member]] = normals.count;
        normals.push(0, 0, 0);
      }
      const at = 3 * slots[indices[member]];
      normals.values[at] += x * angle;
      normals.values[at + 1] += y * angle;
      normals.values[at + 2] += z * angle;
    });
    eachCorner(faces, (member, x, y, z) => {
      const slot = slots[indices[member]];
      const [a, b, c] = normals.values.subarray(3 * slot, 3 * slot + 3);
      if (a * x + b * y + c * z > CREASE * Math.hypot(a, b, c)) corners.values[3 * members[member] + 2] = slot;
    });
  }
}
