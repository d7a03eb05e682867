export { bake } from './api/bake.js';
export { packBake, readBake, writeBake } from './api/bake-files.js';
export { measureBake } from './api/measure-bake.js';
export type { PackOptions } from './api/pack-bake.js';
export type { BakeOptions } from './api/run-bake.js';
export { type WatchOptions, watchBake } from './api/watch.js';
export { type Estimate, estimateBake } from './bake/estimate.js';
export { type GroupFactors, relight } from './bake/relight.js';
export type { Progress } from './bake/stages.js';
export type { WorkerOptions } from './compute/workers.js';
export type * from './formats/lightmap-format.js';
export type * from './model/bake.js';
export type { Color, Light, Rgb } from './model/color.js';
export type * from './model/diagnostics.js';
export {
  DeviceError,
  InputError,
  KilnError,
  LimitError,
  OptionError,
  OutputError,
  type Place,
  type Problem,
  WorkerError,
} from './model/errors.js';
export type { Mesh } from './model/geometry/mesh.js';
export type { UnitVector, Vector } from './model/geometry/vector.js';
export { LIMITS } from './model/limits.js';
export type { Material, Texture, TextureImage } from './model/material.js';
export { type ProbeGrid, type ProbeRequest, type Probes, sampleProbes } from './model/probes.js';
export type { ReflectionProbe, ReflectionRequest, Reflections } from './model/reflections.js';
export type {
  Camera,
  DynamicSurface,
  FloatImage,
  LightSource,
  PointLight,
  Scene,
  Sensor,
  Sky,
  SpotLight,
  Sun,
  Surface,
} from './model/scene.js';
export type { Quality, Settings, SolverName } from './model/settings.js';
export { type BakeSummary, summarize } from './model/summary.js';
export { type ReadOptions, readScene } from './read/read-scene.js';
export type { Analysis } from './show/inspect/analysis.js';
export { analyzeBake } from './show/inspect/analyze.js';
export type { PreviewMode, Shading } from './show/preview/modes.js';
export { type PreviewOptions, renderPreview } from './show/preview/render-preview.js';
export { loadSummary } from './store/load-summary.js';
export type { SaveOptions } from './store/save-bake.js';
export { startViewer, type ViewerOptions, type ViewerServer } from './viewer/server.js';
