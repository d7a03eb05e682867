// The kernel: AssemblyScript, compiled to WebAssembly with SIMD. Each export is a job that does one item of a stage.
export { buildBranch, buildTrunk } from './trace/build';
export { boundTriangle, fillLeaf } from './trace/leaves';
export { castRays, castShadowRays } from './trace/queries';
export { boundPiece, lookBehindPiece } from './atlas/sides';
export { placeSquare, rasterizeChart } from './atlas/rasterize';
export { linkSquare } from './atlas/links';
export { encloseSquare, exposeSquare, finishSquare } from './atlas/burial';
