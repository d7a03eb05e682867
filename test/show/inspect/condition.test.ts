import { fileURLToPath } from 'node:url';
import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { expect, test } from 'vitest';
import { analyzeBake, bake, summarize } from '../../../dist/index.js';

function denseCondition({ size, rowStart, rowEnd, columns, values, diagonal, scale }, channel) {
  const matrix = Matrix.eye(size);
  const subtract = (i, j, g) =>
    matrix.set(i, j, matrix.get(i, j) - scale[4 * i + channel] * g * scale[4 * j + channel]);
  for (let i = 0; i < size; i++) {
    subtract(i, i, diagonal[i]);
    for (let entry = rowStart[i]; entry < rowEnd[i]; entry++) subtract(i, columns[entry], values[entry]);
  }
  const eigenvalues = new EigenvalueDecomposition(matrix, { assumeSymmetric: true }).realEigenvalues;
  return Math.max(...eigenvalues) / Math.min(...eigenvalues);
}

test.each([
  ['cornell', { texelSize: 0.02, tileSize: 0.12 }],
  ['corner', { texelSize: 0.15, tileSize: 1.05 }],
  ['daylight', { texelSize: 0.2, tileSize: 2 }],
  ['shadows', { texelSize: 0.15, tileSize: 0.9 }],
])('the condition estimate for %s is within 10% of the dense value', async (name, sizes) => {
  const scene = fileURLToPath(new URL(`../../../scenes/${name}.xml`, import.meta.url));
  const result = await bake(scene, { ...sizes, exportMatrix: true });
  const { channels } = analyzeBake(summarize(result)).solve;
  for (const channel of [0, 1, 2]) {
    expect(Math.abs(channels[channel].spectrum.condition / denseCondition(result.system, channel) - 1)).toBeLessThan(
      0.1,
    );
  }
});
