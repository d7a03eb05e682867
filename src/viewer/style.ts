import { THEME } from '../show/report/theme.js';

export const PHONE = '(max-width: 700px)';

export const VIEWER_STYLE = `${THEME}
body { position: fixed; inset: 0; overflow: hidden; background: var(--well); font-size: 13px; }
#view { position: absolute; inset: 0; width: 100%; height: 100%; outline: none; cursor: crosshair; touch-action: none; }
.glass {
  position: absolute; border: 1px solid #ffffff1c; border-radius: 12px;
  background: #171412eb; box-shadow: 0 6px 24px #0006;
}
#panel { top: 16px; left: 16px; width: 288px; max-height: calc(100% - 32px); overflow-y: auto; }
summary { position: relative; padding: 14px 16px; list-style: none; cursor: pointer; }
summary::-webkit-details-marker { display: none; }
summary::after { content: '+'; position: absolute; top: 8px; right: 16px; color: var(--soft); font-size: 18px; }
[open] summary::after { content: '−'; }
h1 { margin: 2px 0; font-size: 21px; }
#facts, small, output, .help { color: var(--soft); }
form section { display: grid; gap: 10px; padding: 14px 16px; border-top: 1px solid var(--line); }
.row { display: flex; gap: 8px; align-items: center; justify-content: space-between; }
.choice { display: flex; flex: 1; padding: 2px; border-radius: 9px; background: var(--well); }
.choice label { flex: auto; padding: 5px 6px; border-radius: 7px; color: var(--soft); text-align: center; white-space: nowrap; cursor: pointer; }
.choice label:hover { color: var(--text); }
.choice label:has(:checked) { background: var(--accent); color: var(--well); }
.choice label:has(:focus-visible) { outline: 2px solid var(--text); }
.choice input { position: absolute; opacity: 0; pointer-events: none; }
button, select { padding: 5px 10px; border: 1px solid var(--line); border-radius: 8px; background: var(--card); color: inherit; font: inherit; cursor: pointer; }
button:hover, select:hover { border-color: var(--accent); }
select { width: 100%; }
input[type=range] { width: 100%; margin: 0; cursor: pointer; }
a { color: var(--accent); }
#groups { display: grid; gap: 12px; }
.group { display: grid; grid-template-columns: auto minmax(0, 1fr) auto; gap: 2px 10px; align-items: center; overflow-wrap: anywhere; }
.group [type=range] { grid-column: 2 / 4; }
.group [type=color] { grid-row: 1 / 3; width: 28px; height: 28px; padding: 0; border: 0; background: none; cursor: pointer; }
::-webkit-color-swatch-wrapper { padding: 0; }
::-webkit-color-swatch { border: 0; border-radius: 50%; }
::-moz-color-swatch { border: 0; border-radius: 50%; }
#flags { display: block; margin-top: 4px; padding: 8px; border-radius: 8px; background: var(--well); font-size: 11px; overflow-wrap: anywhere; user-select: all; }
#flags span { display: inline-block; }
.help { font-size: 12px; }
#key { right: 16px; bottom: 16px; display: flex; gap: 8px; width: min(460px, 100% - 336px); padding: 14px 16px 6px; line-height: 1; }
#legend { flex: 1; }
#notices { position: absolute; top: 16px; right: 16px; display: grid; gap: 8px; justify-items: end; width: min(480px, 100% - 336px); pointer-events: none; }
#notices > * { position: static; max-width: 100%; max-height: 35vh; overflow-y: auto; overflow-wrap: anywhere; pointer-events: auto; }
#status { padding: 8px 16px; white-space: pre-line; }
#status.error { border-left: 4px solid var(--red); }
#remarks { border-left: 4px solid var(--warn); }
#remarks summary { padding: 8px 44px 8px 16px; color: var(--warn); font-weight: 600; }
#remarks summary::after { top: 3px; }
#remarks ul { display: grid; gap: 6px; margin: 0; padding: 0 16px 12px 32px; }
#status:empty { display: none; }
#pin { position: absolute; pointer-events: none; }
#pin::before {
  content: ''; position: absolute; top: -7px; left: -7px; box-sizing: border-box; width: 14px; height: 14px;
  border: 2px solid #fff; border-radius: 50%; box-shadow: 0 0 0 1.5px #000a;
}
#reading { bottom: 10px; left: 10px; width: max-content; max-width: min(260px, 46vw); padding: 8px 14px 10px; overflow-wrap: anywhere; }
.leftward #reading { right: 10px; left: auto; }
.downward #reading { top: 10px; bottom: auto; }
#values { display: grid; }
#reading strong { margin-right: 20px; color: var(--accent); font-size: 20px; }
#unpin { position: absolute; top: 0; right: 0; padding: 4px 10px; border: 0; background: none; color: var(--soft); font-size: 18px; pointer-events: auto; }
@media ${PHONE} {
  #panel { inset: auto 8px 8px; width: auto; max-height: 42%; }
  #panel summary { position: sticky; top: 0; z-index: 1; padding: 8px 16px; background: #171412; }
  #panel .brand { display: none; }
  h1 { font-size: 17px; }
  form section { padding: 10px 16px; }
  .choice label { padding: 8px 6px; }
  #key { inset: 8px 8px auto; width: auto; }
  #notices { inset: 8px 8px auto; width: auto; }
  #key:not([hidden]) + #notices { top: 72px; }
}
`;
