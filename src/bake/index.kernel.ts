// The kernel: AssemblyScript, compiled to WebAssembly with SIMD. Each export is a job that does one item of a stage.

export { buildBranch, buildTrunk } from '../compute/rays/build.kernel';
export { boundTriangle, fillLeaf } from '../compute/rays/leaves.kernel';
export { castRays, castShadowRays } from '../compute/rays/queries.kernel';
export { encloseSquare, exposeSquare, finishSquare } from './atlas/burial.kernel';
export { linkSquare } from './atlas/links.kernel';
export { averagePatch, frameTile, labelSquare, measurePatch, paintPatch } from './atlas/patches.kernel';
export { placeSquare, rasterizeChart } from './atlas/rasterize.kernel';
export { repairChart } from './atlas/repair.kernel';
export { countSeams, findSeams, stitchSeams } from './atlas/seams.kernel';
export { boundPiece, lookBehindPiece } from './atlas/sides.kernel';
export { findNeighbours, shapeCell } from './gather/neighbours.kernel';
export { planSquare } from './gather/plan.kernel';
export { blurCell, fitCell, spreadCell } from './gather/smooth.kernel';
export { lightSquare } from './lights/direct.kernel';
export { measureEmitter } from './lights/emitters.kernel';
export { assembleRow, multiply, transposeHits } from './matrix/form-factors.kernel';
export { shootPatch } from './matrix/hemisphere.kernel';
