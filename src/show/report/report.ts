import { luminance } from '../../model/color.js';
import type { BakeSummary } from '../../model/summary.js';
import type { Analysis } from '../inspect/analysis.js';
import { analyzeBake } from '../inspect/analyze.js';
import { formatAmount, formatCount, formatNumber, formatPoint, formatSeconds, formatShare } from '../inspect/format.js';
import {
  energyTable,
  hotSpotTables,
  mixTables,
  sceneTable,
  solveTable,
  type Table,
  timeTable,
} from '../inspect/tables.js';
import { type Content, html, type Markup, renderRemark, trusted } from './html.js';
import { type ReportPictures, renderAtlases, renderStepper, renderViews } from './pictures.js';
import { renderResidualChart } from './residual-chart.js';
import { REPORT_STYLE } from './style.js';

export type { ReportPictures };

/** The browser itself then refuses any request. */
const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

const MAX_SENSOR_ROWS = 200;

/** The text of `report.html`: one file, which asks nothing of the network. */
export function renderReport(summary: BakeSummary, pictures: ReportPictures, analysis = analyzeBake(summary)): string {
  const advice = analysis.advice.map(({ message }) => message);
  const hotSpots = hotSpotTables(analysis);
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>${summary.name} · Kiln report</title>
<link rel="icon" href="data:,">
<style>${trusted(REPORT_STYLE)}</style>
<main>
  ${renderHeader(analysis)}
  ${renderRemarks('Warnings', analysis.warnings)}
  ${renderRemarks('Advice', advice)}
  ${mixTables(analysis).map(renderTable)}
  ${renderViews(pictures)}
  ${summary.sensors.length > 0 && renderTable(sensorTable(summary))}
  <h2>Convergence</h2>
  <div class="wide">
    <section class="card"><h3>Residual, |b − A x| / |b|</h3>${renderResidualChart(analysis)}</section>
    ${renderTable(solveTable(analysis))}
  </div>
  ${pictures.snapshots.length > 0 && renderStepper(analysis, pictures)}
  <h2>Light and time</h2>
  <div class="pair">${[energyTable(analysis), timeTable(analysis)].map(renderTable)}</div>
  ${hotSpots.length > 0 && html`<h2>Where to look</h2><div class="pair">${hotSpots.map(renderTable)}</div>`}
  <h2>Lightmaps</h2>
  <div class="wide">${renderAtlases(analysis, pictures)}${renderTable(sceneTable(analysis))}</div>
</main>
</html>
`.source;
}

function renderHeader({ scene, solve, matrix, geometry, energy, time, mix }: Analysis): Markup {
  const figures = {
    Time: formatSeconds(time.seconds),
    Texels: formatCount(geometry.texels),
    Tiles: formatCount(matrix.size),
    'Condition number': solve.condition === null ? '-' : formatNumber(solve.condition),
    'Energy imbalance': energy.conservative ? formatShare(Math.abs(energy.imbalance)) : '-',
  };
  const verdict = `${solve.converged ? 'Converged in' : 'Not converged after'} ${formatAmount(solve.iterations, 'iteration')}`;
  return html`<header>
    <div><p class="brand">Kiln report${mix && ' · relit'}</p><h1>${scene}</h1></div>
    <p class="verdict ${!solve.converged && 'failed'}">${verdict}</p>
  </header>
  <dl class="figures">
    ${Object.entries(figures).map(([name, value]) => html`<div class="card"><dt>${name}</dt><dd>${value}</dd></div>`)}
  </dl>`;
}

function renderRemarks(title: string, remarks: string[]): Content {
  const items = remarks.map(renderRemark);
  return items.length > 0 && html`<section class="card remarks"><h3>${title}</h3><ul>${items}</ul></section>`;
}

function renderTable({ title, head, rows, note }: Table): Markup {
  const renderBar = (share: number): Markup =>
    html`<td class="bar"><svg aria-hidden="true"><rect width="${(share * 100).toFixed(1)}%" height="8" rx="2"/></svg></td>`;
  const body = rows.map(
    ({ cells, bar }) =>
      html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}${bar !== undefined && renderBar(bar)}</tr>`,
  );
  return html`<section class="card">
    <h3>${title}</h3>
    <table>${head && html`<tr>${head.map((name) => html`<th scope="col">${name}</th>`)}</tr>`}${body}</table>
    ${note && html`<p class="note">${note}</p>`}
  </section>`;
}

function sensorTable({ sensors }: BakeSummary): Table {
  const listed = sensors.slice(0, MAX_SENSOR_ROWS);
  const brightest = Math.max(...listed.map(({ irradiance }) => luminance(...irradiance)));
  const left = sensors.length - listed.length;
  return {
    title: 'Sensors',
    head: ['Sensor', 'Position', 'Red', 'Green', 'Blue', 'Lux'],
    rows: listed.map(({ id, position, irradiance }) => {
      const lux = luminance(...irradiance);
      const cells = [id, formatPoint(position), ...[...irradiance, lux].map(formatNumber)];
      return { cells, bar: brightest > 0 ? lux / brightest : 0 };
    }),
    note: left > 0 ? `lightmap.json has these and ${formatCount(left)} more.` : undefined,
  };
}
