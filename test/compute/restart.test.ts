import binaryen from 'assemblyscript/binaryen';
import { expect, test } from 'vitest';
import { addRestart } from '../../scripts/kernel/restart.js';

function instantiate() {
  const module = binaryen.parseText(`(module
    (import "env" "memory" (memory 1))
    (import "data" "0" (global $whole i32))
    (import "data" "1" (global $single f32))
    (import "data" "2" (global $double f64))
    (global $count (mut i32) (i32.const 100))
    (func (export "start") (global.set $count (i32.add (global.get $count) (global.get $whole))))
    (func (export "count") (result i32) (global.set $count (i32.add (global.get $count) (i32.const 1))) (global.get $count))
    (func (export "whole") (result i32) (global.get $whole))
    (func (export "single") (result f32) (global.get $single))
    (func (export "double") (result f64) (global.get $double)))`);
  addRestart(module);
  const memory = new WebAssembly.Memory({ initial: 1 });
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(module.emitBinary()), { env: { memory } });
  const restart = (...fields) => {
    new Float64Array(memory.buffer, 64).set(fields);
    exports.restart(64);
  };
  return { ...exports, restart };
}

test('a restart forgets what was done, and sets up anew from the new fields', () => {
  const { restart, count } = instantiate();
  restart(5);
  expect([count(), count()]).toEqual([106, 107]);
  restart(20);
  expect(count()).toBe(121);
});

test.each([-7, 2 ** 31 + 16, 2 ** 32 - 16])('fields arrive as imports would, with a whole number of %d', (number) => {
  const { restart, whole, single, double } = instantiate();
  restart(number, 0.1, 0.1);
  expect([whole(), single(), double()]).toEqual([number | 0, Math.fround(0.1), 0.1]);
});
