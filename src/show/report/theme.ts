/** The colours, type and legend that the report and the viewer share. */
export const THEME = `
:root {
  color-scheme: dark;
  --page: #131110; --card: #1d1a18; --well: #0b0a09; --line: #35302c;
  --text: #f1ebe4; --soft: #a99f95; --accent: #ff9a4d; --good: #7fd39a; --warn: #f5c65b;
  --red: #ff7468; --green: #6fd08c; --blue: #6fb1ff;
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body {
  margin: 0; background: var(--page); color: var(--text); accent-color: var(--accent);
  font: 15px/1.5 system-ui, -apple-system, 'Segoe UI', 'Liberation Sans', sans-serif;
  font-variant-numeric: tabular-nums;
}
h1, h2, h3, p, figure { margin: 0; }
h1 { line-height: 1.15; letter-spacing: -0.02em; overflow-wrap: anywhere; }
li code { white-space: nowrap; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
.brand { color: var(--accent); font-size: 12px; font-weight: 700; letter-spacing: 0.14em; text-transform: uppercase; }
.legend { padding: 0 14px; color: var(--soft); font-size: 12px; }
.legend .ramp { height: 10px; border-radius: 5px; box-shadow: 0 0 0 1px var(--line); }
.legend .ticks { position: relative; height: 22px; }
.legend .ticks span { position: absolute; top: 5px; transform: translateX(-50%); }
.legend .ticks span::before {
  content: ''; position: absolute; left: 50%; top: -5px; height: 4px; border-left: 1px solid var(--soft);
}
`;
