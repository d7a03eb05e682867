import type { Analysis, ChannelAnalysis } from '../inspect/analysis.js';
import { formatResidual } from '../inspect/format.js';
import { fitResidualAxes, formatDecade } from '../inspect/residual-axes.js';
import { html, type Markup } from './html.js';

/** The plot's height, in pixels. Its width is the page's, so places across it are percentages, and text keeps its size. */
const HEIGHT = 280;

/** Past this many iterations, dots would hide the line. */
const MAX_DOTS = 60;

/** Each channel's residual against iterations, on a logarithmic scale, as inline SVG. */
export function renderResidualChart(analysis: Analysis): Markup {
  const axes = fitResidualAxes([analysis]);
  const x = (iteration: number): string => ((100 * iteration) / axes.iterations).toFixed(2);
  const y = (residual: number): string => (axes.depth(residual) * HEIGHT).toFixed(1);

  const decades = ticksUpTo(axes.top - axes.bottom).map((down) => {
    const at = y(10 ** (axes.top - down));
    return html`<line class="rule" x2="100%" y1="${at}" y2="${at}"/>
      <text x="-8" y="${at}" dy="4" text-anchor="end">${formatDecade(axes.top - down)}</text>`;
  });
  const iterations = ticksUpTo(axes.iterations).map(
    (i) => html`<text x="${x(i)}%" y="${HEIGHT + 18}" text-anchor="middle">${i}</text>`,
  );
  const curve = ({ channel, residuals }: ChannelAnalysis, index: number): Markup => {
    const lit = residuals[0] === 0 ? [] : residuals;
    const dot = (residual: number, i: number): Markup =>
      html`<circle cx="${x(i)}%" cy="${y(residual)}" r="3.2">
        <title>Iteration ${i}, ${channel}: ${formatResidual(residual)}</title>
      </circle>`;
    return html`<g class="curve" style="color: var(--${channel})">
      <svg viewBox="0 0 100 ${HEIGHT}" preserveAspectRatio="none">
        <polyline points="${lit.map((residual, i) => `${x(i)},${y(residual)}`).join(' ')}"/>
      </svg>
      ${axes.iterations <= MAX_DOTS && lit.map(dot)}
      <text x="100%" y="${HEIGHT + 38}" dx="${[-150, -104, -42][index]}">● ${channel}</text>
    </g>`;
  };
  const tolerance = y(analysis.settings.tolerance);
  return html`<svg class="chart" height="${HEIGHT}" role="img" aria-label="Residual by iteration">
    ${decades}${iterations}
    <text y="${HEIGHT + 38}">iteration</text>
    <line class="tolerance" x2="100%" y1="${tolerance}" y2="${tolerance}"/>
    <text x="6" y="${tolerance}" dy="-6">tolerance</text>
    ${analysis.solve.channels.map(curve)}
  </svg>`;
}

/** Whole numbers from 0 to at most `end`, in a dozen round steps or fewer. */
function ticksUpTo(end: number): number[] {
  const decade = 10 ** Math.max(0, Math.floor(Math.log10(end / 12)));
  const step = decade * ([1, 2, 5].find((factor) => end / (factor * decade) <= 12) ?? 10);
  return Array.from({ length: Math.floor(end / step) + 1 }, (_, i) => i * step);
}
