// What must hold for any scene.
import fc from 'fast-check';
import { CholeskyDecomposition, Matrix } from 'ml-matrix';
import { expect, test } from 'vitest';
import { imbalanceOf } from '../../dist/model/diagnostics.js';
import {
  bakeBody,
  isSound,
  meanLux,
  readings,
  relativeGap,
  sensors,
  tileDifference,
  tilesOf,
} from '../support/baking.ts';

const between = (low, high) => fc.integer({ min: 0, max: 1000 }).map((step) => low + ((high - low) * step) / 1000);
const triple = (low, high) =>
  fc.tuple(between(low, high), between(low, high), between(low, high)).map((xs) => xs.join(' '));
const FORMS = [
  '<box min="-0.4 -0.3 -0.2" max="0.4 0.3 0.2" @/>',
  '<sphere center="0 0 0" radius="0.35" @/>',
  '<cylinder center="0 0 0" radius="0.2" height="0.9" @/>',
  '<quad points="-0.6 0 -0.5, -0.6 0 0.5, 0.6 0 0.5, 0.6 0 -0.5" @/>',
];
const LOOKS = ['', 'two-sided="true"', 'transmission="0.5"', 'emission="3 2 1"'];
const OPTICS = [
  'mirror="1 0.7 0.2"',
  'transmission="0.3 1 0.6"',
  'transmission="1" ior="1.5"',
  'translucency="0.95 0.5 0"',
];
const sceneOf = (looks) =>
  fc.record({
    shapes: fc.array(
      fc.tuple(
        fc.constantFrom(...FORMS),
        fc.constantFrom(...looks),
        triple(0, 1),
        triple(-180, 180),
        triple(-1.3, 0.3),
      ),
      { minLength: 1, maxLength: 4 },
    ),
    wall: triple(0.1, 1),
    closed: fc.boolean(),
  });
const scene = sceneOf(LOOKS);

/** Shapes that may pass through each other and the walls, with a lamp and two sensors in the corner that they spare. */
function write({ shapes, wall, closed }, transform = '') {
  const materials = shapes.map(([, look, color], i) => `<material id="m${i}" color="${color}" ${look}/>`);
  const placed = shapes.map(([form, , , turn, place], i) =>
    form.replace('@', `material="m${i}" rotate="${turn}" translate="${place}"`),
  );
  const shell = closed
    ? '<room id="shell" material="wall" min="-1.5 -1.5 -1.5" max="1.5 1.5 1.5"/>'
    : '<quad id="shell" material="wall" points="-1.5 -1.5 -1.5, -1.5 -1.5 1.5, 1.5 -1.5 1.5, 1.5 -1.5 -1.5"/>';
  return `<material id="wall" color="${wall}"/>${materials.join('')}<sky radiance="0.3"/>
    <group ${transform}>${shell}${placed.join('')}<point-light position="1.1 1.1 1.1" intensity="10"/>
    ${sensors([
      ['1.2 0 1.2', '-1 0 0'],
      ['1.2 1.3 0', '0 -1 0'],
    ])}</group>`;
}

test.each([
  ['diffuse things', LOOKS],
  ['mirrors, glass and sheets', OPTICS],
])(
  'among %s, the matrix is exactly symmetric and positive definite, and light is finite and never negative',
  async (_, looks) => {
    const property = fc.asyncProperty(sceneOf(looks), async (drawn) => {
      const result = await bakeBody(write(drawn), {
        texelSize: 0.15,
        tileSize: 0.75,
        quality: 'draft',
        exportMatrix: true,
      });
      const { size, rowStart, rowEnd, columns, values, tints, diagonal, scale } = result.system;
      const g = Matrix.diag([...diagonal]);
      for (let row = 0; row < size; row++) {
        const entries = Array.from({ length: rowEnd[row] - rowStart[row] }, (_, i) => rowStart[row] + i);
        const red = (at) => values[at] * (tints?.[3 * at] ?? 1);
        for (const at of entries.sort((a, b) => red(a) - red(b)))
          g.set(row, columns[at], g.get(row, columns[at]) + red(at));
      }
      expect(g.isSymmetric()).toBe(true);
      const a = Matrix.eye(size).apply(function (i, j) {
        this.set(i, j, this.get(i, j) - scale[4 * i] * scale[4 * j] * g.get(i, j));
      });
      expect(new CholeskyDecomposition(a).isPositiveDefinite()).toBe(true);
      expect(result.solve.converged && isSound(result)).toBe(true);
    });
    await fc.assert(property, { seed: 1, numRuns: 12, endOnFailure: true });
  },
);

