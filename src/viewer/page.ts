import { createHash } from 'node:crypto';
import type { PreviewMode } from '../show/preview/modes.js';
import { html, type Markup, trusted } from '../show/report/html.js';
import { PROPS, ROUTES } from './routes.js';
import { VIEWER_STYLE } from './style.js';

const IMPORT_MAP = JSON.stringify({
  imports: { three: `${ROUTES.three}three.module.js`, 'three/addons/': ROUTES.threeAddons },
});

/** The page may run only the server's scripts, and ask nothing of any other. Textures load through blob URLs. */
const POLICY = [
  "default-src 'self' blob: data:",
  `script-src 'self' 'sha256-${createHash('sha256').update(IMPORT_MAP).digest('base64')}'`,
  "style-src 'unsafe-inline'",
].join('; ');

const MODE_LABELS: Record<PreviewMode, string> = {
  lit: 'Lit',
  light: 'Light only',
  'false-color': 'False colour',
  tiles: 'Tiles',
};

/** Radio buttons, with the first one chosen. */
function choice(name: string, title: string, labels: Record<string, string>): Markup {
  const buttons = Object.entries(labels).map(
    ([value, label], i) =>
      html`<label><input type="radio" name="${name}" value="${value}" ${i === 0 && 'checked'}>${label}</label>`,
  );
  return html`<div id="${name}" class="choice" role="radiogroup" aria-label="${title}">${buttons}</div>`;
}

/** The viewer's page. It is the same for every bake: `browser/panel.ts` fills it in. */
export const VIEWER_PAGE: string = html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>Kiln viewer</title>
<link rel="icon" href="data:,">
<style>${trusted(VIEWER_STYLE)}</style>
<script type="importmap">${trusted(IMPORT_MAP)}</script>
<script type="module" src="${ROUTES.kiln}viewer/browser/main.js"></script>
<canvas id="view" tabindex="0" aria-label="The baked scene"></canvas>
<div id="pin" hidden><div id="reading" class="glass">
  <div id="values" aria-live="polite"></div><button id="unpin" type="button" aria-label="Dismiss the reading">×</button>
</div></div>
<details id="panel" class="glass" open>
  <summary><p class="brand">Kiln viewer</p><h1 id="name"></h1><p id="facts"></p></summary>
  <form id="controls" autocomplete="off" hidden>
    <section>
      ${choice('mode', 'View', MODE_LABELS)}
      <div class="row"><label for="exposure">Exposure</label><output id="stops"></output></div>
      <input id="exposure" type="range" min="-8" max="8" step="0.1" value="0">
    </section>
    <section id="lights">
      <div class="row">Light groups<button id="restore" type="button">As baked</button></div>
      <div id="groups"></div>
      <p id="relight" class="help">To keep this mix, give kiln relight:<code id="flags"></code></p>
    </section>
    <section id="probes">
      ${choice('props', 'Probes', PROPS)}
      <p id="ball-help" class="help">Drag the ball, or click a surface to put it there.</p>
    </section>
    <section>
      <div class="row">
        ${choice('move', 'Movement', { orbit: 'Orbit', walk: 'Walk' })}
        <button id="home" type="button">Reset view</button>
      </div>
      <select id="camera" aria-label="Camera"></select>
      <p id="orbit-help" class="help">Drag to turn, scroll or pinch to zoom, right-drag to pan.</p>
      <p id="walk-help" class="help">Drag to look. W A S D or the arrows walk, E and Q rise and sink, Shift runs. Scroll or pinch to step.</p>
      <div class="row help">Click a surface for its lux.<a href="${ROUTES.bake}report.html" target="_blank">Report</a></div>
    </section>
  </form>
</details>
<div id="key" class="glass" hidden>Lux<div id="legend"></div></div>
<div id="notices">
  <p id="status" class="glass" role="status">Loading…</p>
  <details id="remarks" class="glass" hidden><summary id="remark-count"></summary><ul id="remark-list"></ul></details>
</div>
</html>
`.source;
