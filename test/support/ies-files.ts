/** The text of an LM-63 file that has `candela(vertical, horizontal)` at these angles. */
export function iesFile(vertical, horizontal, candela, { head = 'IESNA:LM-63-2002', tilt = 'NONE', ...line } = {}) {
  const { lumens = -1, multiplier = 1, type = 1, factors = '1 1' } = line;
  const planes = horizontal.map((turn) => vertical.map((polar) => candela(polar, turn)).join(' '));
  const counts = `1 ${lumens} ${multiplier} ${vertical.length} ${horizontal.length} ${type} 2 0.1 0.1 0`;
  const numbers = [counts, `${factors} 18`, vertical.join(' '), horizontal.join(' '), ...planes];
  return [head, '[TEST] 7', '[MANUFAC] TILT=maker', `TILT=${tilt}`, ...numbers, ''].join('\n');
}
