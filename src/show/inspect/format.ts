// These avoid Intl, whose first use takes longer than the whole report.

/** `1,234,567` */
export function formatCount(value: number): string {
  return value.toFixed(0).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** Three significant digits, but every whole digit: `0.0123`, `12.3`, `12,345`, `1.2e-7`. */
export function formatNumber(value: number): string {
  if (Math.abs(value) >= 999.5) return formatCount(value);
  if (value === 0) return '0';
  return Math.abs(value) < 1e-3 ? formatResidual(value) : String(Number(value.toPrecision(3)));
}

/** `8.1e-7`, `1e-6` */
export function formatResidual(value: number): string {
  return value === 0 ? '0' : value.toExponential(1).replace('.0e', 'e');
}

/** A share of 1, as `12.3%`, `0.45%` or `0.0012%`. */
export function formatShare(share: number): string {
  const percent = share * 100;
  return `${Number(Math.abs(percent) < 1 ? Number(percent.toPrecision(2)).toFixed(4) : percent.toFixed(1))}%`;
}

export function formatSeconds(seconds: number): string {
  return seconds < 0.9995 ? `${(seconds * 1000).toFixed(0)} ms` : `${formatNumber(seconds)} s`;
}

/** In metres: to the millimetre, or finer for a point so near the origin that the scene may be tiny. */
export function formatPoint(point: readonly number[]): string {
  const decimals = Math.max(...point.map(Math.abs)) < 0.1 ? 6 : 3;
  return point.map((value) => Number(value.toFixed(decimals))).join(', ');
}

/** `1 tile`, `2,048 tiles` */
export function formatAmount(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Names come from scenes. This spells out, as JSON does, the characters in one that a terminal would obey. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
