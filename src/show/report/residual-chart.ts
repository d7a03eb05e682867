import type { Analysis, ChannelAnalysis } from '../inspect/analysis.js';
import { formatResidual } from '../inspect/format.js';
import { fitResidualAxes, formatDecade } from '../inspect/residual-axes.js';
import { html, type Markup } from './html.js';

/** The picture and the plot within it, in SVG units. */
const [WIDTH, HEIGHT] = [680, 340];
const [LEFT, RIGHT, TOP, BOTTOM] = [46, WIDTH - 14, 12, HEIGHT - 42];

/** Past this many iterations, dots would hide the line. */
const MAX_DOTS = 60;

/** Each channel's residual against iterations, on a logarithmic scale, as inline SVG. */
export function renderResidualChart(analysis: Analysis): Markup {
  const axes = fitResidualAxes([analysis]);
  const x = (iteration: number): string => (LEFT + (iteration / axes.iterations) * (RIGHT - LEFT)).toFixed(1);
  const y = (residual: number): string => (TOP + axes.depth(residual) * (BOTTOM - TOP)).toFixed(1);

  const decades = ticksUpTo(axes.top - axes.bottom).map((down) => {
    const at = y(10 ** (axes.top - down));
    return html`<path class="rule" d="M${LEFT} ${at}H${RIGHT}"/>
      <text x="${LEFT - 8}" y="${at}" dy="4" text-anchor="end">${formatDecade(axes.top - down)}</text>`;
  });
  const iterations = ticksUpTo(axes.iterations).map(
    (i) => html`<text x="${x(i)}" y="${BOTTOM + 18}" text-anchor="middle">${i}</text>`,
  );
  const curve = ({ channel, residuals }: ChannelAnalysis, index: number): Markup => {
    const lit = residuals[0] === 0 ? [] : residuals;
    const dot = (residual: number, i: number): Markup =>
      html`<circle cx="${x(i)}" cy="${y(residual)}" r="3.2">
        <title>Iteration ${i}, ${channel}: ${formatResidual(residual)}</title>
      </circle>`;
    return html`<g class="curve" style="color: var(--${channel})">
      <polyline points="${lit.map((residual, i) => `${x(i)},${y(residual)}`).join(' ')}"/>
      ${axes.iterations <= MAX_DOTS && lit.map(dot)}
      <text x="${RIGHT - 160 + index * 50}" y="${HEIGHT - 4}" dx="${index > 1 ? 14 : 0}">● ${channel}</text>
    </g>`;
  };
  const tolerance = y(analysis.settings.tolerance);
  return html`<svg class="chart" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="Residual by iteration">
    ${decades}${iterations}
    <text x="${(LEFT + RIGHT) / 2}" y="${HEIGHT - 4}" text-anchor="middle">iteration</text>
    <path class="tolerance" d="M${LEFT} ${tolerance}H${RIGHT}"/>
    <text x="${LEFT + 6}" y="${tolerance}" dy="-6">tolerance</text>
    ${analysis.solve.channels.map(curve)}
  </svg>`;
}

/** Whole numbers from 0 to at most `end`, in a dozen round steps or fewer. */
function ticksUpTo(end: number): number[] {
  const decade = 10 ** Math.max(0, Math.floor(Math.log10(end / 12)));
  const step = decade * ([1, 2, 5].find((factor) => end / (factor * decade) <= 12) ?? 10);
  return Array.from({ length: Math.floor(end / step) + 1 }, (_, i) => i * step);
}
