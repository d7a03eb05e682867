import type { Analysis } from '../inspect/analysis.js';
import { formatCount, formatResidual } from '../inspect/format.js';
import type { LuxScale } from '../preview/false-color.js';
import { html, type Markup, trusted } from './html.js';
import { renderLegend } from './legend.js';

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

function image(png: Uint8Array, description: string): Markup {
  const data = trusted(Buffer.from(png).toString('base64'));
  return html`<img alt="${description}" src="data:image/png;base64,${data}">`;
}

/** The first camera's view beside its false colours, then the other cameras'. */
export function renderViews({ previews, falseColor }: ReportPictures): Markup {
  const [first, ...others] = previews.map(
    ({ name, png }) =>
      html`<figure class="card">${image(png, 'The baked scene')}<figcaption>${name}</figcaption></figure>`,
  );
  return html`<div class="pair">
    ${first}
    <figure class="card">
      ${image(falseColor.png, 'Illuminance in false colour')}
      <figcaption class="keyed">Lux ${renderLegend(falseColor.scale)}</figcaption>
    </figure>
    ${others}
  </div>`;
}

export function renderAtlases({ geometry }: Analysis, { atlases }: ReportPictures): Markup {
  const figures = atlases.map((png, i) => {
    const { width, height } = geometry.atlases[i];
    return html`<figure class="card">
      ${image(png, `Atlas ${i}`)}
      <figcaption>Atlas ${i} · ${formatCount(width)} × ${formatCount(height)} texels</figcaption>
    </figure>`;
  });
  return html`<div class="atlases">${figures}</div>`;
}

/** The snapshots, one at a time, with a slider and buttons that step through them. */
export function renderStepper({ solve }: Analysis, { snapshots }: ReportPictures): Markup {
  const frames = snapshots.map((png, i) => {
    const residual = Math.max(...solve.channels.map(({ residuals }) => residuals[i] ?? residuals.at(-1) ?? 0));
    return html`<figure ${i > 0 && 'hidden'}>
      ${image(png, `The scene after iteration ${i}`)}
      <figcaption>Iteration ${i}${i === 0 && ', the first estimate'} · residual ${formatResidual(residual)}</figcaption>
    </figure>`;
  });
  return html`<div class="card stepper">
    ${frames}
    <div class="steps">
      <button type="button" value="-1" aria-label="Previous iteration">‹</button>
      <input type="range" min="0" max="${snapshots.length - 1}" value="0" autocomplete="off" aria-label="Iteration">
      <button type="button" value="1" aria-label="Next iteration">›</button>
    </div>
    <script>(${trusted(String(runStepper))})(document.currentScript.parentElement)</script>
  </div>`;
}

/** Its source is copied into the page, so it may use nothing outside itself. */
function runStepper(stepper: HTMLElement): void {
  const slider = stepper.querySelector('input') as HTMLInputElement;
  const show = (): void =>
    stepper.querySelectorAll('figure').forEach((frame, i) => {
      frame.hidden = i !== slider.valueAsNumber;
    });
  slider.addEventListener('input', show);
  stepper.querySelectorAll('button').forEach((button) => {
    button.addEventListener('click', () => {
      slider.valueAsNumber += Number(button.value);
      show();
    });
  });
}
