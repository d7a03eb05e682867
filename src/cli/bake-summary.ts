import type { Bake } from '../model/bake.js';
import { luminance } from '../model/color.js';
import { spacingOf } from '../model/probes.js';
import { summarize } from '../model/summary.js';
import { quote } from '../read/input/problems.js';
import { formatAmount, formatNumber, formatResidual, formatSeconds } from '../show/inspect/format.js';

const LISTED_SENSORS = 8;
const LISTED_DYNAMIC = 3;

/** A few lines on a finished bake. */
export function describeOutcome(bake: Bake, folder: string, seconds: number): string {
  const { name, settings, solve, diagnostics, tiles, atlases, sensors, groups } = summarize(bake);
  const sizes =
    atlases.length > 4 ? `${atlases.length} atlases` : atlases.map((a) => `${a.width} × ${a.height}`).join(', ');
  const finest = diagnostics.finestTexelSize ? `${formatNumber(diagnostics.finestTexelSize)} to ` : '';
  const verdict = solve.converged ? 'converged in' : 'NOT converged after';
  const dynamic = [...new Set(bake.dynamic?.map(({ id, names }) => names?.node ?? id))];
  const probes = [
    ...(bake.probes?.grids ?? []).map(
      (grid) => `${grid.counts.join(' × ')} for light, ${formatNumber(spacingOf(grid))} m apart`,
    ),
    ...(bake.reflections ? [`${bake.reflections.probes.length} for reflections`] : []),
  ];
  const rows = [
    ['scene', `${formatAmount(diagnostics.triangles, 'triangle')}, ${formatAmount(tiles.count, 'tile')}`],
    [
      'lightmap',
      `${formatAmount(diagnostics.texels, 'texel')} of ${finest}${formatNumber(settings.texelSize)} m${sizes && `, in ${sizes}`}`,
    ],
    [
      'solve',
      settings.indirect
        ? `${solve.solver} ${verdict} ${formatAmount(solve.iterations, 'iteration')}, residual ${formatResidual(solve.residual)}`
        : 'none: direct light alone',
    ],
    ...(dynamic.length
      ? [['dynamic', `${listSome(dynamic)}: kept in scene.glb, with no lightmap or baked shadow`]]
      : []),
    ...(probes.length ? [['probes', probes.join('; ')]] : []),
    ...(diagnostics.device ? [['device', diagnostics.device]] : []),
    ...(groups.length ? [['groups', groups.join(', ')]] : []),
    ...sensors
      .slice(0, LISTED_SENSORS)
      .map(({ id, irradiance }) => ['sensor', `${id}: ${formatNumber(luminance(...irradiance))} lux`]),
    ...(sensors.length > LISTED_SENSORS ? [['', `and ${sensors.length - LISTED_SENSORS} more in lightmap.json`]] : []),
    ['written to', folder],
  ];
  return formatRows(`Baked ${name} in ${formatSeconds(seconds)}`, rows);
}

function listSome(names: string[]): string {
  const others = names.length - LISTED_DYNAMIC;
  return names.slice(0, LISTED_DYNAMIC).map(quote).join(', ') + (others > 0 ? ` and ${others} more` : '');
}

/** What to tell of a solve that stopped short of its tolerance. */
export function describeNonConvergence({ solve, settings }: Bake): string {
  const cure =
    solve.solver === 'cg' ? 'Raise --max-iterations or --tolerance' : 'Raise --max-iterations, or use --solver cg';
  const state = `the residual is ${formatResidual(solve.residual)} after ${formatAmount(solve.iterations, 'iteration')}`;
  return `The solve did not converge: ${state}, and the tolerance is ${formatResidual(settings.tolerance)}. ${cure}.`;
}

export function formatRows(title: string, rows: string[][]): string {
  return [title, ...rows.map(([label, value]) => `  ${label.padEnd(11)} ${value}`)].join('\n');
}
