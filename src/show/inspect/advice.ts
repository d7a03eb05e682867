import { isBlack } from '../../model/color.js';
import type { Advice, Analysis } from './analysis.js';
import { formatAmount, formatCount, formatNumber, formatResidual, formatShare } from './format.js';

type Findings = Omit<Analysis, 'advice'>;

/** The energy balance should close within this share of the emitted light. */
const BALANCE_TOLERANCE = 0.005;

/** Conjugate gradient needs fewer than this unless light is trapped between nearly white surfaces. */
const USUAL_ITERATIONS = 40;

const LOOSE = 0.01;

/** The relative error of a solution is at most its relative residual times the condition number. */
function errorBound({ residual, condition }: Findings['solve']): number {
  return residual * (condition ?? 1);
}

/** Each gives its message where it applies. The most serious come first. */
const RULES: Record<Advice['code'], (findings: Findings) => string | false> = {
  'not-converged': ({ solve, settings }) => {
    if (solve.converged) return false;
    const stopped =
      `The solve stopped after ${formatAmount(solve.iterations, 'iteration')} and did not converge: its residual is ` +
      `${formatResidual(solve.residual)}, above the tolerance of ${formatResidual(settings.tolerance)}.`;
    if (solve.residual < 1e-12) return `${stopped} That is the limit of floating point: raise --tolerance.`;
    const other = solve.solver === 'cg' ? '' : ', or use --solver cg';
    if (!solve.rate || solve.rate >= 1) return `${stopped} Raise --max-iterations${other}.`;
    const needed = solve.iterations + Math.log(settings.tolerance / solve.residual) / Math.log(solve.rate);
    return `${stopped} At this rate it needs about ${formatCount(Math.ceil(needed))}: raise --max-iterations${other}.`;
  },

  'no-light': ({ energy }) =>
    isBlack(energy.emitted) && 'No light enters the scene. Add a light, a sky or a material with emission.',

  'loose-tolerance': ({ solve }) => {
    const bound = errorBound(solve);
    return (
      solve.converged &&
      bound > LOOSE &&
      `The tolerance is loose: bounced light may be off by ${formatShare(bound)}. ` +
        'Lower --tolerance; iterations cost little beside tracing.'
    );
  },

  'energy-imbalance': ({ energy, solve }) =>
    // An unfinished solve upsets the balance too, and has its own advice.
    solve.converged &&
    errorBound(solve) <= LOOSE &&
    energy.conservative &&
    Math.abs(energy.imbalance) > BALANCE_TOLERANCE &&
    `${formatShare(Math.abs(energy.imbalance))} ${energy.imbalance > 0 ? 'more' : 'less'} light is accounted for than ` +
      'was emitted. The texels or rays are too few for the light: lower --texel-size, or raise --quality.',

  'back-faces': ({ backFaces }) =>
    backFaces.mean > 0.1 &&
    `Back faces fill ${formatShare(backFaces.mean)} of what the scene's surfaces see, and reflect nothing. Look near ` +
      `"${backFaces.surfaces[0].surface}" for faces that point the wrong way, and turn them or make them two-sided.`,

  'buried-texels': ({ geometry: { buriedTexels, texels } }) =>
    buriedTexels > texels / 2 &&
    `${formatShare(buriedTexels / texels)} of the texels are buried in other geometry. Remove hidden faces or give ` +
      'them a lower texel-scale, and check that no closed shape is inside out.',

  'slow-solve': ({ solve }) => {
    if (!solve.converged || solve.iterations <= USUAL_ITERATIONS) return false;
    const took = `The solve took ${formatAmount(solve.iterations, 'iteration')}`;
    if (solve.solver !== 'cg') return `${took}. --solver cg reaches the same answer in fewer.`;
    return (
      (solve.condition ?? 0) > 30 &&
      `${took}, with a condition number of ${formatNumber(solve.condition ?? 0)}: light is trapped between nearly ` +
        'white surfaces. White paint reflects about 0.8; a lower color looks more natural and converges sooner.'
    );
  },
};

/** Empty when nothing is off. */
export function advise(findings: Findings): Advice[] {
  return (Object.keys(RULES) as Advice['code'][]).flatMap((code) => {
    const message = RULES[code](findings);
    return message ? [{ code, message }] : [];
  });
}
