import type { Mesh } from './mesh.js';

/** A curved shape of radius 1 about the Y axis, which can be cut into any multiple of 4 segments. */
export interface Curve {
  countTriangles(segments: number): number;
  tessellate(segments: number): Mesh;
}

export const MIN_SEGMENTS = 24;
const MAX_SEGMENTS = 256;

/** With this many, a curve has all but 0.2% of its area, and so an emitter of its power. A tube is nearly all side. */
export function emitterSegments(curve: Curve, radius: number, height: number): number {
  return curve !== SPHERE && curve !== DISK && height > 16 * radius ? 32 : 64;
}

/** Enough segments that a circle's chords stray from it by at most 1/64 of a texel. Both are in metres. */
export function fitSegments(radius: number, texelSize: number): number {
  const segments = Math.PI * Math.sqrt((32 * radius) / texelSize);
  return Math.min(MAX_SEGMENTS, Math.max(MIN_SEGMENTS, 4 * Math.ceil(segments / 4)));
}

/** A circle about the Y axis, with the outward and upward parts of the normal along it. */
interface Ring {
  radius: number;
  y: number;
  normal: readonly [outward: number, upward: number];
}

/** Rings that smooth surface joins, in the order that puts its front on the side of the normals. */
interface Band {
  rings: Ring[];
  /** A texture is wrapped once around the band, or laid flat on it. */
  mapping: 'wrapped' | 'flat';
}

function sphereBand(segments: number): Band {
  const steps = segments / 2;
  const rings = Array.from({ length: steps + 1 }, (_, i): Ring => {
    const radius = i % steps === 0 ? 0 : Math.sin((Math.PI * i) / steps);
    const y = Math.cos((Math.PI * i) / steps);
    return { radius, y, normal: [radius, y] };
  });
  return { rings, mapping: 'wrapped' };
}

function capBand(y: number, upward: 1 | -1): Band {
  const radii = upward > 0 ? [0, 1] : [1, 0];
  return { rings: radii.map((radius) => ({ radius, y, normal: [0, upward] })), mapping: 'flat' };
}

const SIDE_BAND: Band = { rings: [0.5, -0.5].map((y) => ({ radius: 1, y, normal: [1, 0] })), mapping: 'wrapped' };

export const SPHERE: Curve = {
  countTriangles: (segments) => segments * (segments - 2),
  tessellate: (segments) => revolve([sphereBand(segments)], segments),
};

/** It faces +Y. */
export const DISK: Curve = {
  countTriangles: (segments) => segments,
  tessellate: (segments) => ({ ...revolve([capBand(0, 1)], segments), normals: undefined }),
};

/** From y = -0.5 to 0.5, open at both ends. */
export const TUBE: Curve = {
  countTriangles: (segments) => 2 * segments,
  tessellate: (segments) => revolve([SIDE_BAND], segments),
};

/** From y = -0.5 to 0.5, closed at both ends. */
export const CYLINDER: Curve = {
  countTriangles: (segments) => 4 * segments,
  tessellate: (segments) => revolve([capBand(0.5, 1), SIDE_BAND, capBand(-0.5, -1)], segments),
};

/** The texture's seam lies at -Z. Its two sides have equal positions, to the last bit, so no ray slips through. */
function revolve(bands: Band[], segments: number): Mesh {
  const [positions, normals, uvs, indices]: number[][] = [[], [], [], []];
  const stride = segments + 1;
  for (const { rings, mapping } of bands) {
    rings.forEach(({ radius, y, normal: [outward, upward] }, row) => {
      for (let column = 0; column <= segments; column++) {
        const angle = (2 * Math.PI * (column % segments)) / segments;
        const [x, z] = [-Math.sin(angle), -Math.cos(angle)];
        const here = positions.length / 3;
        positions.push(x * radius + 0, y, z * radius + 0); // + 0 turns -0 into 0.
        normals.push(x * outward, upward, z * outward);
        if (mapping === 'wrapped') uvs.push(column / segments, row / (rings.length - 1));
        else uvs.push(0.5 + (x * radius) / 2, 0.5 + (z * radius * upward) / 2);
        if (row === 0 || column === segments) continue;
        if (radius > 0) indices.push(here - stride, here, here + 1);
        if (rings[row - 1].radius > 0) indices.push(here - stride, here + 1, here + 1 - stride);
      }
    });
  }
  return {
    positions: Float64Array.from(positions),
    indices: Uint32Array.from(indices),
    normals: Float32Array.from(normals),
    uvSets: [Float32Array.from(uvs)],
  };
}
