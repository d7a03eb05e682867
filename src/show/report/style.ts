import { THEME } from './theme.js';

export const REPORT_STYLE = `${THEME}
@media (prefers-color-scheme: light), print {
  :root {
    color-scheme: light;
    --page: #f7f4f0; --card: #fff; --line: #e4ddd5; --text: #231d19; --soft: #6f655c;
    --accent: #cf5a10; --good: #1e7d42; --warn: #9a6700; --red: #d63c30; --green: #23934c; --blue: #2a73d6;
  }
}
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; max-width: 1160px; margin: auto; padding: 40px 24px 64px; }
header { display: flex; flex-wrap: wrap; gap: 12px; align-items: end; justify-content: space-between; }
h1 { font-size: 40px; }
h2 { margin-top: 24px; font-size: 21px; letter-spacing: -0.01em; }
h3 { margin-bottom: 8px; font-size: 15px; }
.verdict { padding: 5px 14px; border: 1px solid; border-radius: 99px; color: var(--good); font-weight: 600; }
.verdict.failed { color: var(--red); }
.card { overflow: hidden; border: 1px solid var(--line); border-radius: 12px; background: var(--card); break-inside: avoid; }
section.card { overflow-x: auto; padding: 16px 20px; }
.pair, .wide, .atlases, .figures { display: grid; gap: 16px; }
.pair { grid-template-columns: repeat(auto-fill, minmax(min(100%, 400px), 1fr)); }
.wide { grid-template-columns: minmax(0, 2fr) minmax(0, 1fr); }
@media (max-width: 860px) { .wide { grid-template-columns: minmax(0, 1fr); } }
.atlases { grid-template-columns: repeat(auto-fit, minmax(min(100%, 320px), 1fr)); align-items: start; }
.atlases img { max-height: 520px; }
.figures { grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); margin: 0; }
.figures div { padding: 12px 18px; }
.figures dt { color: var(--soft); font-size: 13px; }
.figures dd { margin: 0; font-size: 25px; font-weight: 600; letter-spacing: -0.02em; }
img { display: block; width: 100%; max-height: 640px; object-fit: contain; background: var(--well); }
figcaption { padding: 12px 20px; color: var(--soft); font-size: 13px; overflow-wrap: anywhere; }
.keyed { display: flex; gap: 10px; padding-bottom: 4px; white-space: nowrap; }
.keyed .legend { flex: 1; }
.remarks { border-left: 4px solid var(--warn); }
.remarks h3 { color: var(--warn); }
.remarks ul { margin: 0; padding-left: 18px; overflow-wrap: anywhere; }
.remarks li + li { margin-top: 6px; }
table { width: 100%; border-collapse: collapse; font-size: 14px; }
th, td { padding: 5px 0 5px 16px; text-align: right; white-space: nowrap; }
th { color: var(--soft); font-size: 12px; font-weight: 400; }
th:first-child, td:first-child { padding-left: 0; text-align: left; white-space: normal; overflow-wrap: anywhere; min-width: 9em; }
tr + tr td { border-top: 1px solid var(--line); }
.bar { width: 36%; }
.bar svg { display: block; width: 100%; height: 8px; fill: var(--accent); }
.note { margin-top: 10px; color: var(--soft); font-size: 13px; }
.chart, .chart svg { overflow: visible; }
.chart { display: block; width: calc(100% - 56px); margin: 14px 0 44px 46px; font-size: 12px; fill: var(--soft); }
.chart .rule { stroke: var(--line); }
.chart .tolerance { stroke: var(--soft); stroke-dasharray: 5 4; }
.chart .curve { fill: currentColor; }
.chart polyline { fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round; vector-effect: non-scaling-stroke; }
.stepper img { max-height: 520px; }
.stepper figcaption { padding-bottom: 4px; text-align: center; }
.steps { display: flex; gap: 12px; max-width: 640px; margin: auto; padding: 0 20px 16px; }
.steps input { flex: 1; min-width: 0; }
.steps button {
  width: 36px; height: 32px; border: 1px solid var(--line); border-radius: 8px;
  background: none; color: inherit; font: inherit; cursor: pointer;
}
.steps button:hover { border-color: var(--accent); }
@media (max-width: 640px) {
  main { padding: 20px 10px 40px; }
  h1 { font-size: 30px; }
  section.card { padding: 12px; }
  table { font-size: 13px; }
  th, td { padding-left: 8px; white-space: normal; }
  th:first-child, td:first-child { min-width: 4.5em; }
  .bar { display: none; }
}
`;
