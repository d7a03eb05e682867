// To instantiate the kernel takes longer than many a job does, so each thread keeps one instance and restarts it.
import binaryen from 'assemblyscript/binaryen';

function zeroOf(module, type) {
  return (type === binaryen.f64 ? module.f64 : type === binaryen.f32 ? module.f32 : module.i32).const(0);
}

/** Numbers in memory are doubles. A whole one may be signed or not. */
function loadAs(module, type, place) {
  const value = module.f64.load(8 * place, 8, module.local.get(0, binaryen.i32));
  if (type === binaryen.f64) return value;
  return type === binaryen.f32 ? module.f32.demote(value) : module.i32.wrap(module.i64.trunc_s_sat.f64(value));
}

/**
 * Exports `restart(address)` in place of `start`. It leaves the module as a new instance would be. It takes the fields, which were
 * imported by their places, from the doubles at that address.
 */
export function addRestart(module) {
  const globals = Array.from({ length: module.getNumGlobals() }, (_, index) =>
    binaryen.getGlobalInfo(module.getGlobalByIndex(index)),
  );
  const steps = globals.flatMap(({ name, type, module: from, base, mutable, init }) => {
    if (!from) return mutable ? module.global.set(name, module.copyExpression(init)) : [];
    module.removeGlobal(name);
    module.addGlobal(name, type, true, zeroOf(module, type));
    return module.global.set(name, loadAs(module, type, Number(base)));
  });
  const start = module.call(binaryen.getExportInfo(module.getExport('start')).value, [], binaryen.none);
  module.removeExport('start');
  module.addFunction('restart', binaryen.i32, binaryen.none, [], module.block(null, [...steps, start]));
  module.addFunctionExport('restart', 'restart');
}
