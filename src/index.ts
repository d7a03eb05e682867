export { bake } from './bake.js';
export {
  InputError,
  KilnError,
  LimitError,
  OptionError,
  OutputError,
  type Place,
  type Problem,
  WorkerError,
} from './errors.js';
export { type Estimate, estimateBake } from './estimate.js';
export type * from './export/lightmap-format.js';
export type { Color, Light, Rgb } from './geometry/color.js';
export type { Mesh } from './geometry/mesh.js';
export type { UnitVector, Vector } from './geometry/vector.js';
export { type Analysis, analyzeBake } from './inspect/analyze.js';
export { LIMITS } from './limits.js';
export type { WorkerOptions } from './parallel/workers.js';
export type { BakeOptions } from './pipeline/run.js';
export type { Progress } from './pipeline/stages.js';
export type { PreviewMode, Shading } from './preview/modes.js';
export { type PreviewOptions, renderPreview } from './preview/render-preview.js';
export { type GroupFactors, relight } from './relight.js';
export type * from './result/bake.js';
export type * from './result/diagnostics.js';
export type { Material, Texture, TextureImage } from './scene/material.js';
export { type ReadOptions, readScene } from './scene/read-scene.js';
export type {
  Camera,
  FloatImage,
  LightSource,
  PointLight,
  Scene,
  Sensor,
  Sky,
  SpotLight,
  Sun,
  Surface,
} from './scene/scene.js';
export type { Quality, Settings, SolverName } from './scene/settings.js';
export { readBake, writeBake } from './store/bake-files.js';
export { loadSummary } from './store/load-summary.js';
export type { SaveOptions } from './store/save-bake.js';
export { type BakeSummary, summarize } from './store/summary.js';
export { startViewer, type ViewerOptions, type ViewerServer } from './viewer/server.js';
export { type WatchOptions, watchBake } from './watch.js';
