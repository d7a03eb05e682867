import type { LuxScale } from '../preview/false-color.js';
import type { BakeSummary } from '../store/summary.js';
import { html } from './html.js';

/** The bytes of PNG files. The report embeds each as it is, so keep them near the size of a screen. */
export interface ReportPictures {
  /** One for each camera, with the name of its file. There is at least one. */
  previews: { name: string; png: Uint8Array }[];
  /** The first camera's view in false colour. The report draws the legend. */
  falseColor: { png: Uint8Array; scale: LuxScale };
  /** One for each of the summary's atlases, shrunk if it is large. */
  atlases: Uint8Array[];
  /** The first camera's view after each iteration, from 0. Empty unless snapshots were asked for. */
  snapshots: Uint8Array[];
}

/** The text of `report.html`: one file, which asks nothing of the network. */
export function renderReport(summary: BakeSummary, pictures: ReportPictures): string {
  const preview = Buffer.from(pictures.previews[0].png).toString('base64');
  return html`<!doctype html><title>${summary.name}</title><img alt="Preview" src="data:image/png;base64,${preview}">`
    .source;
}