test('moving and turning a scene leaves its light the same, and energy balances', async () => {
  const property = fc.asyncProperty(scene, triple(-180, 180), triple(-1000, 1000), async (drawn, turn, shift) => {
    const options = { texelSize: 0.04 };
    const [still, moved] = [
      await bakeBody(write(drawn), options),
      await bakeBody(write(drawn, `rotate="${turn}" translate="${shift}"`), options),
    ];
    const measure = (result) => [...readings(result), meanLux(tilesOf(result, 'shell'))];
    for (const [i, lux] of measure(still).entries()) expect(relativeGap(measure(moved)[i], lux)).toBeLessThan(0.01);
    const { emitted, absorbed, escaped, lostOnBacks } = moved.diagnostics.energy;
    for (const k of [0, 1, 2])
      expect(relativeGap(absorbed[k] + escaped[k] + lostOnBacks[k], emitted[k])).toBeLessThan(0.005);
  });
  await fc.assert(property, { seed: 2, numRuns: 6, endOnFailure: true });
});

/** Each is placed at the origin, and faces up. `@` takes its light group. */
const FITTINGS = [
  '<point-light position="0 0 0" intensity="20 15 9" @/><box min="-0.2 0.01 -0.2" max="0.2 0.03 0.2"/>',
  '<spot-light position="0 0 0" direction="0 1 0" intensity="4000 6000 9000" inner-angle="1" outer-angle="2" @/>',
  `<point-light position="0 0.03 0" intensity="30" @/><box min="-0.07 -0.01 -0.07" max="0.07 0 0.07"/>
   ${[0, 90, 180, 270].map((turn) => `<box min="-0.07 0 0.06" max="0.06 0.15 0.07" rotate="0 ${turn} 0"/>`).join('')}`,
];
const fitting = fc.tuple(fc.constantFrom(...FITTINGS), triple(-180, 180), triple(0.95, 1.2));

test('with fittings among the props, energy balances, and light groups change nothing', async () => {
  const property = fc.asyncProperty(scene, fitting, fitting, async (drawn, ...fittings) => {
    const bakeWith = (groupOf, seed = 0) => {
      const placed = fittings.map(
        ([body, turn, place], i) =>
          `<group scale="${i ? -1 : 1} 1 1"><group rotate="${turn}" translate="${place}">${body.replace('@', groupOf(i))}</group></group>`,
      );
      return bakeBody(write({ ...drawn, closed: true }) + placed.join(''), { texelSize: 0.06, seed });
    };
    const [plain, grouped] = [await bakeWith(() => ''), await bakeWith((i) => `light-group="g${i}"`)];
    expect(grouped.groups).toHaveLength(3);
    for (const { diagnostics } of [plain, grouped])
      expect(Math.abs(imbalanceOf(diagnostics.energy))).toBeLessThan(0.01);
    expect(relativeGap(meanLux(tilesOf(plain, 'shell')), meanLux(tilesOf(grouped, 'shell')))).toBeLessThan(0.005);
    expect(tileDifference(plain, grouped)).toBeLessThan(1.5 * tileDifference(plain, await bakeWith(() => '', 1)));
  });
  await fc.assert(property, { seed: 3, numRuns: 3, endOnFailure: true });
});
