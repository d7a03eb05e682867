import binaryen from 'assemblyscript/binaryen';
import { expect, test } from 'vitest';
import { hoistGlobals } from '../../scripts/kernel/hoist.js';

/** Each loop runs as many times as it is told, and each function gives a number that depends on every turn. */
const again = '(br_if $turn (local.tee 0 (i32.sub (local.get 0) (i32.const 1))))';
const grow = '(global.set $sum (i32.add (i32.mul (global.get $sum) (i32.const 3)) (global.get $step)))';
const module = binaryen.parseText(`(module
  (global $sum (mut i32) (i32.const 0))
  (global $step (mut i32) (i32.const 0))
  (func $quicken (global.set $step (i32.add (global.get $step) (i32.const 1))))
  (func (export "restart") (param i32) (global.set $sum (i32.const 1)) (global.set $step (local.get 0)))
  (func (export "writes") (param i32) (result i32) (loop $turn ${grow} ${again}) (global.get $sum))
  (func (export "calls") (param i32) (result i32) (loop $turn ${grow} (call $quicken) ${again}) (global.get $sum))
  (func (export "nests") (param i32) (result i32) (local i32)
    (loop $turn
      (local.set 1 (local.get 0))
      (loop $inner ${grow} (br_if $inner (local.tee 1 (i32.sub (local.get 1) (i32.const 1)))))
      (call $quicken)
      ${again})
    (global.get $sum))
  (func (export "leaves") (param i32) (result i32)
    (block $out (loop $turn ${grow} (br_if $out (i32.gt_s (global.get $sum) (i32.const 50))) ${again}))
    (global.get $sum))
  (func (export "gives") (param i32) (result i32) (loop $turn (result i32) ${grow} ${again} (global.get $sum)))
  (func (export "constants") (param i32) (result f32) (local v128)
    (local.set 1 (f32x4.splat (f32.const -0)))
    (loop $turn
      (local.set 1 (v128.xor (local.get 1) (v128.const i32x4 0 0x40000000 0 0)))
      (local.set 1 (f32x4.mul (local.get 1) (f32x4.splat (f32.const 1.5))))
      ${again})
    (f32x4.extract_lane 1 (local.get 1))))`);
module.setFeatures(binaryen.Features.SIMD128);
const plain = module.emitBinary();
const hoisted = hoistGlobals(plain);

test.each(['writes', 'calls', 'nests', 'leaves', 'gives', 'constants'])(
  'hoisting does not change what "%s" gives',
  (name) => {
    const [before, after] = [plain, hoisted].map((binary) => {
      const { exports } = new WebAssembly.Instance(new WebAssembly.Module(binary));
      exports.restart(2);
      return [1, 2, 5].map(exports[name]);
    });
    expect(after).toEqual(before);
    expect(new Set(before).size).toBe(3);
  },
);

test('a loop that calls nothing no longer reads a global, nor builds a vector', () => {
  const read = binaryen.readBinary(hoisted);
  for (const name of ['writes', 'constants']) {
    const text = binaryen.emitText(
      binaryen.getFunctionInfo(read.getFunction(binaryen.getExportInfo(read.getExport(name)).value)).body,
    );
    const [loop] = text.match(/\(loop.*\(br_if/s);
    expect(loop).not.toMatch(/global\.get|v128\.const|splat/);
  }
});
