import type { Bake } from '../model/bake.js';
import { luminance } from '../model/color.js';
import { listSome } from '../model/list-some.js';
import { spacingOf } from '../model/probes.js';
import { summarize } from '../model/summary.js';
import { quote } from '../read/input/problems.js';
import { analyzeBake } from '../show/inspect/analyze.js';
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
      ? [
          [
            'dynamic',
            `${listSome(dynamic.map(quote), LISTED_DYNAMIC)}: kept in scene.glb, with no lightmap or baked shadow`,
          ],
        ]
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

/** The bake's warnings, and what to do if its solve stopped short. */
export function listWarnings(bake: Bake): string[] {
  if (bake.solve.converged) return bake.warnings;
  const advice = analyzeBake(summarize(bake)).advice.filter(({ code }) => code === 'not-converged');
  return [...bake.warnings, ...advice.map(({ message }) => message)];
}

export function formatRows(title: string, rows: string[][]): string {
  return [title, ...rows.map(([label, value]) => `  ${label.padEnd(11)} ${value}`)].join('\n');
}
