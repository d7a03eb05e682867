// The kernel: AssemblyScript, compiled to WebAssembly with SIMD. Each export is a job that does one item of a stage.

export { encloseSquare, exposeSquare, finishSquare } from './atlas/burial';
export { linkSquare } from './atlas/links';
export { placeSquare, rasterizeChart } from './atlas/rasterize';
export { repairChart } from './atlas/repair';
export { countSeams, findSeams, stitchSeams } from './atlas/seams';
export { boundPiece, lookBehindPiece } from './atlas/sides';
export { lightSquare } from './light/direct';
export { measureEmitter } from './light/emitters';
export { shootPatch } from './radiosity/hemisphere';
export { assembleRow, multiply, transposeHits } from './radiosity/matrix';
export { findNeighbours, shapeCell } from './radiosity/neighbours';
export { averagePatch, frameTile, labelSquare, measurePatch, paintPatch } from './radiosity/patches';
export { planSquare } from './radiosity/plan';
export { blurCell, fitCell, spreadCell } from './radiosity/smooth';
export { buildBranch, buildTrunk } from './trace/build';
export { boundTriangle, fillLeaf } from './trace/leaves';
export { castRays, castShadowRays } from './trace/queries';
