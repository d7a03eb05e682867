/**
 * Calls `visit` for each cell of a grid whose centre lies strictly inside a triangle, with the cell's index and the
 * weights of the second and third corners there. The corners are the six numbers of `uvs` from `at`, in cells.
 */
export function coverCells(
  uvs: Float32Array,
  at: number,
  width: number,
  visit: (cell: number, u: number, v: number) => void,
): void {
  const x0 = uvs[at];
  const y0 = uvs[at + 1];
  const x1 = uvs[at + 2] - x0;
  const y1 = uvs[at + 3] - y0;
  const x2 = uvs[at + 4] - x0;
  const y2 = uvs[at + 5] - y0;
  const span = x1 * y2 - x2 * y1;
  const right = x0 + Math.max(0, x1, x2);
  const bottom = y0 + Math.max(0, y1, y2);
  for (let row = Math.round(y0 + Math.min(0, y1, y2)); row + 0.5 < bottom; row++) {
    for (let column = Math.round(x0 + Math.min(0, x1, x2)); column + 0.5 < right; column++) {
      const x = column + 0.5 - x0;
      const y = row + 0.5 - y0;
      const u = (x * y2 - y * x2) / span;
      const v = (y * x1 - x * y1) / span;
      if (u > 1e-4 && v > 1e-4 && u + v < 1 - 1e-4) visit(row * width + column, u, v);
    }
  }
}

/** The unsigned area of the triangle whose corners are the six numbers of `uvs` from `at`. */
export function uvArea(uvs: Float32Array, at: number): number {
  const first = (uvs[at + 2] - uvs[at]) * (uvs[at + 5] - uvs[at + 1]);
  return Math.abs(first - (uvs[at + 4] - uvs[at]) * (uvs[at + 3] - uvs[at + 1])) / 2;
}
