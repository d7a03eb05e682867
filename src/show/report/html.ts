/** Text that is already HTML. Only `html` and `trusted` make one, so a user's text cannot pass for it. */
export interface Markup {
  readonly source: string;
}

/** Strings and numbers are text. `false` and `undefined` are nothing, so that `condition && html`…`` works. */
export type Content = Markup | string | number | false | undefined | readonly Content[];

/** A template tag that escapes whatever is put into it, for elements and for quoted attributes alike. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return { source: parts.reduce((source, part, i) => source + sourceOf(values[i - 1]) + part) };
}

/** For Kiln's own styles, scripts and encoded pictures: never for a user's text. */
export function trusted(source: string): Markup {
  return { source };
}

function sourceOf(content: Content): string {
  if (content === false || content === undefined) return '';
  if (typeof content !== 'object') return String(content).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
  return 'source' in content ? content.source : content.map(sourceOf).join('');
}

/** A warning as an item of a list. Its flags are set as code, which a line does not break. */
export function renderRemark(remark: string): Markup {
  return html`<li>${remark.split(/(--[a-z-]+)/).map((part, i) => (i % 2 ? html`<code>${part}</code>` : part))}</li>`;
}
