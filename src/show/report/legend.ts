import { formatNumber } from '../inspect/format.js';
import { FALSE_COLORS, type LuxScale, luxPosition, luxTicks } from '../preview/false-color.js';
import { html, type Markup } from './html.js';

/** The key to a false-colour picture: its colours, and round values in lux beneath them. */
export function renderLegend(scale: LuxScale): Markup {
  const stops = FALSE_COLORS.map((color) => `rgb(${color.join(' ')})`).join(', ');
  const ticks = luxTicks(scale).map(
    (lux) => html`<span style="left: ${(luxPosition(lux, scale) * 100).toFixed(1)}%">${formatTick(lux)}</span>`,
  );
  return html`<div class="legend" role="img" aria-label="From ${scale.min} to ${scale.max} lux">
    <div class="ramp" style="background: linear-gradient(to right, ${stops})"></div>
    <div class="ticks">${ticks}</div>
  </div>`;
}

/** Short, since a legend may hold nine. */
function formatTick(lux: number): string {
  return lux >= 1000 ? `${formatNumber(lux / 1000)}k` : formatNumber(lux);
}
