import type { Workers } from '../compute/workers.js';
import { ENCODE_PNG } from '../formats/png.js';
import type { Bake } from '../model/bake.js';
import type { Camera } from '../model/scene.js';
import type { Frame } from '../show/preview/draw-bands.js';
import { drawFrame, lazyTracer } from '../show/preview/draw-frame.js';
import { ENCODE_FALSE_COLOR, luxScaleOf } from '../show/preview/false-color-picture.js';
import type { Shading } from '../show/preview/modes.js';
import type { ReportPictures } from '../show/report/report.js';
import { distinctNames, FILES } from './file-names.js';
import type { WriteFile } from './folder.js';

/** Pixels of previews, and again of snapshots, that the report embeds. Its files hold the rest. */
const REPORT_PIXELS = 30e6;

/** The file of each camera's picture. A camera without an id goes by its place, from 1. */
export function previewNames([, ...others]: readonly Camera[]): string[] {
  const names = distinctNames(others.map(({ id }, index) => id ?? String(index + 2)));
  return [FILES.preview, ...names.map((name) => `preview-${name}.png`)];
}

/** Draws and writes each camera's picture and any snapshots, and returns what the report shows of them. */
export async function savePreviews(
  bake: Bake,
  options: { shading?: Shading; snapshots?: boolean },
  write: WriteFile,
  workers: Workers,
): Promise<Omit<ReportPictures, 'atlases'>> {
  const save = async (name: string, { width, height, pixels }: Frame): Promise<Uint8Array> => {
    const png = await workers.run(ENCODE_PNG, { width, height, pixels: pixels as Uint8Array });
    await write(name, png);
    return png;
  };
  const look = {
    surfaces: 'materials',
    flat: options.shading === 'flat',
    trace: lazyTracer(bake, workers),
  } as const;
  const [first, ...others] = bake.cameras;
  const [name, ...names] = previewNames(bake.cameras);
  const frame = await drawFrame(bake, first, look, workers);
  const scale = luxScaleOf(frame);
  const [png, falseColor] = await Promise.all([save(name, frame), workers.run(ENCODE_FALSE_COLOR, { frame, scale })]);

  const previews = [{ name, png }];
  let embedded = first.width * first.height;
  for (const [index, camera] of others.entries()) {
    const other = await save(names[index], await drawFrame(bake, camera, look, workers));
    embedded += camera.width * camera.height;
    if (embedded <= REPORT_PIXELS) previews.push({ name: names[index], png: other });
  }

  const steps = (options.snapshots && bake.snapshots) || [];
  const snapshots: Uint8Array[] = [];
  const shown = Math.max(2, Math.floor(REPORT_PIXELS / (first.width * first.height)));
  const digits = Math.max(3, String(steps.length - 1).length);
  // Two at a time, so that one is drawn while the other is encoded.
  const queue = steps.entries();
  const saveSteps = async (): Promise<void> => {
    for (const [iteration, tiles] of queue) {
      const step = await drawFrame(
        { ...bake, lighting: { ...bake.lighting, tiles } },
        first,
        { ...look, flat: true },
        workers,
      );
      const picture = await save(`snapshot-${String(iteration).padStart(digits, '0')}.png`, step);
      if (iteration < shown) snapshots[iteration] = picture;
    }
  };
  await Promise.all([saveSteps(), saveSteps()]);
  return { previews, falseColor: { png: falseColor, scale }, snapshots };
}
