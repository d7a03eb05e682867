import { luminance } from '../../model/color.js';
import type { Analysis } from './analysis.js';
import {
  formatAmount,
  formatCount,
  formatNumber,
  formatPoint,
  formatResidual,
  formatSeconds,
  formatShare,
} from './format.js';
import type { HotSpots } from './hot-spots.js';

/** Facts in words, which the terminal and the report each lay out in their own way. */
export interface Table {
  title: string;
  /** The headings of the columns, if they need any. */
  head?: string[];
  rows: Row[];
  note?: string;
}

export interface Row {
  /** A label, then its values. */
  cells: string[];
  /** From 0 to 1: the length of a bar beside the row. */
  bar?: number;
}

function facts(title: string, values: Record<string, string>): Table {
  return { title, rows: Object.entries(values).map((cells) => ({ cells })) };
}

export function solveTable({ solve, settings, matrix }: Analysis): Table {
  return facts('Solve', {
    Solver: solve.solver,
    Converged: solve.converged ? 'yes' : 'NO',
    Iterations: formatCount(solve.iterations),
    Residual: formatResidual(solve.residual),
    Tolerance: formatResidual(settings.tolerance),
    'Rate per iteration': solve.rate === null ? '-' : formatNumber(solve.rate),
    'Condition number': solve.condition === null ? '-' : formatNumber(solve.condition),
    'Matrix rows (tiles)': formatCount(matrix.size),
    Nonzeros: formatCount(matrix.nonzeros),
    Density: formatShare(matrix.density),
  });
}

export function sceneTable({ settings, geometry }: Analysis): Table {
  return facts('Scene', {
    Quality: settings.indirect ? settings.quality : `${settings.quality}, direct light alone`,
    'Texel size': `${formatNumber(settings.texelSize)} m`,
    'Tile size': `${formatNumber(settings.tileSize)} m`,
    Surfaces: formatCount(geometry.surfaces),
    Triangles: formatCount(geometry.triangles),
    Charts: formatCount(geometry.charts),
    Texels: formatCount(geometry.texels),
    'Buried texels': formatCount(geometry.buriedTexels),
    Atlases: formatCount(geometry.atlases.length),
  });
}

export function energyTable({ energy }: Analysis): Table {
  const emitted = luminance(...energy.emitted);
  const terms = {
    Emitted: energy.emitted,
    Absorbed: energy.absorbed,
    Escaped: energy.escaped,
    'Lost on back faces': energy.lostOnBacks,
  };
  const gap = formatShare(Math.abs(energy.imbalance));
  return {
    title: 'Energy balance',
    head: ['', 'Lumens', 'Share'],
    rows: Object.entries(terms).map(([label, flux]) => {
      const share = emitted > 0 ? luminance(...flux) / emitted : 0;
      return { cells: [label, formatNumber(luminance(...flux)), formatShare(share)], bar: Math.min(1, share) };
    }),
    note: energy.conservative
      ? `Each term is measured on its own. They close within ${gap} in every channel.`
      : `The terms differ by ${gap}. With direct light alone, linear falloff, a range or a light without shadows, they need not close.`,
  };
}

/** The one table of a relit bake's mix, or none. */
export function mixTables({ mix }: Analysis): Table[] {
  if (!mix) return [];
  return [
    {
      title: 'Relit with this mix',
      head: ['Light group', 'Red', 'Green', 'Blue'],
      rows: mix.map(({ group, factor }) => ({ cells: [group, ...factor.map((value) => `× ${formatNumber(value)}`)] })),
      note: 'The solve and its times are those of the original bake.',
    },
  ];
}

export function timeTable({ time }: Analysis): Table {
  const longest = Math.max(...time.stages.map((stage) => stage.seconds));
  return {
    title: 'Time by stage',
    rows: time.stages.map(({ name, seconds }) => ({
      cells: [name, formatSeconds(seconds)],
      bar: longest > 0 ? seconds / longest : 0,
    })),
    note: `${formatSeconds(time.seconds)} in all, on ${formatAmount(time.threads, 'thread')}${time.device ? ` and the GPU ${time.device}` : ''}.`,
  };
}

/** Those of the four lists that have anything in them. */
export function hotSpotTables({ residuals, backFaces }: Analysis): Table[] {
  return [
    ...spotTables('Largest residual', 'Residual', residuals, formatResidual),
    ...spotTables('Most back faces in view', 'Share', backFaces, formatShare),
  ].filter((table) => table.rows.length > 0);
}

function spotTables(title: string, measure: string, spots: HotSpots, format: (value: number) => string): Table[] {
  return [
    {
      title: `${title}: surfaces`,
      head: ['Surface', measure],
      rows: spots.surfaces.map(({ surface, value }) => ({
        cells: [surface, format(value)],
        bar: value / spots.surfaces[0].value,
      })),
    },
    {
      title: `${title}: tiles`,
      head: ['Surface', 'Position', measure],
      rows: spots.tiles.map(({ surface, center, value }) => ({ cells: [surface, formatPoint(center), format(value)] })),
    },
  ];
}
