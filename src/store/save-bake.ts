import { setImmediate } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import type { Workers } from '../compute/workers.js';
import { formatConvergence } from '../formats/convergence-csv.js';
import { encodeSceneGlb } from '../formats/glb/encode.js';
import { streamJson } from '../formats/json-stream.js';
import { type BakeImages, describeBake } from '../formats/lightmap-json.js';
import type { Bake } from '../model/bake.js';
import { summarize } from '../model/summary.js';
import { analyzeBake, analyzeTime } from '../show/inspect/analyze.js';
import type { Shading } from '../show/preview/modes.js';
import { withViewpoint } from '../show/preview/render-preview.js';
import { renderReport } from '../show/report/report.js';
import { encodeContainer } from './container.js';
import { FILES, UNLIT_FILE } from './file-names.js';
import { replaceBake, type WriteFile } from './folder.js';
import { packAtlas, RECORD_VERSION, recordOf } from './record.js';
import { planImages } from './save-images.js';
import { previewNames, savePreviews } from './save-previews.js';

/** What a saved bake holds beyond its usual files. */
export interface SaveOptions {
  /** `flat` draws the previews with each tile's own value. The default is `smooth`. */
  shading?: Shading;
  /** Puts meshes, UVs and texels in `lightmap.json`. */
  jsonTexels?: boolean;
  /** Also writes `baked.glb`, which looks lit in any glTF viewer. */
  unlit?: boolean;
  /** Also writes a preview for each iteration of the solve. */
  snapshots?: boolean;
  /** Also writes the solved system in Matrix Market form. */
  exportMatrix?: boolean;
}

/** What a caller that has just made the bake can add. */
export interface Saving {
  /** Files that must not be replaced. */
  inputs?: readonly string[];
  /** That file, if it was made earlier. */
  sceneGlb?: Promise<Uint8Array>;
  /** Called after the workers' last task, so that they can end while the last files are written. */
  dismissWorkers?: () => void;
}

/**
 * Writes a bake's files, in place of any bake in `folder`. If it fails, that one is left whole.
 * It never replaces a file that Kiln did not write. A bake without an exposure is given the one that its preview chose.
 */
export async function saveBake(
  given: Bake,
  folder: string,
  options: SaveOptions & Saving,
  workers: Workers,
): Promise<void> {
  const started = performance.now();
  await replaceBake(folder, { inputs: options.inputs, signal: workers.signal }, async (writeFile) => {
    const checksums: Record<string, number> = {};
    const viewing = withViewpoint(given, workers);
    const planning = planImages(given, workers);
    const write: WriteFile = async (name, contents) => {
      const { maps } = await planning;
      const isRead = name === FILES.scene || /\.(exr|bin)$/.test(name) || maps.some(({ entry }) => entry.file === name);
      if (isRead && contents instanceof Uint8Array) checksums[name] = crc32(contents);
      return writeFile(name, contents);
    };
    const listing = Promise.all([viewing, planning]).then(([bake, { listed }]) => ({
      bake,
      images: { ...listed, previews: previewNames(bake.cameras) },
    }));
    // This thread has work of its own, for when the workers have their long tasks.
    const idle = listing.then(() => setImmediate());
    const [{ bake, images }, pictures, thumbnails, lightmapChecksum, atlases, analysis] = await Promise.all([
      listing,
      viewing.then((bake) => savePreviews(bake, options, write, workers)),
      planning.then(({ save }) => save(write)),
      listing.then(({ bake, images }) => saveLightmapJson(bake, images, options, write, workers)),
      Promise.all(given.atlases.map(packAtlas)),
      idle.then(() => analyzeBake(summarize(given))),
      write(FILES.convergence, formatConvergence(given.solve)),
      idle.then(async () => write(FILES.scene, await (options.sceneGlb ?? encodeSceneGlb(given)))),
      options.unlit && viewing.then((bake) => saveUnlit(bake, write, workers)),
      options.exportMatrix && saveMatrix(given, write, workers),
    ]);
    options.dismissWorkers?.();
    given.exposure = bake.exposure;

    // These two tell how long each stage took, so they come last.
    const stage = { name: 'export', seconds: (performance.now() - started) / 1000 };
    const stages = [...bake.diagnostics.stages.filter(({ name }) => name !== stage.name), stage];
    const record = recordOf(
      { ...bake, diagnostics: { ...bake.diagnostics, stages } },
      { atlases, images, lightmapChecksum, checksums },
    );
    const timed = { ...analysis, time: analyzeTime(record.diagnostics) };
    await Promise.all([
      write(FILES.record, encodeContainer(record, RECORD_VERSION)),
      write(FILES.report, renderReport(summarize(record), { ...pictures, atlases: thumbnails }, timed)),
    ]);
  });
}

/** Returns the file's CRC-32. */
async function saveLightmapJson(
  bake: Bake & { exposure: number },
  images: BakeImages,
  { jsonTexels = false }: SaveOptions,
  write: WriteFile,
  workers: Workers,
): Promise<number> {
  let checksum = 0;
  async function* chunks(): AsyncGenerator<Uint8Array> {
    for await (const chunk of streamJson(describeBake(bake, images, jsonTexels), workers)) {
      if (chunk.length > 0) checksum = crc32(chunk, checksum);
      yield chunk;
    }
  }
  await write(FILES.lightmap, chunks());
  return checksum;
}

async function saveUnlit(bake: Bake, write: WriteFile, workers: Workers): Promise<void> {
  const { encodeBakedGlb } = await import('../show/unlit/baked-glb.js');
  await write(UNLIT_FILE, await encodeBakedGlb(bake, workers));
}

async function saveMatrix({ system }: Bake, write: WriteFile, workers: Workers): Promise<void> {
  if (!system) return;
  const { formatRightSide, streamMatrix } = await import('../formats/matrix-market.js');
  for (const [channel, name] of ['red', 'green', 'blue'].entries()) {
    await write(`matrix-A-${name}.mtx`, streamMatrix(system, channel, workers));
    await write(`matrix-b-${name}.mtx`, formatRightSide(system, channel));
  }
}
