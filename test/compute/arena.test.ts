import { expect, test } from 'vitest';
import { Arena } from '../../dist/compute/arena.js';

test('arrays are zeroed and apart, and stay valid as the memory grows', () => {
  const arena = new Arena();
  const arrays = [3, 0, 70_000, 1, 500_000].map((length, i) => {
    const array = arena.array(Int32Array, length);
    expect(array.every((value) => value === 0)).toBe(true);
    return array.fill(i + 1);
  });
  expect(arrays.every((array, i) => arena.holds(array) && array.every((value) => value === i + 1))).toBe(true);
  expect(arrays.every(({ byteOffset }) => byteOffset % 64 === 0)).toBe(true);
});

test.each(['returns', 'throws'])(
  'a scope that %s frees its own arrays, whose memory comes back zeroed',
  async (how) => {
    const arena = new Arena();
    const outer = arena.array(Uint8Array, 0);
    const used = arena.usedBytes;
    let inner;
    const scope = arena.scope(async () => {
      inner = arena.vectors(100).fill(7);
      if (how === 'throws') throw new Error('stop');
      return 'done';
    });
    expect(await scope.catch((error) => error.message)).toBe(how === 'throws' ? 'stop' : 'done');
    expect([arena.holds(outer), arena.holds(inner), arena.usedBytes]).toEqual([true, false, used]);
    const next = arena.vectors(100);
    expect([next.byteOffset, Math.max(...next)]).toEqual([inner.byteOffset, 0]);
  },
);

test('a scope keeps its arrays when asked to', async () => {
  const arena = new Arena();
  const allocate = async () => arena.vectors(1);
  expect(arena.holds(await arena.scope(allocate, () => true))).toBe(true);
  expect(arena.holds(await arena.scope(allocate, () => false))).toBe(false);
});

test('more than the arena can address is refused', () => {
  expect(() => new Arena().vectors(2 ** 28)).toThrow(/more than 4 GB/);
});

test('compacting keeps what the result holds, and gives back the room between', async () => {
  const arena = new Arena();
  const before = arena.copy(Int32Array, [7]);
  const start = arena.usedBytes;
  let dropped;
  const result = await arena.compact(async () => {
    dropped = arena.array(Uint8Array, 100).fill(9);
    // It moves by less than its own length.
    const long = arena.copy(
      Int32Array,
      Array.from({ length: 1001 }, (_, i) => i),
    );
    arena.array(Float32Array, 50_000).fill(1);
    return {
      before,
      long,
      lists: [{ same: long, bytes: arena.copy(Uint8Array, [1, 2, 3]) }],
      own: Int32Array.of(4),
      count: 5,
    };
  });
  expect([...result.long]).toEqual(Array.from({ length: 1001 }, (_, i) => i));
  expect([[...result.lists[0].bytes], [...result.own], result.count]).toEqual([[1, 2, 3], [4], 5]);
  expect([result.before === before, result.lists[0].same === result.long]).toEqual([true, true]);
  expect([result.long, result.lists[0].bytes, dropped].map((array) => arena.holds(array))).toEqual([true, true, false]);
  expect(arena.usedBytes - start).toBeLessThan(4400);
  expect(arena.array(Float32Array, 60_000).every((value) => value === 0)).toBe(true);
});
