import { styleText } from 'node:util';
import type { Analysis } from './analysis.js';
import { printable } from './format.js';
import { energyTable, hotSpotTables, mixTables, sceneTable, solveTable, type Table, timeTable } from './tables.js';
import { markOf, type Paint, plotResiduals } from './terminal-plot.js';

/** The analysis of the bake in a folder. */
export interface Inspection extends Analysis {
  folder: string;
}

export interface TerminalOptions {
  /** In characters. */
  width: number;
  color: boolean;
}

const BAR_WIDTH = 20;

/** What `kiln inspect` prints. Several bakes share the plots, and stand side by side in the tables. */
export function formatInspections(bakes: readonly Inspection[], { width, color }: TerminalOptions): string {
  const paint: Paint = (style, text) => (color ? styleText(style, text) : text);
  const layOut = (table: Table): string[] => layOutTable(table, width, paint);
  const several = bakes.length > 1;
  const titles = bakes.map(({ scene, folder }, i) =>
    paint('bold', printable(`${several ? `${markOf(i)} ` : ''}${scene} (${folder})`)),
  );
  const details = bakes.flatMap((bake, i) => [
    several ? [titles[i]] : [],
    ...[...mixTables(bake), energyTable(bake), ...hotSpotTables(bake)].map(layOut),
    ...layOutRemarks(bake, width, paint),
  ]);
  const blocks = [
    titles,
    [paint('bold', 'Residual by iteration'), ...plotResiduals(bakes, width, paint)],
    ...[solveTable, sceneTable, timeTable].map((tableOf) =>
      layOut(several ? sideBySide(bakes.map(tableOf)) : tableOf(bakes[0])),
    ),
    ...details,
  ];
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

/** What `kiln inspect --json` prints: an object for one bake, and a list for several. */
export function formatInspectionsAsJson(bakes: readonly Inspection[]): string {
  return JSON.stringify(bakes.length > 1 ? bakes : bakes[0], null, 2)
    .split('\n')
    .map(printable)
    .join('\n');
}

/** One column for each bake, from tables of a label and a value. */
function sideBySide(tables: Table[]): Table {
  const labels = new Set(tables.flatMap(({ rows }) => rows.map(({ cells }) => cells[0])));
  const valuesOf = (label: string): string[] =>
    tables.map(({ rows }) => rows.find(({ cells }) => cells[0] === label)?.cells[1] ?? '-');
  return {
    title: tables[0].title,
    head: ['', ...tables.map((_, i) => markOf(i))],
    rows: [...labels].map((label) => ({ cells: [label, ...valuesOf(label)] })),
    note: tables.flatMap(({ note }, i) => (note ? `${markOf(i)} ${note}` : [])).join(' '),
  };
}

function layOutTable({ title, head, rows, note }: Table, width: number, paint: Paint): string[] {
  const all = [head ?? [], ...rows.map(({ cells }) => cells)].map((cells) => cells.map(printable));
  const widthOf = (column: number): number => Math.max(...all.map((cells) => cells[column]?.length ?? 0));
  const [heading, ...lines] = all.map((cells) =>
    cells.map((cell, i) => `  ${i === 0 ? cell.padEnd(widthOf(i)) : cell.padStart(widthOf(i))}`).join(''),
  );
  return [
    paint('bold', title),
    ...(head ? [paint('dim', heading)] : []),
    ...rows.map(({ bar = 0 }, i) => `${lines[i]}  ${'■'.repeat(Math.round(bar * BAR_WIDTH))}`.trimEnd()),
    ...wrap(note ?? '', width - 2).map((line) => `  ${paint('dim', line)}`),
  ];
}

function layOutRemarks({ warnings, advice }: Analysis, width: number, paint: Paint): string[][] {
  const list = (title: string, items: string[]): string[] => [
    paint('bold', title),
    ...items.flatMap((item) => wrap(item, width - 4).map((line, i) => `  ${i ? ' ' : paint('yellow', '!')} ${line}`)),
  ];
  const messages = advice.map(({ message }) => message);
  return [
    warnings.length > 0 ? list('Warnings', warnings) : [],
    messages.length > 0 ? list('Advice', messages) : ['Nothing in the solve looks off.'],
  ];
}

/** Breaks at spaces. A word longer than a line stays whole. */
function wrap(text: string, width: number): string[] {
  return printable(text).match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, 'g')) ?? [];
}
