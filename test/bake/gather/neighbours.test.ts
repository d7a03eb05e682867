import { expect, test } from 'vitest';
import { bakeBody, sampler, steps } from '../../support/baking.ts';

test('a floor of slivers is lit smoothly, with no step between its cells', async () => {
  const count = 400;
  const rim = steps(-3, 3, count + 1).map((z) => `v 3 0 ${z}`);
  const faces = steps(0, count - 1, count).map((i) => `f 1 ${Math.round(i) + 4} ${Math.round(i) + 3}`);
  const fan = ['v -3 0 -3', 'v -3 0 3', ...rim, ...faces, `f 1 2 ${count + 3}`].join('\n');
  const body = '<mesh id="floor" src="fan.obj"/><box min="-3 0 3.5" max="3 4 4"/><sky radiance="100"/>';
  const at = sampler(await bakeBody(body, { texelSize: 0.05 }, { 'fan.obj': fan }), 'floor');
  for (const x of [-1.5, 0, 1.5]) {
    const lux = steps(-2.5, 2.5, 101).map((z) => at([x, 0, z]));
    const bends = lux.slice(2).map((next, i) => Math.abs(next - 2 * lux[i + 1] + lux[i]) / lux[i]);
    expect(Math.max(...bends), `at ${x}`).toBeLessThan(6e-4);
  }
});
