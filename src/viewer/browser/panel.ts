import { Color } from 'three';
import type { LightmapJson } from '../../formats/lightmap-format.js';
import { DEFAULT_GROUP } from '../../model/bake.js';
import { luminance, type Rgb } from '../../model/color.js';
import { formatAmount, formatNumber, formatPoint, formatShare } from '../../show/inspect/format.js';
import type { LuxScale } from '../../show/preview/false-color.js';
import type { PreviewMode } from '../../show/preview/modes.js';
import { html, type Markup, renderRemark } from '../../show/report/html.js';
import { renderLegend } from '../../show/report/legend.js';
import type { PropKind } from '../routes.js';
import { PHONE } from '../style.js';
import { isBall } from './props.js';
import type { Spot } from './spot.js';
import type { Look } from './stage.js';

/** An element of the page in `page.ts`. */
export function element<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** The controls. They hold the whole state of the look, so it survives a new bake. */
export const form = element<HTMLFormElement>('controls');

function field(name: string): string {
  return (form.elements.namedItem(name) as HTMLInputElement | RadioNodeList).value;
}

function fill(id: string, content: Markup | Markup[]): void {
  element(id).innerHTML = html`${content}`.source;
}

// On a phone the panel starts closed, to leave room for the picture.
element<HTMLDetailsElement>('panel').open = !matchMedia(PHONE).matches;

/** The controls of each light group that has been seen, by its name. */
const groupRows = new Map<string, HTMLElement>();

export function isWalking(): boolean {
  return field('move') === 'walk';
}

export function readLook(): Look {
  const factors = readFactors();
  return {
    mode: field('mode') as PreviewMode,
    exposure: Number(field('exposure')),
    camera: Number(field('camera')),
    props: element('probes').hidden ? 'none' : (field('props') as PropKind),
    mix: (group = DEFAULT_GROUP) => factors.get(group) ?? [1, 1, 1],
  };
}

function readFactors(): Map<string, Rgb> {
  const shown = [...groupRows].filter(([, row]) => row.isConnected);
  return new Map(
    shown.map(([name, row]) => {
      const [picker, slider] = row.querySelectorAll('input');
      const { r, g, b } = new Color(picker.value).multiplyScalar(slider.valueAsNumber);
      return [name, [r, g, b]];
    }),
  );
}

/** Fits the controls to a bake. A group or camera that the last bake had too keeps its setting. */
export function showBake({ scene, solve, cameras, groups, probes, reflections }: LightmapJson): void {
  document.title = `${scene} · Kiln viewer`;
  element('name').textContent = scene;
  const outcome = solve.converged ? formatAmount(solve.iterations, 'iteration') : 'not converged';
  element('facts').textContent = `${formatAmount(solve.tiles, 'tile')} · ${outcome}`;

  const chosen = Number(field('camera'));
  fill(
    'camera',
    cameras.map(
      ({ id }, i) => html`<option value="${i}" ${i === chosen && 'selected'}>${id ?? `Camera ${i + 1}`}</option>`,
    ),
  );
  element('camera').hidden = cameras.length === 1;

  for (const { name } of groups) if (!groupRows.has(name)) groupRows.set(name, createGroupRow(name));
  element('groups').replaceChildren(...groups.map(({ name }) => groupRows.get(name) as HTMLElement));
  element('lights').hidden = groups.length === 0;
  element('probes').hidden = !probes && !reflections;
  // Only light probes can show themselves, or light a matt ball.
  for (const input of element('props').querySelectorAll('input')) {
    (input.parentElement as HTMLElement).hidden =
      { probes: !probes, ball: !probes, mirror: !reflections }[input.value] ?? false;
  }
  form.hidden = false;
}

function createGroupRow(name: string): HTMLElement {
  const row = document.createElement('div');
  row.className = 'group';
  row.innerHTML = html`<input type="color" value="#ffffff" aria-label="Colour of ${name}">
    <span>${name}</span><output></output>
    <input type="range" min="0" max="3" step="0.01" value="1" aria-label="Brightness of ${name}">`.source;
  return row;
}

/** Brings the labels, the legend and the flags for `kiln relight` into line with the controls. */
export function showLook({ mode, exposure, props }: Look, scale: LuxScale): void {
  element('stops').textContent = `${exposure > 0 ? '+' : ''}${exposure.toFixed(1)} stops`;
  element('ball-help').hidden = !isBall(props);
  element('key').hidden = mode !== 'false-color';
  fill('legend', renderLegend(scale));
  for (const row of groupRows.values()) {
    (row.querySelector('output') as HTMLElement).textContent = formatShare(
      row.querySelectorAll('input')[1].valueAsNumber,
    );
  }
  const flags = [...readFactors()].flatMap(([name, factor]) => {
    const numbers = factor.map((value) => Number(value.toPrecision(3)));
    const value = new Set(numbers).size === 1 ? String(numbers[0]) : numbers.join();
    return value === '1' ? [] : `--set${name.startsWith('-') ? '=' : ' '}${quoteForShell(`${name}=${value}`)}`;
  });
  element('relight').hidden = flags.length === 0;
  fill(
    'flags',
    flags.map((text) => html`<span>${text}</span> `),
  );
}

function quoteForShell(word: string): string {
  return /^[\w=.,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function showReading({ surface, point }: Spot, irradiance: Rgb): void {
  fill(
    'values',
    html`<strong>${formatNumber(luminance(...irradiance))} lux</strong>
      <span>${surface}</span>
      <small>RGB ${irradiance.map(formatNumber).join(' · ')}</small>
      <small>at ${formatPoint(point.toArray())}</small>`,
  );
}

/** An empty text hides the status. */
export function showStatus(text: string, isError = false): void {
  const status = element('status');
  // Setting the same text again would make a screen reader repeat it, and end a selection.
  if (status.textContent !== text) status.textContent = text;
  status.classList.toggle('error', isError);
}

/** The bake's warnings and advice. The list opens when they are new. */
export function showRemarks(remarks: string[]): void {
  const before = element('remark-list').textContent;
  fill(
    'remark-list',
    remarks.map((remark) => renderRemark(remark)),
  );
  element('remark-count').textContent = formatAmount(remarks.length, 'warning');
  element('remarks').hidden = remarks.length === 0;
  if (element('remark-list').textContent !== before) element<HTMLDetailsElement>('remarks').open = true;
}
